"""An OPTIONAL that reads the same row as its left side is no join, just columns that may be NULL."""

from collections.abc import Iterator
from functools import partial

from mediator.plan import scalars as s
from mediator.plan.branches import Branch
from mediator.plan.nodes import Binary, Extend, Filter, Join, LeftJoin, Node, Scan, flatten
from mediator.plan.rewrite.merge_scans import absorb, renamed_conditions, same_row
from mediator.plan.scalars import Scalar
from mediator.plan.uniqueness import Equalities


def _row_for_row(node: Node, always: bool = True) -> Iterator[tuple[Node, bool]]:
    """The nodes whose rows reach the top whole, and whether every row there has one of theirs."""
    yield node, always
    if isinstance(node, Filter | Join | Binary | Extend):
        for child in node.passed:
            yield from _row_for_row(
                child, always and not (isinstance(node, LeftJoin) and child is node.right)
            )


def _replace(node: Node, old: Node, new: Node) -> Node:
    if node is old:
        return new
    passed = node.passed if old.columns <= node.columns else ()
    return node.map(lambda child: _replace(child, old, new) if child in passed else child)


def _is_known(test: Scalar, scan: Scan, known: Equalities) -> bool:
    """Another part's column may be NULL whatever its field says, but not where it equals something else."""
    pair = s.args_of(test, "same")
    is_tied = bool(pair) and pair[0] != pair[1] and pair[1] in known.members(pair[0])
    return is_tied or (test.columns <= scan.columns and known.implies(test))


def merge_optional(left: Node, right: Branch, on: list[Scalar]) -> Branch | None:
    """The left's rows with the right's bindings, unbound where the right has no match."""
    parts, conditions = flatten(right.node)
    if len(parts) != 1 or not isinstance(optional := parts[0], Scan):
        return None
    nodes = list(_row_for_row(left))
    holding = [
        c for node, always in nodes if always and isinstance(node, Filter | Join) for c in node.conditions
    ]
    equalities = Equalities((*holding, *conditions, *on))
    for scan, always in nodes:
        if isinstance(scan, Scan) and same_row(scan, optional, equalities):
            merged, renamed = absorb(scan, optional, equalities)
            tests = renamed_conditions((*conditions, *on), renamed)
            if always:
                known = Equalities(holding)
                tests = [c for c in tests if not _is_known(c, merged, known)]
            else:
                tests += (s.bound(x) for x in renamed.values())
            lists = [x for x in merged.reads[len(scan.reads) :] if x.field and x.field.many]
            # A list's row of NULL stands for no match only if nothing else can fail.
            if lists and not (len(lists) == 1 and set(tests) == {s.bound(lists[0])}):
                continue
            moved = right.rewrite(_replace(left, scan, merged), partial(s.substitute, replacements=renamed))
            when = s.and_(*tests)
            return Branch(moved.node, {v: binding.guarded(when) for v, binding in moved.bindings.items()})
    return None
