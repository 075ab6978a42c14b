"""Between recipes and the typed values that SQL and its like compute with."""

import operator
import re
from collections.abc import Callable, Sequence
from datetime import datetime
from decimal import Decimal
from itertools import product
from math import prod
from typing import Any

from mediator.plan import conversions
from mediator.plan import scalars as s
from mediator.plan.equality import equal
from mediator.plan.parameters import Const, Param, attempt, derive, observe
from mediator.plan.recipes import ANY, ANY_LITERAL, UNBOUND, Binding, Recipe, fixed_term, single
from mediator.plan.scalars import FALSE, TRUE, UNKNOWN, Op, Scalar
from mediator.sparql import functions
from mediator.terms import vocabulary as xsd
from mediator.terms.lexical import parse_canonical
from mediator.terms.term import BLANK, IRI, Term, unpack
from mediator.terms.types import BOOL, DATE, DOUBLE, INSTANT, INT, TERM, TEXT, TIME, TIMESTAMP, Type, decimal

MOST_CASES = 16
"""Combinations of recipes that an operator is specialised for. Past that it takes whole terms."""

_MOMENT = re.compile(
    r"[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]{1,6})?(Z|[+-][0-9:]{5})?"
)
_RESULT_KINDS = {
    name: kind
    for kind, names in {
        xsd.BOOLEAN: "EBV = < <= IN CONTAINS STRSTARTS STRENDS REGEX LANGMATCHES ISNUMERIC",
        xsd.STRING: "LANG TZ ENCODE_FOR_URI MD5 SHA1 SHA256 SHA384 SHA512 STRUUID " + xsd.STRING,
        xsd.INTEGER: "STRLEN MONTH DAY HOURS MINUTES",
        xsd.DOUBLE: "RAND",
        IRI: "IRI UUID DATATYPE",
        BLANK: "BNODE",
    }.items()
    for name in names.split()
}
_OF_STRINGS = {
    *("REGEX", "REPLACE", "CONTAINS", "STRSTARTS", "STRENDS", "STRBEFORE", "STRAFTER", "STRLEN", "SUBSTR"),
    *("LCASE", "UCASE", "CONCAT", "ENCODE_FOR_URI", "LANGMATCHES"),
}
_OF_VALUES = {
    *"+-*/",
    "NEGATE",
    "PLUS",
    "ABS",
    "CEIL",
    "FLOOR",
    "ROUND",
    "YEAR",
    "MONTH",
    "DAY",
    "HOURS",
    "MINUTES",
}
_AS_RAW = (xsd.INTEGER, xsd.DECIMAL, xsd.BOOLEAN, xsd.DATE)
_RESULT_TYPES = {xsd.BOOLEAN: BOOL, xsd.INTEGER: INT, xsd.DOUBLE: DOUBLE}


def is_string(kind: str) -> bool:
    return kind == xsd.STRING or kind[0] == "@"


def is_exact(kind: str) -> bool:
    return kind == xsd.DECIMAL or kind in xsd.INTEGER_RANGES


def _parse(text: str, kind: str) -> tuple[Any, Type] | None:
    if kind in (xsd.DATE, xsd.TIME):
        type = DATE if kind == xsd.DATE else TIME
        return None if (parsed := parse_canonical(text, type)) is None else (parsed, type)
    if kind.startswith(xsd.DATE_TIME) and not _MOMENT.fullmatch(text):
        return None
    match value := functions.to_python(Term(kind, text)):
        case bool():
            return value, BOOL
        case int() if -(2**63) <= value < 2**63:
            return value, INT
        case int() | Decimal():
            _, digits, exponent = Decimal(value).as_tuple()
            scale = max(0, -int(exponent))
            # Rounded up, so that most constants share a type, and so a plan.
            whole = max(10, len(digits) + int(exponent))
            return Decimal(value), decimal(whole + (scale := scale + scale % 2), scale)
        case float():
            return conversions.single(value) if kind == xsd.FLOAT else value, DOUBLE
        case datetime() if 1 < value.year < 9999:
            return value, INSTANT if value.tzinfo else TIMESTAMP
    return None


def _part(parsed: tuple[Any, Type] | None, index: int) -> Any:
    return parsed and parsed[index]


def as_float(number: Scalar) -> Scalar:
    """The nearest xsd:float, as a DOUBLE."""
    (number,) = s.args_of(number, "shortest_single") or (s.cast(number, DOUBLE),)
    if s.is_fixed(number):
        return derive(conversions.single, DOUBLE, number)
    return number if s.args_of(number, "single") else Op("single", (number,), DOUBLE)


def floating(kind: str, number: Scalar) -> Recipe:
    """The nearest xsd:float or xsd:double."""
    return Recipe(
        kind,
        Op("shortest_single", (as_float(number),), DOUBLE) if kind == xsd.FLOAT else s.cast(number, DOUBLE),
    )


