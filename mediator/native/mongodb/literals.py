"""Constants as values, and the values of literals whose datatype a mapping gives."""

from datetime import date, datetime
from decimal import Decimal
from typing import Any

from mediator.native.mongodb import values
from mediator.native.mongodb.scope import BOOL, DATE, DECIMAL, DOUBLE, INT, STRING, Scope, Value, has_form
from mediator.native.mongodb.template import NATIVE, hole
from mediator.native.mongodb.values import NUMBERS, DateValue
from mediator.native.query import UnsupportedError
from mediator.plan import scalars as s
from mediator.plan.parameters import Fixed, derive, observe
from mediator.sparql.functions.moments import parse_moment
from mediator.terms import vocabulary as xsd
from mediator.terms.term import unpack
from mediator.terms.types import TERM, TEXT, Type

DAY, LOCAL = frozenset({"day"}), frozenset({"local"})

_WHOLE = "-?[0-9]{1,18}"
_FRACTION = r"-?[0-9]{1,17}(?:\.[0-9]{1,17})?"
_FLOATING = r"-?[0-9]{1,20}(?:\.[0-9]{1,20})?(?:[eE][+-]?[0-9]{1,2})?"
_DAY = (
    "[1-9][0-9]{3}-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)"
    "|(?:0[13578]|1[02])-31)|(?:[1-9][0-9](?:0[48]|[2468][048]|[13579][26])|[12][06]00(?<=1600|2000))-02-29"
)
_MOMENT = rf"(?:{_DAY})T(?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](?:\.[0-9]{{1,3}})?"


def _stored(value: Any, type: Type) -> tuple[Any, str, str | None] | None:
    """A constant as the server is to have it, with its kind and label."""
    if type == TERM:
        term = unpack(value)
        found = values.with_term(value)
        return (found[0], values.kind_of(found[0]), None) if found else (term.text, "string", term.kind)
    if isinstance(value, datetime):
        moment = parse_moment(value.isoformat(), xsd.DATE_TIME)
        count, exact = values.milliseconds(moment) if moment else (0, False)
        return (DateValue(count), "date" if value.tzinfo else "local", None) if exact else None
    if isinstance(value, date):
        return value.isoformat(), "day", None
    if type.name in ("decimal", "numeric"):
        return (Decimal(value), "decimal", None) if values.fits_decimal128(Decimal(value)) else None
    return (value, values.kind_of(value), None) if isinstance(value, str | int | float) else None


def _form(stored: tuple[Any, str, str | None] | None) -> tuple[str, str | None] | None:
    return stored and stored[1:]


def _first(stored: tuple[Any, str, str | None]) -> Any:
    return stored[0]


def literal(fixed: Fixed) -> Any:
    """Quoted, as a string that starts with `$` would be a field."""
    return {"$literal": hole(fixed)}


def constant(fixed: Fixed) -> Value:
    if s.is_null(fixed):
        return Value(None, frozenset())
    if fixed.type == TEXT:
        return Value(literal(fixed), STRING, nullable=False, fixed=fixed)
    stored = derive(_stored, NATIVE, fixed, fixed.type)
    if not (form := observe(_form, stored)):
        raise UnsupportedError
    value, (kind, label) = derive(_first, NATIVE, stored), form
    return Value(literal(value), frozenset([kind]), False, label, fixed=value if kind == "string" else None)


def converted(value: Value, kinds: frozenset[str]) -> Value:
    if value.kinds == kinds:
        return value.then(value.expression, kinds)
    (kind,) = kinds
    # With no `onError`, a constant could fail while the pipeline is prepared, before any test.
    to = {"input": value.expression, "to": "long" if kind == "int" else kind, "onError": None}
    return Value({"$convert": to}, kinds, value.nullable, was_exact=value.kinds <= INT | DECIMAL)


def _parsed(value: Value, label: str, scope: Scope) -> Value:
    if label == xsd.DATE:
        scope.assume_form(value, _DAY)
        return value.then(value.expression, DAY)
    if label == xsd.DATE_TIME:
        is_zoned = has_form(value, _MOMENT + "Z")
        scope.assume_form(value, _MOMENT + "Z" * is_zoned)
        return value.then(converted(value, DATE).expression, DATE if is_zoned else LOCAL)
    if label == xsd.BOOLEAN:
        scope.assume_form(value, "true|false")
        return value.then({"$cond": [value.present, {"$eq": [value.expression, "true"]}, None]}, BOOL)
    forms = {xsd.DOUBLE: (_FLOATING, DOUBLE), xsd.DECIMAL: (_FRACTION, DECIMAL)}
    if label not in forms and label not in xsd.INTEGER_RANGES:
        raise UnsupportedError
    pattern, kinds = forms.get(label, (_WHOLE, INT))
    scope.assume_form(value, pattern)
    return converted(value, kinds)


def natural(value: Value, scope: Scope) -> Value:
    """The value of a TERM, in the kind that behaves as its datatype does."""
    if (label := value.label) is None:
        return (
            scope.string(value)
            if "objectId" in value.kinds and value.kinds <= {"objectId", *STRING}
            else value
        )
    if label == xsd.STRING:
        return scope.string(value)
    if label == xsd.DOUBLE and value.kinds <= NUMBERS:
        return converted(value, DOUBLE)
    if label == xsd.DECIMAL and value.kinds <= INT | DECIMAL:
        return converted(value, DECIMAL)
    if label in xsd.INTEGER_RANGES and value.kinds == INT:
        result = converted(value, INT)
    else:
        result = _parsed(scope.string(value), label, scope)
    if (bounds := xsd.INTEGER_RANGES.get(label, (None, None))) != (None, None):
        least, greatest = (
            x if x is not None and x < 2**63 else sign * 1e19 for x, sign in zip(bounds, (-1, 1), strict=True)
        )
        scope.assume_between(result, least, greatest)
    return result
