"""Joins of unions: narrowed to the branches that can meet, and distributed only where that is cheap."""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from typing import TypeAlias

from mediator.plan import scalars as s
from mediator.plan.branches import Bindings, Branch, collapse, join, partition, split_on_bound
from mediator.plan.equality import array, lexical_forms, one_of
from mediator.plan.estimates import Estimator
from mediator.plan.layout import form_of
from mediator.plan.nodes import Rows
from mediator.plan.parameters import Param, derive, observe
from mediator.plan.recipes import Binding, Recipe, kinds_meet
from mediator.plan.rewrite.merge_scans import merge_scans
from mediator.sparql.algebra import Variable
from mediator.terms.types import TEXT

Factor: TypeAlias = list[Branch]
"""One operand of a join."""
Tidy: TypeAlias = Callable[[list[Branch]], list[Branch]]

_MOST_PAIRS = 2500
_FEW_ROWS = 20_000
_SPARE_SCANS = 6
"""How many more scans a distributed join may have within one source, whose indexes it can then use."""


def summary(factor: Sequence[Branch]) -> dict[Variable, Binding]:
    """For each variable that every branch binds, a recipe of each form that it takes."""
    result = {}
    for variable in factor[0].bindings if factor else ():
        if all(branch[variable].certain for branch in factor):
            forms: dict[object, Recipe] = {}
            for recipe in (recipe for branch in factor for recipe in branch[variable].recipes):
                forms.setdefault(
                    (recipe.kind, recipe.value) if isinstance(recipe.value, Param) else form_of(recipe),
                    recipe,
                )
            result[variable] = Binding(tuple(forms.values()), True)
    return result


def fitting(factor: Iterable[Branch], others: Bindings) -> Factor:
    """The branches that can agree with a solution that has such bindings."""
    return [
        branch
        for branch in factor
        if all(
            not own.certain or v not in others or own.meeting(others[v]) for v, own in branch.bindings.items()
        )
    ]


def narrow(factors: list[Factor]) -> list[Factor]:
    factors = list(factors)
    pending = list(range(len(factors)))
    while pending and all(factors):
        known = summary(factors[current := pending.pop()])
        for index, factor in enumerate(factors):
            if index != current and len(factor) > 1 and len(kept := fitting(factor, known)) < len(factor):
                factors[index] = kept
                pending.append(index)
    return factors if all(factors) else [[]]


def _are_distinct(values: tuple[object, ...]) -> bool:
    return len(set(values)) == len(values)


def _as_filter(values: Branch, other: Branch) -> list[Branch] | None:
    """A join with one column of distinct constants is a test of membership."""
    if not (isinstance(rows := values.node, Rows) and len(rows.header) == len(values.bindings) == 1):
        return None
    ((variable, binding),) = values.bindings.items()
    if not (binding.certain and other[variable].certain and binding.recipes[0].value == rows.header[0]):
        return None
    (given,) = binding.recipes
    choices = derive(array, given.value.type, *(row[0] for row in rows.rows))
    if not observe(_are_distinct, choices):
        return None
    tests = []
    for recipe in other[variable].meeting(binding):
        if recipe.general and not given.general:
            return None
        if kinds_meet(recipe.kind, given.kind):
            value = recipe.term if given.general else s.text(recipe.value)
            texts = (
                choices
                if value.type == given.value.type
                else derive(lexical_forms, TEXT, choices, given.value.type)
            )
            tests.append(s.and_(recipe.when, one_of(value, texts)))
    return other.where(s.or_(*tests))


def _join_pair(a: Branch, b: Branch) -> list[Branch]:
    for values, other in ((a, b), (b, a)):
        if (filtered := _as_filter(values, other)) is not None:
            return filtered
    return [
        merge_scans(x)
        for left in split_on_bound(a, [b])
        for right in split_on_bound(b, [left])
        for x in join(left, right)
    ]


def _cost(factor: Factor) -> int:
    return sum(len(branch.scans) for branch in factor)


def _rows(factor: Factor) -> float:
    return sum(Estimator(branch.node).rows(branch.node) for branch in factor)


def _distribute(a: Factor, b: Factor, tidy: Tidy, spare: int) -> Factor | None:
    if len(a) * len(b) > _MOST_PAIRS:
        return None
    product = tidy([x for left in a for right in b for x in _join_pair(left, right)])
    if len(product) > 1:
        # Branches that overlap are better freed of their duplicates before the join than after it.
        overlap = tidy is not list and len(partition(product)) < len(product)
        worthwhile = not overlap and all(len(x.sources) <= 1 for x in product)
        if (
            _cost(product) > _cost(a) + _cost(b) + spare * worthwhile
            or len(product) > len(a) + len(b) + spare
            or (overlap and _rows(product) > _FEW_ROWS + 4 * _rows([x for f in (a, b) if f[1:] for x in f]))
        ):
            return None
    return product


def combine(factors: list[Factor], tidy: Tidy = list, *, related: bool = False) -> list[Factor]:
    """Makes one factor of two wherever that pays. Unless `related`, only of those that share a variable."""
    factors = list(factors)
    for spare in (0,) if related else (0, _SPARE_SCANS):
        refused: set[tuple[int, int]] = set()
        kept_alive = list(factors)
        while all(factors):
            factors.sort(key=len)
            for a, b in combinations(factors, 2):
                if (id(a), id(b)) in refused or not (related or a[0].bindings.keys() & b[0].bindings.keys()):
                    continue
                if (product := _distribute(a, b, tidy, spare)) is not None:
                    factors = [product, *(x for x in factors if x is not a and x is not b)]
                    kept_alive.append(product)
                    break
                refused.add((id(a), id(b)))
            else:
                break
    return factors if all(factors) else [[]]


def multiply(factors: list[Factor]) -> Factor:
    """The join of factors that are to stay unions."""
    result, *rest = sorted(narrow(factors), key=len)
    while rest:
        variables = result[0].bindings.keys() if result else set()
        other = next((x for x in rest if variables & x[0].bindings.keys()), rest[0])
        rest = [x for x in rest if x is not other]
        right = collapse(other, canonical=True)
        result = _join_pair(collapse(result, canonical=True), right) if result else []
    return result


def join_all(factors: list[Factor]) -> Factor:
    return multiply(combine(narrow(factors)))
