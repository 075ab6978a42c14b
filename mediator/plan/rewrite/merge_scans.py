"""Two scans of one table that are joined on a key read the same row, so a star becomes one scan."""

from collections.abc import Iterable, Mapping
from functools import partial
from itertools import combinations

from mediator.plan import scalars as s
from mediator.plan.branches import Branch
from mediator.plan.nodes import Node, Scan, flatten, select
from mediator.plan.premises import covers_key, premise_of
from mediator.plan.scalars import Column, Scalar
from mediator.plan.uniqueness import Equalities, never_null


def same_row(a: Scan, b: Scan, equalities: Equalities) -> bool:
    if a.table is not b.table:
        return False
    joined = {
        x.field.name
        for x in b.reads
        if x.field and any(y in a.columns and _field(y) == x.field for y in equalities.members(x))
    }
    # A text that is given as a constant is found through an index, with no need for a premise.
    shared = (
        premise
        for texts in equalities.unfixed()
        for x in texts
        if (premise := premise_of(a, x)) and any(premise_of(b, y) == premise for y in texts)
    )
    return covers_key(a.table, joined, shared)


def _field(scalar: Scalar) -> object:
    return scalar.field if isinstance(scalar, Column) else None


def absorb(a: Scan, b: Scan, equalities: Equalities) -> tuple[Scan, dict[Column, Scalar]]:
    """A scan that reads what both do of one row, and its columns for those of `b`."""
    renamed: dict[Column, Scalar] = {}
    for column in b.reads:
        assert column.field
        for kept in a.reads:
            if kept.field == column.field and (not column.field.many or equalities.equal(kept, column)):
                renamed[column] = kept
    return Scan(a.table, (*a.reads, *(column for column in b.reads if column not in renamed))), renamed


def renamed_conditions(conditions: Iterable[Scalar], renamed: Mapping[Column, Scalar]) -> list[Scalar]:
    """The conditions over other columns, where a column's equality with itself tests its presence."""
    result: list[Scalar] = []
    for condition in conditions:
        if not condition.columns.isdisjoint(renamed):
            condition = s.substitute(condition, renamed)
            if (pair := s.args_of(condition, "same")) and pair[0] == pair[1]:
                condition = s.bound(pair[0])
        result += s.conjuncts(condition)
    return result


def rejoin(
    branch: Branch, parts: list[Node], conditions: list[Scalar], renamed: Mapping[Column, Scalar]
) -> Branch:
    """The branch over fewer parts, with columns of theirs for those of the part that went."""
    scanned = s.columns_of(column for part in parts if isinstance(part, Scan) for column in part.reads)
    kept = [
        condition
        for condition in renamed_conditions(conditions, renamed)
        if not any(x in scanned and never_null(x) for x in s.args_of(condition, "bound"))
    ]
    return branch.rewrite(select(parts, kept), partial(s.substitute, replacements=renamed))


def merge_scans(branch: Branch) -> Branch:
    parts, conditions = flatten(branch.node)
    equalities = Equalities(conditions)
    for a, b in combinations([part for part in parts if isinstance(part, Scan)], 2):
        if same_row(a, b, equalities):
            merged, renamed = absorb(a, b, equalities)
            parts = [merged if part is a else part for part in parts if part is not b]
            return merge_scans(rejoin(branch, parts, conditions, renamed))
    return branch
