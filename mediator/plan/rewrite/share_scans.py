"""Branches that read the same rows, such as a table's properties for `?s ?p ?o`, read them once."""

from collections.abc import Hashable
from functools import partial
from typing import NamedTuple

from mediator.plan import scalars as s
from mediator.plan.branches import Bindings, Branch
from mediator.plan.catalogue import Field
from mediator.plan.nodes import Node, Scan, flatten, select
from mediator.plan.scalars import TRUE, Column, Scalar


class Shared(NamedTuple):
    node: Node
    uses: list[tuple[Scalar, Bindings]]
    """Each row gives a solution for each of these whose condition holds."""


def share_scans(branches: list[Branch]) -> list[Shared]:
    columns: dict[tuple[int, Field], Column] = {}
    groups: dict[Hashable, tuple[list[Node], list[Scalar], list[tuple[Scalar, Bindings]]]] = {}
    for branch in branches:
        parts, conditions = flatten(branch.node)
        reads = {
            x: (place, x.field)
            for place, part in enumerate(parts)
            if isinstance(part, Scan)
            for x in part.reads
            if x.field
        }
        if any(field.many for _, field in reads.values()):
            groups[branch] = (parts, conditions, [(TRUE, branch.bindings)])
            continue
        renamed = {x: columns.setdefault(key, Column(x.type, x.field)) for x, key in reads.items()}
        moved = partial(s.substitute, replacements=renamed)
        valid = {field.valid for _, field in reads.values()}
        own = [
            c
            for c in conditions
            if (isinstance(c, Column) and c.field and c.field in valid)
            or any(x in reads for x in s.args_of(c, "bound"))
        ]
        common = [moved(condition) for condition in conditions if condition not in own]
        key = (*(part.table if isinstance(part, Scan) else part for part in parts), frozenset(common))
        merged, _, uses = groups.setdefault(
            key, ([Scan(x.table, ()) if isinstance(x, Scan) else x for x in parts], common, [])
        )
        for place, (kept, part) in enumerate(zip(merged, parts, strict=True)):
            if isinstance(kept, Scan) and isinstance(part, Scan):
                merged[place] = Scan(
                    kept.table, tuple(dict.fromkeys((*kept.reads, *(renamed[x] for x in part.reads))))
                )
        uses.append((s.and_(*map(moved, own)), branch.rewrite(branch.node, moved).bindings))
    return [_shared(*group) for group in groups.values()]


def _shared(parts: list[Node], conditions: list[Scalar], uses: list[tuple[Scalar, Bindings]]) -> Shared:
    always = [c for c in s.conjuncts(uses[0][0]) if all(c in s.conjuncts(when) for when, _ in uses)]
    rest = [(s.and_(*(c for c in s.conjuncts(when) if c not in always)), bindings) for when, bindings in uses]
    return Shared(select(parts, [*conditions, *always]), rest)
