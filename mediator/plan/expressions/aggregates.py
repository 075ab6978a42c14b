"""SPARQL's aggregates in terms of SQL's."""

from mediator.plan import scalars as s
from mediator.plan.expressions.operators import calculate
from mediator.plan.expressions.ordering import ordered_value
from mediator.plan.expressions.values import floating, is_string, specialise, typed, whole
from mediator.plan.layout import Layout
from mediator.plan.nodes import Aggregate
from mediator.plan.parameters import Const
from mediator.plan.recipes import ANY_LITERAL, UNBOUND, Binding, Recipe, constant, from_parts, single
from mediator.plan.scalars import TRUE, Column, Op, Scalar
from mediator.sparql import algebra
from mediator.terms import vocabulary as xsd
from mediator.terms.term import IRI, literal
from mediator.terms.types import DOUBLE, INT, NUMERIC, TERM, TEXT, Type, decimal

_ZERO = Const(0, INT)
_COUNT_DIGITS = 12
"""By this many digits a sum may outgrow its terms."""
_OF_NOTHING = {
    "SUM": literal("0", xsd.INTEGER),
    "AVG": literal("0", xsd.INTEGER),
    "GROUP_CONCAT": literal(""),
}


def identity(bindings: list[Binding]) -> Scalar:
    """One value, never NULL, that is equal exactly where the terms are."""
    parts: list[Scalar] = []
    for binding in bindings:
        parts += Layout([binding], canonical=True, filled=True).encode(binding)
    if len(parts) == 1:
        return parts[0]
    texts = [s.concat(s.kind(x), Const(" ", TEXT), s.text(x)) if x.type == TERM else s.text(x) for x in parts]
    colon = Const(":", TEXT)
    return s.concat(*(x for text in texts for x in (s.text(Op("STRLEN", (text,), INT)), colon, text)))


class Aggregator:
    """Collects the aggregates of one grouping in `columns`."""

    def __init__(self, may_be_empty: bool) -> None:
        self.columns: dict[Aggregate, Column] = {}
        self._may_be_empty = may_be_empty

    def _column(self, aggregate: Aggregate) -> Column:
        return self.columns.setdefault(aggregate, Column(aggregate.type))

    def rows(self, when: Scalar = TRUE) -> Column:
        argument = None if when == TRUE else (s.args_of(when, "bound") or (s.only_if(when, TRUE),))[0]
        return self._column(Aggregate("COUNT", argument, INT))

    def count(self, bindings: list[Binding], when: Scalar, distinct: bool) -> Binding:
        if distinct:
            column = self._column(Aggregate("COUNT", s.only_if(when, identity(bindings)), INT, True))
        else:
            column = self.rows(when)
        return single(Recipe(xsd.INTEGER, column))

    def aggregate(self, call: algebra.Aggregate, binding: Binding) -> Binding:
        """One unbound value makes an error of any aggregate but COUNT and SAMPLE."""
        if call.function == "COUNT":
            return self.count([binding], binding.present, call.distinct)
        value = self._typed(call, binding) or self._general(call, binding)
        if self._may_be_empty:
            empty = s.same(self.rows(), _ZERO)
            default = (
                single(constant(_OF_NOTHING[call.function])) if call.function in _OF_NOTHING else UNBOUND
            )
            value = Binding.of(
                (*value.guarded(s.not_(empty)).recipes, *default.guarded(empty).recipes),
                value.certain and default.certain,
            )
        if binding.certain:
            return value
        present = self.rows(binding.present)
        return value.guarded(
            s.not_(s.same(present, _ZERO)) if call.function == "SAMPLE" else s.same(present, self.rows())
        )

    def _call(self, call: algebra.Aggregate, function: str, argument: Scalar, type: Type) -> Column:
        distinct = call.distinct and function not in ("MIN", "MAX", "SAMPLE")
        return self._column(Aggregate(function, argument, type, distinct, call.separator))

    def _typed(self, call: algebra.Aggregate, binding: Binding) -> Binding | None:
        if len(binding.recipes) != 1 or (recipe := binding.recipes[0]).general:
            return None if binding.recipes else UNBOUND
        match call.function:
            case "SAMPLE" if len(recipe.parts) <= 1:
                parts = [self._call(call, "MIN", s.only_if(recipe.when, x), x.type) for x in recipe.parts]
                return single(from_parts(recipe.kind, recipe.skeleton, parts, TRUE))
            case "MIN" | "MAX" if value := ordered_value(recipe):
                value = recipe.value if value.type == DOUBLE else value
                return single(
                    Recipe(
                        recipe.kind,
                        self._call(call, call.function, s.only_if(recipe.when, value), value.type),
                    )
                )
            case "GROUP_CONCAT" if is_string(recipe.kind) or recipe.kind == IRI:
                texts = s.only_if(recipe.when, s.text(recipe.value))
                return single(Recipe(xsd.STRING, self._call(call, "GROUP_CONCAT", texts, TEXT)))
            case "SUM" | "AVG" if (value := typed(recipe)) and value.type.is_number:
                return self._sum(call, recipe, s.only_if(recipe.when, value))
        return None

    def _sum(self, call: algebra.Aggregate, recipe: Recipe, numbers: Scalar) -> Binding:
        type = numbers.type
        if type not in (DOUBLE, NUMERIC):
            type = decimal(type.digits + _COUNT_DIGITS, type.scale)
        kind = xsd.INTEGER if recipe.kind in xsd.INTEGER_RANGES else recipe.kind
        total: Scalar = self._call(call, "SUM", numbers, type)
        if type == NUMERIC and kind == xsd.INTEGER:
            total = Op("PLUS", (total,), type)  # an op, which `typed` trusts to be whole
        summed = single(floating(kind, total) if type == DOUBLE else Recipe(kind, total))
        if call.function == "SUM":
            return summed
        count = self._call(call, "COUNT", numbers, INT) if call.distinct else self.rows()
        operands = [summed, single(Recipe(xsd.INTEGER, count))]
        return Binding.of(specialise(lambda a, b: calculate("/", a, b), operands).recipes, certain=True)

    def _general(self, call: algebra.Aggregate, binding: Binding) -> Binding:
        column = self._call(call, call.function, binding.term, TERM)
        if call.function == "GROUP_CONCAT":
            return Binding.of([Recipe(xsd.STRING, s.text(column), s.bound(column))])
        kind = ANY_LITERAL if call.function in ("SUM", "AVG") else whole(binding).kind
        return Binding.of([Recipe(kind, column, s.bound(column))])
