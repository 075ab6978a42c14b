"""Values in the language of aggregation, and what must hold of a document for them to be exact.

An expression is written for the kinds that the sample had, and a scope gathers each such assumption as a
test. `Scope.checked` puts the tests before the expression, so no document is ever taken on trust.
"""

import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from mediator.native.mongodb.tables import Document, Place
from mediator.native.mongodb.template import is_larger
from mediator.native.mongodb.values import DATATYPES, NUMBERS, DateValue, Reading, bson_types
from mediator.native.query import UnsupportedError
from mediator.plan.parameters import Fixed, observe
from mediator.plan.scalars import Column, Scalar

STRING, INT, DOUBLE, DECIMAL, BOOL, DATE = (
    frozenset([kind]) for kind in ("string", "int", "double", "decimal", "bool", "date")
)
_PRINTABLE = frozenset({"string", "int", "bool", "objectId"})
"""For these, `$toString` gives the lexical form."""
_STRINGS = frozenset({"string", "objectId", "binary"})
_FIRST_DATE, _LAST_DATE = DateValue(-30_610_224_000_000), DateValue(253_402_300_799_999)
_LARGEST = 20_000


def failure(cause: str | None = None) -> Document:
    """Ends the query when it is evaluated. The field keeps the server from evaluating it beforehand."""
    no_number = {"$type": "$~none"}
    return {"$toInt": {"$concat": [cause, ": ", no_number]} if cause else no_number}


@dataclass(frozen=True)
class Value:
    """A stored or computed value, which stands for its lexical form if the scalar is a TEXT."""

    expression: Any
    kinds: frozenset[str]
    """Of `values.KINDS`. An operand may also be a "day", as its text, or a "local" time, as a date."""
    nullable: bool = True
    label: str | None = None
    """The datatype of a TERM, where that is not the value's natural one."""
    strings: tuple[str, ...] = ()
    """From the sample, to foresee whether a test of their form would pass."""
    rounded: bool = False
    """Whether it is a quotient, with too many digits for more arithmetic."""
    fixed: Fixed | None = None
    """The string itself, if it is a constant."""
    was_exact: bool = False
    """Whether it is the double of an integer or a decimal. It is then no NaN, which would be slow to test."""

    def then(self, expression: Any, kinds: frozenset[str]) -> "Value":
        """For an expression that is null where this one is."""
        return Value(expression, kinds, self.nullable)

    @property
    def present(self) -> Any:
        return {"$gt": [self.expression, None]} if self.nullable else True

    def is_of(self, kinds: Iterable[str]) -> Document:
        return _has_type(self.expression, bson_types(kinds))

    def labelled(self, label: str) -> "Value":
        is_natural = all(DATATYPES.get(kind) == label for kind in self.kinds)
        return replace(self, label=None if is_natural else label)


def _has_type(expression: Any, names: list[str]) -> Document:
    return {"$in": [{"$type": expression}, names]}


def every(tests: Iterable[Any]) -> Any:
    kept: list[Any] = []
    for test in tests:
        kept += [test] * (test is not True and test not in kept)
    return {"$and": kept} if len(kept) > 1 else (kept or [True])[0]


def strict(expression: Any, kinds: frozenset[str], *operands: Value) -> Value:
    """For an expression that would not itself be null where an operand is."""
    present = every(operand.present for operand in operands)
    return Value(
        expression if present is True else {"$cond": [present, expression, None]}, kinds, present is not True
    )


def merged(expression: Any, choices: Sequence[Value]) -> Value:
    """For an expression that is one of several values."""
    if len(labels := {choice.label for choice in choices if choice.kinds}) > 1:
        raise UnsupportedError
    return Value(
        expression,
        frozenset().union(*(choice.kinds for choice in choices)),
        any(choice.nullable for choice in choices),
        next(iter(labels), None),
        tuple(text for choice in choices for text in choice.strings),
        any(choice.rounded for choice in choices),
    )


