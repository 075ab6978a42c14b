"""SPARQL expressions become recipes over raw columns."""

from collections.abc import Callable, Mapping
from functools import partial, reduce

from mediator.errors import QueryError
from mediator.plan import scalars as s
from mediator.plan.branches import Bindings
from mediator.plan.constants import Constants
from mediator.plan.expressions import operators, strings, values
from mediator.plan.expressions.values import boolean, specialise
from mediator.plan.nodes import Extend, Node, Number
from mediator.plan.recipes import UNBOUND, Binding, Recipe, constant, same_term, single
from mediator.plan.scalars import Column, Op, Scalar
from mediator.sparql import functions
from mediator.sparql.algebra import Call, Exists, Expression, Slot, Variable
from mediator.terms import vocabulary as xsd
from mediator.terms.term import Term, literal
from mediator.terms.types import INT

_LARGEST_INLINE, _DEEPEST_INLINE = 48, 8
"""A larger scalar becomes a column, or nesting could double its size at each level."""


def _each(operator: Callable[..., Binding], names: str) -> dict[str, Callable[..., Binding]]:
    return {name: partial(operator, name) for name in names.split()}


_OPERATORS: dict[str, Callable[..., Binding]] = {
    **_each(operators.compare, "= < <="),
    **_each(operators.calculate, "+ - * /"),
    **_each(operators.round_or_sign, "NEGATE PLUS ABS CEIL FLOOR ROUND"),
    **_each(operators.part_of_time, "YEAR MONTH DAY HOURS MINUTES"),
    **_each(operators.cast_number, f"{xsd.INTEGER} {xsd.DECIMAL} {xsd.FLOAT} {xsd.DOUBLE}"),
    xsd.STRING: operators.cast_string,
    **_each(strings.search, "CONTAINS STRSTARTS STRENDS"),
    **_each(strings.change_case, "LCASE UCASE"),
    ">": lambda a, b: operators.compare("<", b, a),
    ">=": lambda a, b: operators.compare("<=", b, a),
    "SAMETERM": lambda a, b: operators.settled(same_term(a, b)),
    "ISNUMERIC": operators.is_numeric,
    "ISIRI": strings.is_iri,
    "ISBLANK": strings.is_blank,
    "ISLITERAL": strings.is_literal,
    "STR": strings.lexical_form,
    "LANG": strings.language,
    "DATATYPE": strings.datatype,
    "LANGMATCHES": strings.language_matches,
    "REGEX": strings.regex,
    "STRLEN": strings.length,
    "SUBSTR": strings.substring,
    "CONCAT": strings.concatenate,
}


class Compiler:
    """Compiles expressions over the rows of `node`, which it extends with what must be computed just once.

    With no node, as in the condition of a join, everything is inline.
    """

    def __init__(
        self,
        bindings: Bindings,
        constants: Constants,
        node: Node | None = None,
        marks: Mapping[Exists, Scalar] | None = None,
    ) -> None:
        self.node = node
        self._bindings = bindings
        self._constants = constants
        self._marks = marks or {}

    def condition(self, expression: Expression) -> Scalar:
        """The effective boolean value, NULL on error."""
        match expression:
            case Exists():
                return self._marks[expression]
            case Call("&&" | "||" as function, arguments):
                return (s.and_ if function == "&&" else s.or_)(*map(self.condition, arguments))
            case Call("!", (argument,)):
                return s.not_(self.condition(argument))
            case Call("!=", arguments):
                return s.not_(self.condition(Call("=", arguments)))
            case Call("BOUND", (argument,)):
                return s.is_true(self.value(argument).present)
            case Call("IN", (argument, *choices)):
                fixed = [self._constants.recipe(x) for x in choices if isinstance(x, Term | Slot)]
                others = (Call("=", (argument, x)) for x in choices if not isinstance(x, Term | Slot))
                test = partial(operators.among, choices=fixed)
                among = [values.truth(specialise(test, [self.value(argument)]))] if fixed else []
                return s.or_(*among, *map(self.condition, others))
        return values.truth(self.value(expression))

    def value(self, expression: Expression) -> Binding:
        match expression:
            case Variable():
                return self._bindings.get(expression, UNBOUND)
            case Term() | Slot():
                return single(values.literal_value(self._constants.recipe(expression)))
            case Exists() | Call("&&" | "||" | "!" | "!=" | "BOUND" | "IN"):
                return boolean(self._small(self.condition(expression)))
        return self._call(expression).map(self._small)

    def _call(self, call: Call) -> Binding:
        function = call.function
        if function == "IF":
            test, then, otherwise = self.condition(call.arguments[0]), *map(self.value, call.arguments[1:])
            test = self._small(test)
            cases = (*then.guarded(test).recipes, *otherwise.guarded(s.not_(test)).recipes)
            return Binding.of(cases, then.certain and otherwise.certain and s.bound(test) == s.TRUE)
        arguments = [self.value(argument) for argument in call.arguments]
        if function == "COALESCE":
            return reduce(lambda a, b: a.otherwise(b).map(self._small), arguments, UNBOUND)
        if function == "NOW":
            return single(Recipe(xsd.DATE_TIME, self._constants.now()))
        if function in s.VOLATILE:
            return self._volatile(function, arguments)
        if function == "IRI" and self._constants.base:
            arguments.append(single(constant(literal(self._constants.base))))
        if function not in _OPERATORS and not functions.is_known(function):
            raise QueryError(f"the function <{function}> is not known")
        return specialise(_OPERATORS.get(function) or partial(values.generic, function), arguments)

    def _volatile(self, function: str, arguments: list[Binding]) -> Binding:
        if arguments:
            row = single(Recipe(xsd.STRING, s.text(self._row_number())))
            return specialise(partial(values.generic, function), [*arguments, row])
        (recipe,) = values.generic(function).recipes
        return single(Recipe(recipe.kind, self._column(recipe.value)))

    def _row_number(self) -> Scalar:
        """Tells solutions apart. The expressions of one SELECT clause share it."""
        below = self.node
        while isinstance(below, Extend):
            below = below.input
        if isinstance(below, Number) and not below.order:
            return below.position
        if self.node is None:
            return self._constants.now()
        self.node = Number(self.node, (), Column(INT))
        return self.node.position

    def _small(self, scalar: Scalar) -> Scalar:
        large = isinstance(scalar, Op) and (scalar.size > _LARGEST_INLINE or scalar.depth > _DEEPEST_INLINE)
        return self._column(scalar) if large else scalar

    def _column(self, scalar: Scalar) -> Scalar:
        if self.node is None:
            return scalar
        self.node = Extend(self.node, {(column := Column(scalar.type)): scalar})
        return column
