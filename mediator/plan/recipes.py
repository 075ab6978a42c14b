"""A variable is a set of recipes, each of which makes a term from raw columns."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from mediator.plan import scalars as s
from mediator.plan import skeletons
from mediator.plan.equality import equal, may_equal, one_of
from mediator.plan.parameters import Const, Fixed, observe
from mediator.plan.scalars import FALSE, TRUE, UNKNOWN, Scalar
from mediator.plan.skeletons import Hole, Skeleton
from mediator.terms.term import BLANK, IRI, Term, iri
from mediator.terms.types import TERM, TEXT

ANY = "*"
ANY_LITERAL = "?"
WHOLE_TERM: Skeleton = (Hole(TERM, False),)


@dataclass(frozen=True)
class Recipe:
    kind: str
    """A `Term.kind`. With ANY or ANY_LITERAL the recipe is general, and its value is a TERM."""
    value: Scalar
    """What has the term's text as its lexical form. Where `when` is true, it is not NULL."""
    when: Scalar = TRUE

    @property
    def general(self) -> bool:
        return self.kind in (ANY, ANY_LITERAL)

    @property
    def term(self) -> Scalar:
        return self.value if self.general else s.pack(Const(self.kind, TEXT), s.text(self.value))

    @cached_property
    def _split(self) -> tuple[Skeleton, tuple[Scalar, ...]]:
        return (WHOLE_TERM, (self.value,)) if self.general else skeletons.split(self.value)

    @property
    def skeleton(self) -> Skeleton:
        return self._split[0]

    @property
    def parts(self) -> tuple[Scalar, ...]:
        return self._split[1]

    def guarded(self, when: Scalar) -> Recipe:
        return self if when == TRUE else Recipe(self.kind, self.value, s.and_(when, self.when))


def from_parts(kind: str, skeleton: Skeleton, parts: Iterable[Scalar], when: Scalar) -> Recipe:
    value = next(iter(parts)) if skeleton == WHOLE_TERM else skeletons.build(skeleton, parts)
    return Recipe(kind, value, when)


def constant(term: Term) -> Recipe:
    return Recipe(term.kind, Const(term.text, TEXT))


def fixed_term(packed: Fixed) -> Recipe:
    return Recipe(observe(str, s.kind(packed)), s.text(packed))


def kinds_meet(a: str, b: str) -> bool:
    return a == b or ANY in (a, b) or (ANY_LITERAL in (a, b) and not {a, b} & {IRI, BLANK})


def may_be_same(a: Recipe, b: Recipe) -> bool:
    return kinds_meet(a.kind, b.kind) and (a.general or b.general or may_equal(a.value, b.value))


def same_term(a: Recipe, b: Recipe) -> Scalar:
    """Whether two recipes make the same term, where both apply."""
    if not kinds_meet(a.kind, b.kind):
        return FALSE
    return equal(a.term, b.term) if a.general or b.general else equal(a.value, b.value)


def among(recipe: Recipe, iris: Sequence[str]) -> Scalar:
    if len(iris) < 2 or s.is_fixed(recipe.value):
        return s.or_(*(same_term(recipe, constant(iri(name))) for name in iris))
    return one_of(recipe.term, Const(tuple(iri(name).pack() for name in iris), TERM))


@dataclass(frozen=True)
class Binding:
    """At most one recipe applies to a row. Where none does, the variable is unbound."""

    recipes: tuple[Recipe, ...]
    certain: bool

    @classmethod
    def of(cls, recipes: Iterable[Recipe], certain: bool = False) -> Binding:
        """Drops recipes that never apply, and makes one of those that differ in their columns only."""
        alike: dict[tuple[str, Skeleton], list[Recipe]] = {}
        for recipe in recipes:
            if recipe.when not in (FALSE, UNKNOWN):
                alike.setdefault((recipe.kind, recipe.skeleton), []).append(recipe)
        merged = tuple(map(_merge, alike.values()))
        if len(merged) == 1 and (certain or merged[0].when == TRUE):
            return cls((merged[0] if merged[0].when == TRUE else replace(merged[0], when=TRUE),), True)
        return cls(merged, certain and bool(merged))

    @property
    def present(self) -> Scalar:
        """True where the variable is bound, and false or NULL elsewhere."""
        return TRUE if self.certain else s.or_(*(recipe.when for recipe in self.recipes))

    @property
    def absent(self) -> Scalar:
        return s.not_(s.is_true(self.present))

    @property
    def term(self) -> Scalar:
        return s.case([(recipe.when, recipe.term) for recipe in self.recipes], Const(None, TERM))

    @property
    def scalars(self) -> list[Scalar]:
        return [x for recipe in self.recipes for x in (recipe.value, recipe.when)]

    def guarded(self, when: Scalar) -> Binding:
        return self if when == TRUE else Binding.of(recipe.guarded(when) for recipe in self.recipes)

    def map(self, function: Callable[[Scalar], Scalar]) -> Binding:
        mapped = [(function(recipe.value), function(recipe.when), recipe) for recipe in self.recipes]
        if all(value is recipe.value and when is recipe.when for value, when, recipe in mapped):
            return self
        return Binding.of((Recipe(recipe.kind, value, when) for value, when, recipe in mapped), self.certain)

    def otherwise(self, other: Binding) -> Binding:
        """This binding where it is bound, and the other elsewhere."""
        if self.certain:
            return self
        return Binding.of((*self.recipes, *other.guarded(self.absent).recipes), other.certain)

    def meeting(self, other: Binding) -> list[Recipe]:
        """The recipes that may make a term that the other binding makes too."""
        return [a for a in self.recipes if any(may_be_same(a, b) for b in other.recipes)]


UNBOUND = Binding((), False)


def single(recipe: Recipe) -> Binding:
    return Binding((recipe,), True) if recipe.when == TRUE else Binding.of((recipe,))


def _merge(alike: list[Recipe]) -> Recipe:
    if len(alike) == 1:
        return alike[0]
    *earlier, last = alike
    parts = (s.case([(r.when, r.parts[i]) for r in earlier], part) for i, part in enumerate(last.parts))
    return from_parts(last.kind, last.skeleton, parts, s.or_(*(recipe.when for recipe in alike)))
