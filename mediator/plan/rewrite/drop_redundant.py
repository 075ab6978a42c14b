"""Scans and branches that add no solution. The graph is a set, so within a basic pattern they can go."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import islice, product, repeat

from mediator.plan import scalars as s
from mediator.plan.branches import Branch
from mediator.plan.catalogue import Table
from mediator.plan.nodes import Node, Scan, flatten
from mediator.plan.recipes import Binding, Recipe, same_term
from mediator.plan.rewrite.merge_scans import rejoin
from mediator.plan.scalars import Column, Scalar
from mediator.plan.skeletons import prefix
from mediator.plan.uniqueness import Equalities

_MOST_TRIES = 32


def _images(scan: Scan, others: Sequence[Node], known: Equalities) -> Iterator[dict[Column, Scalar]]:
    """Ways to find a row for the scan from another's: the same row, or the one that a foreign key names."""
    for other in others:
        if not isinstance(other, Scan):
            continue
        if other.table is scan.table:
            image: dict[Column, Scalar] = {}
            for column in scan.reads:
                if alike := [x for x in other.reads if x.field == column.field]:
                    image[column] = next((x for x in alike if known.equal(x, column)), alike[0])
            if len(image) == len(scan.reads):
                yield image
        by_name = {column.field.name: column for column in other.reads if column.field}
        for key in other.table.foreign_keys:
            if key.table is scan.table and all(
                name in by_name and known.implies(s.bound(by_name[name])) for name in key.fields
            ):
                child = {
                    parent: by_name[name] for name, parent in zip(key.fields, key.referenced, strict=True)
                }
                if all(
                    x.field and x.field.name in child and child[x.field.name].type == x.type
                    for x in scan.reads
                ):
                    yield {x: child[x.field.name] for x in scan.reads if x.field}


def _same_recipe(a: Recipe, b: Recipe, known: Equalities) -> bool:
    if a.kind != b.kind or not known.equal(a.when, b.when):
        return False
    return known.equal(a.value, b.value) or (a.skeleton != b.skeleton and known.implies(same_term(a, b)))


def _same_binding(a: Binding, b: Binding, known: Equalities) -> bool:
    return len(a.recipes) == len(b.recipes) and all(map(_same_recipe, a.recipes, b.recipes, repeat(known)))


def _holds_in(
    branch: Branch,
    conditions: list[Scalar],
    image: Mapping[Column, Scalar],
    target: Branch,
    known: Equalities,
) -> bool:
    """Whether each solution of the target is one of the branch's, on the rows that the image names."""
    moved = partial(s.substitute, replacements=image)
    return all(_same_binding(b.map(moved), target[v], known) for v, b in branch.bindings.items()) and all(
        known.implies(moved(condition)) for condition in conditions
    )


def drop_redundant_scans(branch: Branch) -> Branch:
    parts, conditions = flatten(branch.node)
    known = Equalities(conditions)
    for scan in parts if len(parts) > 1 else ():
        if isinstance(scan, Scan):
            others = [part for part in parts if part is not scan]
            own = [condition for condition in conditions if condition.columns & scan.columns]
            for image in _images(scan, others, known):
                if _holds_in(branch, own, image, branch, known):
                    present = [s.bound(image[x]) for x in scan.reads if x.field and not x.field.nullable]
                    return drop_redundant_scans(rejoin(branch, others, conditions + present, image))
    return branch


class _Conjunction:
    def __init__(self, branch: Branch) -> None:
        self.branch = branch
        self.parts, self.conditions = flatten(branch.node)
        self.scans = [part for part in self.parts if isinstance(part, Scan)]
        self.known = Equalities(self.conditions)
        self.tables = {scan.table for scan in self.scans}
        self.reachable = self.tables | {key.table for table in self.tables for key in table.foreign_keys}

    def covers(self, other: "_Conjunction") -> bool:
        if len(self.scans) < len(self.parts) or not self.tables <= other.reachable:
            return False
        choices = product(*(_images(scan, other.parts, other.known) for scan in self.scans))
        images = (
            {k: v for image in choice for k, v in image.items()} for choice in islice(choices, _MOST_TRIES)
        )
        return any(_holds_in(self.branch, self.conditions, x, other.branch, other.known) for x in images)


def drop_covered_branches(branches: list[Branch]) -> list[Branch]:
    if len(branches) < 2:
        return branches
    # Only branches of the same constants and kinds of IRI can cover each other.
    alike: dict[object, dict[Table | None, list[_Conjunction]]] = {}
    dropped: set[Branch] = set()
    conjunctions = sorted(map(_Conjunction, branches), key=lambda x: (len(x.parts), len(x.conditions)))
    places = [
        alike.setdefault(
            frozenset(
                (v, r.kind, prefix(r.skeleton)) for v, b in x.branch.bindings.items() for r in b.recipes
            ),
            {},
        )
        for x in conjunctions
    ]
    for conjunction, by_table in zip(conjunctions, places, strict=True):
        by_table.setdefault(next(iter(conjunction.tables), None), []).append(conjunction)
    for conjunction, by_table in zip(reversed(conjunctions), reversed(places), strict=True):
        rivals = (x for table in (None, *conjunction.reachable) for x in by_table.get(table, ()))
        if any(x is not conjunction and x.branch not in dropped and x.covers(conjunction) for x in rivals):
            dropped.add(conjunction.branch)
    return [branch for branch in branches if branch not in dropped]
