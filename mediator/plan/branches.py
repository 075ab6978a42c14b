"""A pattern unfolds into branches: plans whose rows, taken together, are its solutions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from mediator.plan import scalars as s
from mediator.plan.layout import Layout, cluster, form_of, same_binding
from mediator.plan.nodes import UNIT, Arm, Group, Node, Scan, Slice, Union, conjoin, flatten, is_empty, select
from mediator.plan.numeric_keys import numeric_key
from mediator.plan.parameters import Const, Param
from mediator.plan.recipes import UNBOUND, Binding
from mediator.plan.scalars import FALSE, TRUE, Column, Scalar
from mediator.sparql.algebra import Variable
from mediator.terms.types import INT, TEXT

Bindings: TypeAlias = Mapping[Variable, Binding]
ONE = Const(1, INT)
_MOST_COMPARED = 32


@dataclass(frozen=True, eq=False)
class Branch:
    node: Node
    bindings: Bindings

    def __getitem__(self, variable: Variable) -> Binding:
        return self.bindings.get(variable, UNBOUND)

    @property
    def scans(self) -> list[Scan]:
        return [node for node in self.node.walk() if isinstance(node, Scan)]

    @property
    def sources(self) -> frozenset[str]:
        return frozenset(scan.table.source for scan in self.scans)

    def project(self, variables: Iterable[Variable]) -> Branch:
        return Branch(self.node, {v: self.bindings[v] for v in variables if v in self.bindings})

    def bind(self, bindings: Bindings) -> Branch:
        return Branch(self.node, {v: b for v, b in {**self.bindings, **bindings}.items() if b.recipes})

    def rewrite(self, node: Node, function: Callable[[Scalar], Scalar]) -> Branch:
        return Branch(node, {variable: binding.map(function) for variable, binding in self.bindings.items()})

    def where(self, condition: Scalar) -> list[Branch]:
        """The branch's rows that meet the condition: itself narrowed, or nothing if none can."""
        if condition == TRUE:
            return [self]
        node = conjoin([self.node], [condition])
        return [] if is_empty(node) else [Branch(node, _known_bound(self.bindings, flatten(node)[1]))]


EMPTY_SOLUTION = Branch(UNIT, {})
NOTHING = Branch(select([], [FALSE]), {})


def _known_bound(bindings: Bindings, conditions: list[Scalar]) -> Bindings:
    if all(binding.certain and len(binding.recipes) == 1 for binding in bindings.values()):
        return bindings
    holds = {*conditions, *(s.Op("bound", (x,), TRUE.type) for x in s.present(conditions))}
    narrowed = dict(bindings)
    for variable, binding in bindings.items():
        for recipe in binding.recipes:
            if recipe.when != TRUE and holds.issuperset(s.conjuncts(recipe.when)):
                narrowed[variable] = Binding.of([recipe], certain=True)
    return narrowed


def _awkwardness(binding: Binding) -> tuple[int, ...]:
    """Less for the binding on which later joins and filters are more likely to use raw, typed columns."""
    first = binding.recipes[0]
    return (
        first.general,
        len(binding.recipes),
        isinstance(first.value, Param)
        or (first.value.type == TEXT and not isinstance(first.value, s.Op | Const)),
        sum(part.type == TEXT or isinstance(part, s.Op) for part in first.parts),
    )


def compatible(left: Bindings, right: Bindings) -> tuple[Scalar, dict[Variable, Binding]]:
    """The condition on which two solutions agree, and their union where they do."""
    tests = []
    merged = {**left, **right}
    for variable, a in left.items():
        if (b := right.get(variable)) is None:
            continue
        tests.append(s.or_(a.absent, b.absent, same_binding(a, b)))
        if tests[-1] == FALSE:
            return FALSE, {}
        if a.certain and b.certain:
            sides = (Binding.of(x.meeting(y), certain=True) for x, y in ((a, b), (b, a)))
            merged[variable] = min(sides, key=_awkwardness)
        else:
            merged[variable] = b if b.certain else a.otherwise(b)
    return s.and_(*tests), merged


