"""Makes solutions distinct, at the least cost that keys allow."""

from collections.abc import Iterator
from functools import partial

from mediator.plan import scalars as s
from mediator.plan.branches import ONE, Branch, collapse, deduplicate, partition
from mediator.plan.nodes import Exists, Group, Node, Slice, flatten, select
from mediator.plan.scalars import Column, Op, Scalar
from mediator.plan.uniqueness import follows, spread, told_by


def remove_duplicates(branches: list[Branch]) -> list[Branch]:
    return [
        _distinct(group[0]) if len(group) == 1 else deduplicate(collapse(group, canonical=True))
        for group in partition(branches)
    ]


def _exports(scalar: Scalar, part: Node, known: set[Scalar]) -> Iterator[Scalar]:
    """The largest known pieces of a scalar that the part computes alone, and its columns outside those."""
    if isinstance(scalar, Op) and not (scalar in known and scalar.columns <= part.columns):
        for arg in scalar.args:
            yield from _exports(arg, part, known)
    elif scalar.columns & part.columns:
        yield scalar


def _distinct(branch: Branch) -> Branch:
    parts, conditions = flatten(branch.node)
    known = told_by(branch.bindings)
    repeating = spread(parts, conditions, known)
    if not repeating:
        return branch
    outputs = [x for binding in branch.bindings.values() for r in binding.recipes for x in (*r.parts, r.when)]
    shrunk = branch
    tests: list[tuple[Node, tuple[Scalar, ...]]] = []
    for part in repeating:
        own = [c for c in conditions if c.columns and c.columns <= part.columns]
        conditions = [c for c in conditions if c not in own]
        links = [c for c in conditions if c.columns & part.columns]
        linked = [c for _, earlier in tests for c in earlier]
        exports = dict.fromkeys(
            x for used in (*outputs, *links, *linked) for x in _exports(used, part, known)
        )
        if len(parts) == 1 or not all(follows(x, known) for x in exports):
            return deduplicate(branch)
        parts.remove(part)
        if (
            not s.columns_of((*outputs, *linked)) & part.columns
            and len(s.columns_of(links) - part.columns) == 1
        ):
            conditions = [c for c in conditions if c not in links]
            tests.append((select([part], own), tuple(links)))
            continue
        keys = {x: Column(x.type) for x in exports}
        rows = select([part], own)
        parts.append(
            Group(rows, {column: x for x, column in keys.items()}, {}) if keys else Slice(rows, limit=ONE)
        )
        moved = partial(s.substitute, replacements=keys)
        known.update(keys.values())
        conditions = list(map(moved, conditions))
        tests = [(right, tuple(map(moved, earlier))) for right, earlier in tests]
        shrunk = shrunk.rewrite(shrunk.node, moved)
    node = select(parts, conditions)
    for right, earlier in tests:
        node = Exists(node, right, earlier, "semi")
    needed = s.columns_of(x for binding in shrunk.bindings.values() for x in binding.scalars)
    return Branch(node, shrunk.bindings) if needed <= node.columns else deduplicate(branch)
