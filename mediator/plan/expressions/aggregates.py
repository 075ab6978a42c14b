"""SPARQL's aggregates in terms of SQL's."""

from functools import partial

from mediator.plan import scalars as s
from mediator.plan.expressions.operators import calculate, compare
from mediator.plan.expressions.ordering import ordered_value
from mediator.plan.expressions.values import floating, is_exact, is_string, specialise, truth, typed, whole
from mediator.plan.layout import Layout
from mediator.plan.nodes import Aggregate
from mediator.plan.parameters import Const
from mediator.plan.recipes import ANY_LITERAL, UNBOUND, Binding, Recipe, constant, from_parts, single
from mediator.plan.scalars import TRUE, Column, Op, Scalar
from mediator.plan.skeletons import widest
from mediator.sparql import algebra
from mediator.terms import vocabulary as xsd
from mediator.terms.term import IRI, literal
from mediator.terms.types import DOUBLE, INT, NUMERIC, TERM, TEXT, Type, decimal

_ZERO = Const(0, INT)
_COUNT_DIGITS = 12
"""By this many digits a sum may outgrow its terms."""
_MOST_RIVALS = 3
_WIDENING = (xsd.INTEGER, xsd.DECIMAL, xsd.FLOAT, xsd.DOUBLE)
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
            self._occurs(binding.present) if call.function == "SAMPLE" else s.same(present, self.rows())
        )

    def _call(self, call: algebra.Aggregate, function: str, argument: Scalar, type: Type) -> Column:
        distinct = call.distinct and function not in ("MIN", "MAX", "SAMPLE")
        return self._column(Aggregate(function, argument, type, distinct, call.separator))

    def _typed(self, call: algebra.Aggregate, binding: Binding) -> Binding | None:
        if not binding.recipes:
            return UNBOUND
        numbers = [
            Recipe(x.kind, value, x.when)
            for x in binding.recipes
            if (value := typed(x)) and value.type.is_number
        ]
        if len(numbers) == len(binding.recipes):
            if call.function in ("SUM", "AVG") and (len(numbers) == 1 or not call.distinct):
                return self._sum(call, numbers)
            if call.function in ("MIN", "MAX") and 1 < len(numbers) <= _MOST_RIVALS:
                return self._extreme_of_several(call, binding)
        recipe = binding.recipes[0]
        return self._of_one(call, recipe) if len(binding.recipes) == 1 and not recipe.general else None

    def _of_one(self, call: algebra.Aggregate, recipe: Recipe) -> Binding | None:
        def over(function: str, value: Scalar) -> Column:
            return self._call(call, function, s.only_if(recipe.when, value), value.type)

        match call.function:
            case "MIN" | "MAX" | "SAMPLE" if s.is_fixed(recipe.value):
                return single(Recipe(recipe.kind, recipe.value))
            case "SAMPLE" if len(recipe.parts) == 1:
                return single(from_parts(recipe.kind, recipe.skeleton, [over("MIN", recipe.parts[0])], TRUE))
            case "MIN" | "MAX" if value := ordered_value(recipe):
                return single(
                    Recipe(recipe.kind, over(call.function, recipe.value if value.type == DOUBLE else value))
                )
            case "GROUP_CONCAT" if is_string(recipe.kind) or recipe.kind == IRI:
                return single(Recipe(xsd.STRING, over("GROUP_CONCAT", s.text(recipe.value))))
        return None

    def _occurs(self, when: Scalar) -> Scalar:
        return s.not_(s.same(self.rows(when), _ZERO))

    def _extreme_of_several(self, call: algebra.Aggregate, binding: Binding) -> Binding:
        """The best of each recipe's best."""
        best = UNBOUND
        for recipe in binding.recipes:
            rival = (self._of_one(call, recipe) or UNBOUND).guarded(self._occurs(recipe.when))
            beats = truth(
                specialise(partial(compare, "<"), [rival, best] if call.function == "MIN" else [best, rival])
            )
            best = rival.guarded(s.or_(best.absent, beats)).otherwise(best)
        return Binding.of(best.recipes, certain=True)

    def _sum(self, call: algebra.Aggregate, numbers: list[Recipe]) -> Binding:
        """A group's sum has the widest datatype among its numbers."""
        ranks = [_WIDENING.index(xsd.INTEGER if x.kind in xsd.INTEGER_RANGES else x.kind) for x in numbers]
        result = UNBOUND
        for rank in sorted(set(ranks), reverse=True):
            kind, within = _WIDENING[rank], [x for x, own in zip(numbers, ranks, strict=True) if own <= rank]
            type = widest(x.value.type for x in within) if is_exact(kind) else DOUBLE
            values = s.case([(x.when, s.cast(x.value, type)) for x in within], Const(None, type))
            total = self._total(call, kind, values)
            if rank > min(ranks):
                total = total.guarded(
                    self._occurs(
                        s.or_(*(x.when for x, own in zip(numbers, ranks, strict=True) if own == rank))
                    )
                )
            result = result.otherwise(total)
        return result

    def _total(self, call: algebra.Aggregate, kind: str, numbers: Scalar) -> Binding:
        type = numbers.type
        if type not in (DOUBLE, NUMERIC):
            type = decimal(type.digits + _COUNT_DIGITS, type.scale)
        total: Scalar = self._call(call, "SUM", numbers, type)
        if type == NUMERIC and kind == xsd.INTEGER:
            total = Op("PLUS", (total,), type)  # an op, which `typed` trusts to be whole
        summed = floating(kind, total) if type == DOUBLE else Recipe(kind, total)
        if call.function == "SUM":
            return single(summed)
        count = self._call(call, "COUNT", numbers, INT) if call.distinct else self.rows()
        return Binding.of(calculate("/", summed, Recipe(xsd.INTEGER, count)).recipes, certain=True)

    def _general(self, call: algebra.Aggregate, binding: Binding) -> Binding:
        column = self._call(call, call.function, binding.term, TERM)
        if call.function == "GROUP_CONCAT":
            return Binding.of([Recipe(xsd.STRING, s.text(column), s.bound(column))])
        kind = ANY_LITERAL if call.function in ("SUM", "AVG") else whole(binding).kind
        return Binding.of([Recipe(kind, column, s.bound(column))])