def typed(recipe: Recipe) -> Scalar | None:
    """The literal's value, if raw columns hold it in a type that behaves as its datatype does."""
    kind, value = recipe.kind, recipe.value
    if kind == xsd.STRING:
        return s.text(value)
    if not kind.startswith(xsd.XSD):
        return None
    if value.type == TEXT and isinstance(value, Const | Param):
        parsed = derive(_parse, TERM, value, kind)
        type = observe(_part, parsed, 1)
        return derive(_part, type, parsed, 0) if type else None
    if value.type.datatype == kind or (kind == xsd.DECIMAL and value.type == INT):
        return value
    if kind in xsd.INTEGER_RANGES and (
        value.type == INT or (value.type.name == "decimal" and not value.type.scale)
    ):
        return value
    if kind == xsd.INTEGER and isinstance(value, Op) and value.type.is_exact_number:
        return value  # the result of arithmetic on integers
    if kind == xsd.DOUBLE and value.type.is_number:
        return s.cast(value, DOUBLE)
    if kind == xsd.FLOAT and value.type.is_number:
        return as_float(value)
    if kind == xsd.BOOLEAN and value.type == TEXT:
        true, false = (
            s.or_(*(equal(value, Const(x, TEXT)) for x in texts)) for texts in (("true", "1"), ("false", "0"))
        )
        return s.case([(true, TRUE), (false, FALSE)], UNKNOWN)
    return None


def literal_value(recipe: Recipe) -> Recipe:
    """A constant in the form of a column of its datatype, so that the two can share a column or a sum."""
    if (
        recipe.kind in _AS_RAW
        and (value := typed(recipe))
        and observe(operator.eq, s.text(value), recipe.value)
    ):
        return Recipe(recipe.kind, value)
    return recipe


def operand(recipe: Recipe) -> Scalar:
    """The term as an argument of a SPARQL function: raw if that loses nothing."""
    if recipe.kind == xsd.STRING:
        return s.text(recipe.value)
    return recipe.value if recipe.value.type.datatype == recipe.kind else recipe.term


def result(kind: str, value: Scalar) -> Binding:
    """A value that is NULL on error."""
    return Binding.of([Recipe(kind, value, s.bound(value))])


def boolean(value: Scalar) -> Binding:
    return result(xsd.BOOLEAN, value)


def _apply(function: str, *packed: str) -> str | None:
    term = functions.apply(function, [unpack(argument) for argument in packed])
    return term and term.pack()


def fold(function: str, arguments: Sequence[Recipe]) -> Binding:
    """The function of constants, computed once for each run."""
    value = attempt(_apply, TERM, function, *(recipe.term for recipe in arguments))
    return single(literal_value(fixed_term(value))) if value else UNBOUND


def _may_accept(function: str, first: Recipe) -> bool:
    if first.general:
        return True
    if function in _OF_STRINGS:
        return is_string(first.kind)
    return function not in _OF_VALUES or (first.kind.startswith(xsd.XSD) and first.kind != xsd.STRING)


def generic(function: str, *arguments: Recipe) -> Binding:
    """The function as the reference evaluator defines it. A source may know it; the local engine does."""
    if function not in s.VOLATILE and all(s.is_fixed(recipe.value) for recipe in arguments):
        return fold(function, arguments)
    if arguments and not _may_accept(function, arguments[0]):
        return UNBOUND
    kind = _RESULT_KINDS.get(function, ANY_LITERAL)
    type = TERM if kind == ANY_LITERAL else _RESULT_TYPES.get(kind, TEXT)
    return result(kind, Op(function, tuple(map(operand, arguments)), type))


def whole(binding: Binding) -> Recipe:
    """One general recipe for all of a binding's."""
    literal = all(recipe.kind not in (ANY, IRI, BLANK) for recipe in binding.recipes)
    return Recipe(ANY_LITERAL if literal else ANY, binding.term, binding.present)


def specialise(compute: Callable[..., Binding], arguments: Sequence[Binding]) -> Binding:
    """An operator on recipes, applied to each combination of its arguments' recipes."""
    choices = [binding.recipes for binding in arguments]
    if prod(map(len, choices)) > MOST_CASES:
        choices = [(whole(b),) if len(b.recipes) > 1 else b.recipes for b in arguments]
    cases: list[Recipe] = []
    for recipes in product(*choices):
        when = s.and_(*(recipe.when for recipe in recipes))
        cases += (recipe.guarded(when) for recipe in compute(*recipes).recipes)
    return Binding.of(cases)


def _truth(recipe: Recipe) -> Binding:
    if (value := typed(recipe)) is not None:
        if value.type == BOOL:
            return single(Recipe(xsd.BOOLEAN, value)) if value is recipe.value else boolean(value)
        if value.type in (TEXT, INT):
            return boolean(s.not_(s.same(value, Const("" if value.type == TEXT else 0, value.type))))
    return UNBOUND if recipe.kind in (IRI, BLANK) else generic("EBV", recipe)


def as_condition(binding: Binding) -> Scalar:
    """A binding of booleans as one scalar."""
    return s.case([(r.when, typed(r) or UNKNOWN) for r in binding.recipes], UNKNOWN)


def truth(binding: Binding) -> Scalar:
    """The effective boolean value, NULL on error."""
    return as_condition(specialise(_truth, [binding]))