def join(left: Branch, right: Branch) -> list[Branch]:
    condition, bindings = compatible(left.bindings, right.bindings)
    if condition == FALSE:
        return []
    return Branch(conjoin([left.node, right.node]), bindings).where(condition)


def split_on_bound(branch: Branch, others: Sequence[Branch]) -> list[Branch]:
    """Where no variable is certain to join on, the rows that bind one apart from those that don't."""
    shared = [v for v in branch.bindings if any(v in other.bindings for other in others)]
    if not shared or any(branch[v].certain and all(other[v].certain for other in others) for v in shared):
        return [branch]
    for variable in shared:
        if not (binding := branch[variable]).certain:
            bound = branch.bind({variable: Binding.of(binding.recipes, certain=True)})
            return bound.where(binding.present) + branch.bind({variable: UNBOUND}).where(binding.absent)
    return [branch]


def variables_of(branches: Iterable[Branch]) -> list[Variable]:
    return list(dict.fromkeys(variable for branch in branches for variable in branch.bindings))


def collapse(branches: Sequence[Branch], *, canonical: bool = False) -> Branch:
    """One branch with the rows of all. If `canonical`, equal terms have the same recipe and columns."""
    if len(branches) < 2:
        return branches[0] if branches else NOTHING
    layouts = {v: Layout([b[v] for b in branches], canonical=canonical) for v in variables_of(branches)}
    columns = {v: [Column(type) for type in layout.types] for v, layout in layouts.items()}
    arms = [
        Arm(branch.node, tuple(x for v, layout in layouts.items() for x in layout.encode(branch[v])))
        for branch in branches
    ]
    node = Union(tuple(column for own in columns.values() for column in own), tuple(arms))
    return Branch(node, {v: layout.decode(columns[v]) for v, layout in layouts.items()})


def grouping(branch: Branch, variables: Iterable[Variable]) -> tuple[dict[Column, Scalar], Bindings]:
    """Keys that group rows by the variables' terms, and the bindings over those keys."""
    keys: dict[Scalar, Column] = {}
    bindings = {}
    for variable in variables:
        if variable in branch.bindings:
            layout = Layout([branch[variable]], canonical=True)
            values = layout.encode(branch[variable])
            columns = [x if s.is_fixed(x) else keys.setdefault(x, Column(x.type)) for x in values]
            bindings[variable] = layout.decode(columns)
    return {column: value for value, column in keys.items()}, bindings


def deduplicate(branch: Branch) -> Branch:
    """Each solution once, in columns of its own."""
    keys, bindings = grouping(branch, branch.bindings)
    if not keys:
        return Branch(Slice(branch.node, limit=ONE), bindings)
    return Branch(Group(branch.node, keys, {}), bindings)


def partition(branches: Sequence[Branch]) -> list[list[Branch]]:
    """Groups such that branches in different groups have no solution in common."""
    if len(branches) > 1:
        for variable in variables_of(branches):
            if not all(b[variable].certain or variable not in b.bindings for b in branches):
                continue
            groups = cluster(form_of(recipe) for branch in branches for recipe in branch[variable].recipes)
            place = {form: index for index, group in enumerate(groups) for form in group}
            parts: dict[frozenset[int], list[Branch]] = {}
            for branch in branches:
                places = frozenset(place[form_of(recipe)] for recipe in branch[variable].recipes)
                parts.setdefault(places, []).append(branch)
            if len(parts) > 1 and all(len(places) <= 1 for places in parts):
                return [group for part in parts.values() for group in partition(part)]
    return _told_apart(branches) if branches else []


def _told_apart(branches: Sequence[Branch]) -> list[list[Branch]]:
    """Templates that could meet may still not, over numeric keys."""
    parts = (x for branch in branches for b in branch.bindings.values() for r in b.recipes for x in r.parts)
    if not 1 < len(branches) <= _MOST_COMPARED or not any(map(numeric_key, parts)):
        return [list(branches)]
    groups: list[list[Branch]] = []
    for branch in branches:
        met = [g for g in groups if any(compatible(x.bindings, branch.bindings)[0] != FALSE for x in g)]
        groups = [*(g for g in groups if g not in met), [*(x for g in met for x in g), branch]]
    return groups
