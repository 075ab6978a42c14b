"""What conditions imply, and when keys prove that rows differ."""

from collections.abc import Iterable, Iterator

from mediator.plan import scalars as s
from mediator.plan.branches import ONE, Bindings
from mediator.plan.equality import determined_by
from mediator.plan.nodes import (
    Closure,
    Exists,
    Filter,
    Group,
    Join,
    LeftJoin,
    Node,
    Rows,
    Scan,
    Slice,
    Unary,
    flatten,
)
from mediator.plan.premises import covers_key, premise_of
from mediator.plan.scalars import TRUE, Column, Op, Scalar


class Equalities:
    """Classes of scalars that are the same wherever some conditions hold."""

    def __init__(self, conditions: Iterable[Scalar]) -> None:
        self._conditions = list(conditions)
        self._classes: dict[Scalar, list[Scalar]] = {}
        for condition in self._conditions:
            if pair := s.args_of(condition, "same"):
                kept, moved = (self._classes.setdefault(x, [x]) for x in pair)
                if kept is not moved:
                    kept += moved
                    self._classes.update(dict.fromkeys(moved, kept))

    def members(self, scalar: Scalar) -> list[Scalar]:
        return self._classes.get(scalar) or [scalar]

    def unfixed(self) -> Iterator[list[Scalar]]:
        """The classes whose value is neither a constant nor one of a list."""
        listed = {tested[0] for c in self._conditions if (tested := s.args_of(c, "one_of"))}
        for first, members in self._classes.items():
            if first is members[0] and not any(s.is_fixed(x) or x in listed for x in members):
                yield members

    def equal(self, a: Scalar, b: Scalar) -> bool:
        """Whether the two have one value, perhaps NULL."""
        if a == b or b in self._classes.get(a, ()):
            return True
        return (
            isinstance(a, Op)
            and isinstance(b, Op)
            and (a.name, a.type, len(a.args)) == (b.name, b.type, len(b.args))
            and all(map(self.equal, a.args, b.args))
        )

    def implies(self, condition: Scalar) -> bool:
        """Takes a column of a field that is not nullable to be present, so it is for inner joins only."""
        if condition == TRUE or s.args_of(condition, "hint"):
            return True
        if parts := s.args_of(condition, "and"):
            return all(map(self.implies, parts))
        if (pair := s.args_of(condition, "same")) and self.equal(*pair):
            return self.implies(s.bound(pair[0]))
        if tested := s.args_of(condition, "bound"):
            (x,) = tested
            if never_null(x) or x in self._classes or x in s.present(self._conditions):
                return True
        return any(self.equal(condition, known) for known in self._conditions)


def never_null(scalar: Scalar) -> bool:
    """Whether it is a column that its scan always fills."""
    return isinstance(scalar, Column) and scalar.field is not None and not scalar.field.nullable


def told_by(bindings: Bindings) -> set[Scalar]:
    """Scalars, never NULL, whose values follow from a solution."""
    return {
        x
        for binding in bindings.values()
        if binding.certain and len(binding.recipes) == 1
        for part in binding.recipes[0].parts
        for x in determined_by(part)
    }


def follows(scalar: Scalar, known: set[Scalar]) -> bool:
    return scalar in known or scalar.columns <= known


def spread(parts: list[Node], conditions: Iterable[Scalar], known: set[Scalar]) -> list[Node]:
    """Adds to `known` what follows from it in a join. Returns the parts whose row does not follow."""
    pairs = [pair for condition in conditions if (pair := s.args_of(condition, "same"))]
    open_parts = list(parts)
    while True:
        before = (len(known), len(open_parts))
        for a, b in pairs:
            if follows(a, known) or follows(b, known):
                known.update(determined_by(a), determined_by(b))
        for part in list(open_parts):
            if is_unique(part, known):
                open_parts.remove(part)
                known.update(part.columns)
        if before == (len(known), len(open_parts)):
            return open_parts


def is_unique(node: Node, given: set[Scalar]) -> bool:
    """Whether no two rows agree on all the given scalars."""
    match node:
        case Scan():
            names = {column.field.name for column in node.reads if column.field and column in given}
            return all(
                column in given for column in node.reads if column.field and column.field.many
            ) and covers_key(node.table, names, (premise_of(node, x) for x in given))
        case Filter() | Join():
            return not spread(*flatten(node), set(given))
        case LeftJoin():
            known = {x for x in given if not x.columns & node.right.columns} | node.left.columns
            return is_unique(node.left, given) and not spread([node.right], node.conditions, known)
        case Group():
            return all(column in given for column in node.keys)
        case Closure():
            return all(column in given for column in node.header)
        case Rows():
            return len(node.rows) <= 1
        case Slice() if node.limit == ONE:
            return True
        case Unary() | Exists():
            return is_unique(node.inputs[0], given)
    return False