class Scope:
    def __init__(
        self,
        places: Mapping[Column, Place],
        present: Collection[Scalar],
        collated: bool,
        outer: Mapping[Column, Value] | None = None,
    ) -> None:
        self.kinds: dict[Column, frozenset[str]] = {}
        """Each of these columns is assumed to be null or one value of these kinds."""
        self.single: dict[Column, None] = {}
        """These are only assumed not to be arrays."""
        self.assumed: list[Any] = []
        """Further tests, each of which is safe to evaluate once the earlier ones have passed."""
        self._places = places
        self._present = present
        self._collated = collated
        self._outer = outer or {}

    def checked(self, expression: Any, otherwise: Any) -> Any:
        kinds = {self.field(x): [*bson_types(own), "missing", "null"] for x, own in self.kinds.items()}
        single = dict.fromkeys(self.field(x) for x in self.single if x.field and x.field.many)
        typed = [
            *(_has_type(path, names) for path, names in kinds.items()),
            *({"$not": {"$isArray": path}} for path in single if path not in kinds),
        ]
        tests = [test for test in (every(typed), *self.assumed) if test is not True]
        if len(tests) == 1:
            expression = {"$cond": [tests[0], expression, otherwise]}
        elif tests:
            branches = [{"case": {"$not": [test]}, "then": otherwise} for test in tests]
            expression = {"$switch": {"branches": branches, "default": expression}}
        if is_larger(expression, _LARGEST):
            raise UnsupportedError
        return expression

    def field(self, column: Column) -> str:
        place = self._places[column]
        if not place.path.dotted or place.identity is not None or place.sample.arrays:
            raise UnsupportedError
        return f"${place.path}"

    def assume(self, value: Value, test: Any) -> None:
        """The test is to hold unless the value is null."""
        test = {"$or": [{"$lte": [value.expression, None]}, test]}
        if is_larger(test, _LARGEST):
            raise UnsupportedError
        if test not in self.assumed:
            self.assumed.append(test)

    def assume_between(self, value: Value, least: Any, greatest: Any) -> None:
        """NaN is less than every other number here."""
        self.assume(
            value, {"$and": [{"$gte": [value.expression, least]}, {"$lte": [value.expression, greatest]}]}
        )

    def assume_form(self, value: Value, pattern: str) -> None:
        if not has_form(value, pattern):
            raise UnsupportedError
        if not value.fixed:
            self.assume(value, {"$regexMatch": {"input": value.expression, "regex": rf"^(?:{pattern})\z"}})

    def assume_four_digit_year(self, value: Value) -> None:
        self.assume_between(value, _FIRST_DATE, _LAST_DATE)

    def has_value(self, column: Column) -> Any:
        if column in self._outer or column in self.kinds or self._places[column].checked:
            return self.column(column).present
        self.single[column] = None
        usual = bson_types(self._places[column].sample.usual)
        return _has_type(self.field(column), list(dict.fromkeys([*usual, *bson_types(DATATYPES), "binData"])))

    def column(self, column: Column) -> Value:
        if column in self._outer:
            return self._outer[column]
        place = self._places[column]
        sample, kinds, nullable = place.sample, place.sample.usual, column not in self._present
        value = Value(self.field(column), kinds, nullable, place.label, sample.strings, sample.rounded)
        if not place.checked:
            self.kinds[column] = kinds
        if place.reading is Reading.DAY and "date" in kinds:
            return self._day(value)
        if "decimal" in kinds or (place.reading is Reading.DECIMAL and "double" in kinds):
            return self._decimal(value, place.reading)
        return value

    def _day(self, value: Value) -> Value:
        if value.kinds != DATE:
            raise UnsupportedError
        self.assume_four_digit_year(value)
        return value.then({"$dateToString": {"date": value.expression, "format": "%Y-%m-%d"}}, STRING)

    def _decimal(self, value: Value, reading: Reading) -> Value:
        """A decimal that is not finite is an xsd:double."""
        if not value.kinds <= NUMBERS:
            raise UnsupportedError
        self.assume_between(value, -1e300, 1e300)
        if reading is Reading.NATURAL or "double" not in value.kinds:
            return value
        # The conversion keeps 15 digits. If they lead back to the double, they are its shortest.
        decimal = {"$toDecimal": value.expression}
        kept = {"$eq": [{"$toDouble": decimal}, value.expression]}
        self.assume(value, {"$or": [{"$not": [value.is_of(DOUBLE)]}, kept]})
        return value.then(decimal, DECIMAL)

    def string(self, value: Value) -> Value:
        """The lexical form as a string."""
        if self._collated or not value.kinds <= _PRINTABLE:
            raise UnsupportedError
        if value.kinds <= STRING:
            return replace(value, kinds=STRING, label=None)
        return Value({"$toString": value.expression}, STRING, value.nullable, strings=value.strings)

    def identity(self, value: Value, as_text: bool) -> list[Any]:
        """Expressions that all agree exactly where two values are the same. The first can stand for them."""
        kinds, as_text = value.kinds, as_text or value.label is not None
        if self._collated and "string" in kinds:
            raise UnsupportedError
        if as_text and len(kinds) > 1 and not kinds <= NUMBERS:
            return [self.string(value).expression]
        if len(kinds & _STRINGS) > 1:
            raise UnsupportedError
        apart = kinds & (DOUBLE if as_text else NUMBERS - INT) if len(kinds & NUMBERS) > 1 else ()
        return [value.expression, *(value.is_of([kind]) for kind in sorted(apart))]

    def comparable(self, value: Value) -> Value:
        """Checks that the server's order of the values is SPARQL's."""
        if value.kinds <= NUMBERS:
            if "double" in value.kinds and not value.was_exact:
                self.assume(value, {"$gte": [value.expression, -math.inf]})
        elif len(value.kinds) > 1 or "binary" in value.kinds or (self._collated and value.kinds == STRING):
            raise UnsupportedError
        return value


def _matches(pattern: str, text: str) -> bool:
    return bool(re.fullmatch(pattern, text))


def has_form(value: Value, pattern: str) -> bool:
    if value.fixed:
        return bool(observe(_matches, pattern, value.fixed))
    return all(_matches(pattern, text) for text in value.strings)
