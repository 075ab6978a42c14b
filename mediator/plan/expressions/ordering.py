"""Keys that sort rows as ORDER BY sorts terms."""

from mediator.plan import scalars as s
from mediator.plan import skeletons
from mediator.plan.expressions.values import is_string, typed
from mediator.plan.nodes import SortKey
from mediator.plan.parameters import Const
from mediator.plan.recipes import Binding, Recipe
from mediator.plan.scalars import Op, Scalar
from mediator.terms.term import BLANK, IRI
from mediator.terms.types import BINARY, TEXT


def ordered_value(recipe: Recipe) -> Scalar | None:
    """A raw value in the order of the terms that the recipe makes."""
    if recipe.kind in (IRI, BLANK) or is_string(recipe.kind):
        return s.text(recipe.value)
    value = typed(recipe)
    return value if value and not s.args_of(value, "case") else None


def sort_keys(binding: Binding, descending: bool) -> list[SortKey]:
    recipes = binding.recipes
    if not recipes or (binding.certain and len(recipes) == 1 and s.is_fixed(recipes[0].value)):
        return []
    values = [value for recipe in recipes if (value := ordered_value(recipe))]
    types = {value.type for value in values}
    if len(values) == len(recipes) and all(type.is_exact_number for type in types):
        types = {skeletons.widest(types)}
    if len(values) < len(recipes) or len(types) > 1 or (TEXT in types and len({r.kind for r in recipes}) > 1):
        return [SortKey(Op("sort_key", (binding.term,), BINARY), descending, not binding.certain)]
    (type,) = types
    if len(recipes) == 1 and (parts := s.args_of(values[0], "concat")) and s.is_fixed(parts[0]):
        values = [s.concat(*parts[1:])]
    arms = [(recipe.when, s.cast(value, type)) for recipe, value in zip(recipes, values, strict=True)]
    return [SortKey(s.case(arms, Const(None, type)), descending, not binding.certain)]
