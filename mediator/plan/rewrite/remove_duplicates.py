"""Makes solutions distinct, at the least cost that keys allow."""

from collections.abc import Iterator
from functools import partial

from mediator.plan import scalars as s
from mediator.plan.branches import ONE, Branch, collapse, deduplicate, partition
from mediator.plan.estimates import Estimator
from mediator.plan.nodes import Exists, Group, Node, Slice, flatten, select
from mediator.plan.recipes import Binding, from_parts
from mediator.plan.scalars import Column, Op, Scalar
from mediator.plan.uniqueness import follows, spread, told_by


def remove_duplicates(branches: list[Branch]) -> list[Branch]:
    result = []
    for group in partition(branches):
        thinned, repeats = zip(*map(_thinned, group), strict=True)
        union = collapse(thinned, canonical=True)
        result.append(deduplicate(union) if len(group) > 1 or repeats[0] else union)
    return result


def _exports(scalar: Scalar, part: Node, known: set[Scalar]) -> Iterator[Scalar]:
    """The largest known pieces of a scalar that the part computes alone, and its columns outside those."""
    if isinstance(scalar, Op) and not (scalar in known and scalar.columns <= part.columns):
        for arg in scalar.args:
            yield from _exports(arg, part, known)
    elif scalar.columns & part.columns:
        yield scalar


def _thinned(branch: Branch) -> tuple[Branch, bool]:
    """The branch with the duplicates gone that a join would multiply, and whether any may be left."""
    parts, conditions = flatten(branch.node)
    known = told_by(branch.bindings)
    repeating = spread(parts, conditions, known)
    if not repeating or len(parts) == 1:
        return branch, bool(repeating)
    estimator = Estimator(branch.node)
    join = _Join(branch, parts, conditions, known)
    left = [part for part in repeating if not join.test_only(part)]
    if estimator.rows(branch.node) > sum(estimator.rows(select([part], join.own(part))) for part in left):
        left = [part for part in left if not join.thin_out(part)]
    return join.branch(), bool(left)


class _Join:
    """A join whose parts are freed of duplicates one by one, before they can multiply each other's."""

    def __init__(
        self, branch: Branch, parts: list[Node], conditions: list[Scalar], known: set[Scalar]
    ) -> None:
        self._bindings = branch.bindings
        self._parts = parts
        self._conditions = conditions
        self._known = known
        self._tests: list[tuple[Node, tuple[Scalar, ...]]] = []

    def branch(self) -> Branch:
        node = select(self._parts, self._conditions)
        for right, conditions in self._tests:
            node = Exists(node, right, conditions, "semi")
        return Branch(node, self._bindings)

    def own(self, part: Node) -> list[Scalar]:
        return [c for c in self._conditions if c.columns and c.columns <= part.columns]

    def _links(self, part: Node) -> list[Scalar]:
        return [c for c in self._conditions if c.columns & part.columns and not c.columns <= part.columns]

    def _used_later(self) -> list[Scalar]:
        recipes = (recipe for binding in self._bindings.values() for recipe in binding.recipes)
        return [*(x for r in recipes for x in (*r.parts, r.when)), *(c for _, on in self._tests for c in on)]

    def _take(self, part: Node) -> Node:
        own = self.own(part)
        self._parts.remove(part)
        self._conditions = [c for c in self._conditions if c not in own]
        return select([part], own)

    def test_only(self, part: Node) -> bool:
        """Makes a semi-join of a part that gives no column to the result and is joined to just one other."""
        links = self._links(part)
        partners = [
            other for other in self._parts if other is not part and s.columns_of(links) & other.columns
        ]
        if len(partners) != 1 or s.columns_of(self._used_later()) & part.columns:
            return False
        self._tests.append((self._take(part), tuple(links)))
        self._conditions = [c for c in self._conditions if c not in links]
        return True

    def thin_out(self, part: Node) -> bool:
        """Keeps a part's distinct contributions. Tells whether it then repeats no solution."""
        used = (*self._used_later(), *self._links(part))
        keys = {x: Column(x.type) for scalar in used for x in _exports(scalar, part, self._known)}
        rows = self._take(part)
        self._parts.append(
            Group(rows, {column: x for x, column in keys.items()}, {}) if keys else Slice(rows, limit=ONE)
        )
        moved = partial(s.substitute, replacements=keys)
        self._conditions = list(map(moved, self._conditions))
        self._tests = [(right, tuple(map(moved, on))) for right, on in self._tests]
        self._bindings = {
            variable: Binding.of(
                (from_parts(r.kind, r.skeleton, map(moved, r.parts), moved(r.when)) for r in binding.recipes),
                binding.certain,
            )
            for variable, binding in self._bindings.items()
        }
        return all(follows(x, self._known) for x in keys)
