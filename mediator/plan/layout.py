"""How a variable's recipes share columns where rows of several origins meet."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import Any, NamedTuple

from mediator.plan import scalars as s
from mediator.plan import skeletons
from mediator.plan.parameters import Const
from mediator.plan.recipes import (
    ANY,
    ANY_LITERAL,
    WHOLE_TERM,
    Binding,
    Recipe,
    from_parts,
    kinds_meet,
    same_term,
)
from mediator.plan.scalars import FALSE, Scalar
from mediator.plan.skeletons import Skeleton
from mediator.terms.types import INT, Type

_FILLERS: dict[str, Any] = {
    "bool": False,
    "int": 0,
    "decimal": Decimal(0),
    "numeric": Decimal(0),
    "double": 0.0,
    "text": "",
    "date": date(2000, 1, 1),
    "time": time(),
    "timestamp": datetime(2000, 1, 1),
    "instant": datetime(2000, 1, 1, tzinfo=UTC),
    "binary": b"",
    "term": "<> ",
}


class Form(NamedTuple):
    kind: str
    skeleton: Skeleton


def form_of(recipe: Recipe) -> Form:
    return Form(recipe.kind, recipe.skeleton)


def cluster(forms: Iterable[Form]) -> list[list[Form]]:
    """Groups such that forms in different groups never make the same term."""
    distinct = list(dict.fromkeys(forms))
    if len(distinct) < 2:
        return [distinct] if distinct else []
    kinds = {form.kind for form in distinct}
    loosest = ANY if ANY in kinds else ANY_LITERAL if ANY_LITERAL in kinds else None
    general = [form for form in distinct if loosest and kinds_meet(loosest, form.kind)]
    groups = {form: [form] for form in distinct if not (loosest and kinds_meet(loosest, form.kind))}
    # In this order, a form can overlap only those whose prefix starts its own, and they are on the stack.
    stack: list[Form] = []
    for form in sorted(groups, key=lambda form: (form.kind, skeletons.prefix(form.skeleton))):
        start = skeletons.prefix(form.skeleton)
        while stack and not (
            stack[-1].kind == form.kind and start.startswith(skeletons.prefix(stack[-1][1]))
        ):
            stack.pop()
        for other in stack:
            if groups[other] is not groups[form] and skeletons.overlap(other.skeleton, form.skeleton):
                groups[other] += (moved := groups[form])
                groups.update(dict.fromkeys(moved, groups[other]))
        stack.append(form)
    return [group for group in (general, *{id(group): group for group in groups.values()}.values()) if group]


class Layout:
    """Columns of `types` that can hold any of some bindings.

    If `canonical`, equal terms have equal columns. If `filled`, none is NULL, so that they can be joined.
    """

    def __init__(self, bindings: Sequence[Binding], *, canonical: bool, filled: bool = False) -> None:
        forms = dict.fromkeys(form_of(recipe) for binding in bindings for recipe in binding.recipes)
        self._certain = all(binding.certain for binding in bindings)
        self._filled = filled
        self._forms: list[Form] = []
        self._index: dict[Form, int] = {}
        self._sources: dict[Form, Sequence[Skeleton]] = {}
        for group in cluster(forms) if canonical else [[form] for form in forms]:
            self._index.update(dict.fromkeys(group, len(self._forms)))
            self._forms.append(self._common(group))
        slots: dict[tuple[Type, int], int] = {}
        self._slots: list[list[int]] = []
        for form in self._forms:
            used: Counter[Type] = Counter()
            self._slots.append([])
            for hole in skeletons.holes(form.skeleton):
                used[hole.type] += 1
                self._slots[-1].append(slots.setdefault((hole.type, used[hole.type]), len(slots)))
        self._tagged = len(self._forms) > 1 or (bool(forms) and not self._certain and (filled or not slots))
        self.types = [type for type, _ in slots] + [INT] * self._tagged

    def _common(self, group: list[Form]) -> Form:
        if len(group) == 1:
            return group[0]
        if kinds := {form.kind for form in group} & {ANY, ANY_LITERAL}:
            return Form(ANY if ANY in kinds else ANY_LITERAL, WHOLE_TERM)
        varying = [form for form in group if skeletons.holes(form.skeleton)]
        common, sources = skeletons.unify(tuple(form.skeleton for form in varying))
        self._sources.update(zip(varying, sources, strict=True))
        return Form(group[0].kind, common)

    def _parts(self, recipe: Recipe, common: Form) -> Sequence[Scalar]:
        if common.skeleton == WHOLE_TERM:
            return (recipe.term,)
        if common.skeleton == recipe.skeleton:
            return recipe.parts
        if recipe.parts:
            return skeletons.refill(common.skeleton, self._sources[form_of(recipe)], recipe.parts)
        values = skeletons.inverter(common.skeleton)(skeletons.prefix(recipe.skeleton))
        assert values is not None
        return [Const(x, hole.type) for x, hole in zip(values, skeletons.holes(common.skeleton), strict=True)]

    def encode(self, binding: Binding) -> list[Scalar]:
        arms: list[list[tuple[Scalar, Scalar]]] = [[] for _ in self.types]
        for recipe in binding.recipes:
            index = self._index[form_of(recipe)]
            for slot, part in zip(self._slots[index], self._parts(recipe, self._forms[index]), strict=True):
                arms[slot].append((recipe.when, part))
            if self._tagged:
                arms[-1].append((recipe.when, Const(index + 1, INT)))
        if self._tagged and binding.certain:
            tags = [s.args_of(when, "same") for when, _ in arms[-1]]
            if all(pair == (*tags[0][:1], tag) for pair, (_, tag) in zip(tags, arms[-1], strict=True)):
                arms[-1] = [(when, tags[0][0]) for when, _ in arms[-1]]
        return [
            own[0][1]
            if binding.certain and len(own) == len(binding.recipes) and len({value for _, value in own}) == 1
            else s.case(own, Const(_FILLERS[type.name] if self._filled else None, type))
            for own, type in zip(arms, self.types, strict=True)
        ]

    def decode(self, columns: Sequence[Scalar]) -> Binding:
        recipes = []
        for index, (form, slots) in enumerate(zip(self._forms, self._slots, strict=True)):
            if self._tagged:
                when = s.same(columns[-1], Const(index + 1, INT))
            else:
                when = s.TRUE if self._certain else s.bound(columns[0])
            recipes.append(from_parts(*form, (columns[slot] for slot in slots), when))
        return Binding.of(recipes, self._certain)


def same_binding(a: Binding, b: Binding) -> Scalar:
    """True where both are bound to the same term, in a form that hash joins and indexes can use."""
    left, right = a.meeting(b), b.meeting(a)
    if not left:
        return FALSE
    if len(left) == len(right) == 1 or any(all(s.is_fixed(r.value) for r in side) for side in (left, right)):
        return s.or_(*(s.and_(x.when, y.when, same_term(x, y)) for x in left for y in right))
    sides = [Binding.of(left, certain=True), Binding.of(right, certain=True)]
    layout = Layout(sides, canonical=True, filled=True)
    guards = (
        Binding(tuple(kept), whole.certain and len(kept) == len(whole.recipes)).present
        for kept, whole in ((left, a), (right, b))
    )
    return s.and_(*guards, *map(s.same, layout.encode(sides[0]), layout.encode(sides[1])))
