"""Trino 434 and later, as a source and as the engine.

A field's `native` is empty, or the SQL that reads it as its type, with {0} for the column.
"""

from collections.abc import Mapping
from typing import Any, ClassVar

import orjson

from mediator.native.query import UnsupportedError
from mediator.native.sql.dialect import STANDARD, Dialect, Form, each, joined
from mediator.native.sql.scalars import Scope
from mediator.native.sql.trino_values import AS_NUMBER, TRIMMED, TYPES, UTC, literal, quoted
from mediator.plan import conversions, regexes
from mediator.plan.catalogue import Field
from mediator.plan.nodes import Aggregate, Closure
from mediator.plan.parameters import Fixed, derive
from mediator.plan.scalars import Op, Scalar
from mediator.plan.skeletons import widest
from mediator.terms.encoding import UNRESERVED
from mediator.terms.types import BOOL, DOUBLE, MAX_DIGITS, NUMERIC, TEXT, Type, decimal

_ORDERED = "bool text date time timestamp instant"
_VARCHAR = "CAST({0} AS varchar)"
MOMENT = TRIMMED.format("replace(ltrim(CAST({0} AS varchar), '+'), ' ', 'T')")
_DOUBLE_KEY = "(IF({0} < 0, -1, 1) * from_big_endian_64(to_ieee754_64(IF(is_nan({0}), nan(), abs({0})))))"
"""Equal where the lexical forms are, and in the order of `SortKey`."""
_ENCODE = (
    f"regexp_replace({{0}}, '([^{UNRESERVED}]+)', m -> regexp_replace(to_hex(to_utf8(m[1])), '..', '%$0'))"
)
_NUMBER = "TRY_CAST(substr({0}, length({1}) + 1, length({0}) - length({1}) - length({2})) AS bigint)"
_DIGITS = _VARCHAR.format(_NUMBER)
_UNWRAP = (
    f"IF({_NUMBER} BETWEEN 0 AND {10**18 - 1}"
    f" AND {{0}} = {{1}} || lpad({_DIGITS}, greatest({{3}}, length({_DIGITS})), '0') || {{2}}, {_NUMBER})"
)
_LONGEST_LIST = 1000
_FOR_ASCII = {"LCASE": "lower", "UCASE": "upper"}
"""Trino changes the case of one character at a time, which Unicode does not."""


def _as(type: Type, value: Scalar, scope: Scope) -> str:
    if NUMERIC in (type, value.type):
        raise UnsupportedError
    sql = scope.write(value)
    return sql if value.type == type else f"CAST({sql} AS {scope.dialect.type_name(type)})"


def _exact(operator: str) -> Form:
    """Operands are widened first, since an overflow would fail the query."""

    def write(op: Op, scope: Scope) -> str:
        common = widest(x.type for x in op.args) if op.type == BOOL else op.type
        if common == NUMERIC:
            raise UnsupportedError
        types = (decimal(x.type.digits, x.type.scale) if operator == "*" else common for x in op.args)
        operands = [_as(type, x, scope) for type, x in zip(types, op.args, strict=True)]
        return operator.format(*operands) if "{" in operator else f"({f' {operator} '.join(operands)})"

    return write


def _decimal_text(sql: str, scale: int) -> str:
    return (TRIMMED if scale else "{0}").format(_VARCHAR.format(sql))


def _text_of_decimal(op: Op, scope: Scope) -> str:
    type = op.args[0].type
    return _decimal_text(f"CAST({scope.write(op.args[0])} AS {scope.dialect.type_name(type)})", type.scale)


def _cast(op: Op, scope: Scope) -> str:
    (number,) = op.args
    if op.type == NUMERIC:
        return scope.write(Op("text", op.args, TEXT))
    if op.type == DOUBLE and number.type.name != "int":  # by way of its text, a decimal is rounded once
        return f"CAST({_VARCHAR.format(scope.write(number))} AS double)"
    return _as(op.type, number, scope)


def _is_long(values: tuple[Any, ...], type: Type) -> bool:
    return len(values) > _LONGEST_LIST and type.name in ("int", "text", "term")


def _before_member(values: tuple[Any, ...], type: Type) -> str:
    return "(transform(ARRAY[" if _is_long(values, type) else "("


def _after_member(values: tuple[Any, ...], type: Type) -> str:
    """A long list becomes a map, which no connector can use, but which Trino plans at once."""
    if _is_long(values, type):
        members = quoted(orjson.dumps({str(value): 1 for value in values}).decode())
        known = f"CAST(json_parse({members}) AS map({TYPES[type.name]}, tinyint))"
        return f"], x -> IF(x IS NOT NULL, element_at({known}, x) IS NOT NULL))[1])"
    form = _DOUBLE_KEY if type == DOUBLE else "{0}"
    listed = ", ".join(form.format(literal(value, type)) for value in values)
    return f" IN ({listed}))" if values else " IS NULL AND FALSE)"


def _one_of(op: Op, scope: Scope) -> str:
    value, values = op.args
    before, after = (scope.bind(derive(x, TEXT, values, value.type)) for x in (_before_member, _after_member))
    return before + (_DOUBLE_KEY if value.type == DOUBLE else "{0}").format(scope.write(value)) + after


def _matches(op: Op, scope: Scope) -> str:
    pattern = derive(str.replace, TEXT, op.args[1], regexes.END, r"\z")
    return f"regexp_like({scope.write(op.args[0])}, {scope.write(pattern)})"


def _for_ascii(scalar: Scalar, texts: list[Scalar]) -> Scalar:
    """The scalar as it is where all that this adds to `texts` are ASCII."""
    if not isinstance(scalar, Op):
        return scalar
    args = tuple(_for_ascii(x, texts) for x in scalar.args)
    if scalar.name in _FOR_ASCII and scalar.type == TEXT:
        texts += args
        return Op(_FOR_ASCII[scalar.name], args, TEXT)
    return Op(scalar.name, args, scalar.type)


class Trino(Dialect):
    types: ClassVar = TYPES
    forms: Mapping[tuple[str, str], Form] = {
        **STANDARD,
        ("is_true", "*"): "COALESCE({0}, FALSE)",
        ("same", "double"): f"({_DOUBLE_KEY} = {_DOUBLE_KEY.replace('{0}', '{1}')})",
        ("one_of", "*"): _one_of,
        **each("text", "int bool", _VARCHAR),
        ("text", "decimal"): _text_of_decimal,
        ("text", "numeric"): "{0}",
        ("text", "date"): "ltrim(CAST({0} AS varchar), '+')",
        ("text", "time"): TRIMMED.format(_VARCHAR),
        ("text", "timestamp"): MOMENT,
        ("text", "instant"): f"({MOMENT.format(UTC)} || 'Z')",
        ("text", "binary"): "to_hex({0})",
        ("text", "term"): "substr({0}, strpos({0}, ' ') + 1)",
        ("kind", "term"): "split_part({0}, ' ', 1)",
        ("encode", "text"): _ENCODE,
        ("tag", "text"): "replace(lower({0}), ' ', '_')",
        ("resolve", "text"): f"IF(regexp_like({{0}}, '{conversions.SCHEME}'), {{0}}, {{1}} || {{0}})",
        ("unwrap", "text"): _UNWRAP,
        ("day_of", "timestamp"): "CAST({0} AS date)",
        ("midnight", "date"): "CAST({0} AS timestamp(6))",
        ("cast", "exact"): _cast,
        ("single", "double"): "CAST(CAST({0} AS real) AS double)",
        ("matches", "text"): _matches,
        **{(x, "exact"): _exact(x) for x in ("=", "<", "<=", "+", "-", "*")},
        ("PLUS", "exact"): "{0}",
        ("NEGATE", "exact"): _exact("(-{0})"),
        ("ABS", "exact"): _exact("abs({0})"),
        **{
            key: form
            for x in ("=", "<", "<=")
            for key, form in each(x, f"{_ORDERED} double", f"({{0}} {x} {{1}})").items()
        },
        **{(x, "double"): f"({{0}} {x} {{1}})" for x in "+-*/"},
        ("NEGATE", "double"): "(-{0})",
        **{(x, "double"): f"{x}({{0}})" for x in ("ABS", "CEIL", "FLOOR")},
        **{(x, y): f"{x}({{0}})" for x in ("YEAR", "MONTH", "DAY") for y in ("date", "timestamp")},
        **{(x, "timestamp"): f"{x[:-1]}({{0}})" for x in ("HOURS", "MINUTES")},
        **{(x, "instant"): f"{x.rstrip('S')}({UTC})" for x in ("YEAR", "MONTH", "DAY", "HOURS", "MINUTES")},
        ("STRLEN", "text"): "length({0})",
        ("SUBSTR", "text"): joined(", ", "substr("),
        ("CONTAINS", "text"): "(strpos({0}, {1}) > 0)",
        ("STRSTARTS", "text"): "starts_with({0}, {1})",
        ("STRENDS", "text"): "starts_with(reverse({0}), reverse({1}))",
        **{(x, "text"): f"{x}({{0}})" for x in _FOR_ASCII.values()},
    }
    aggregates: ClassVar = {
        ("COUNT", "*"): "COUNT({0})",
        ("SAMPLE", "*"): "arbitrary({0})",
        ("SUM", "double"): "SUM({0})",
        ("GROUP_CONCAT", "text"): (
            "IF(COUNT({0}) > 0, array_join(filter(array_agg({0}), x -> x IS NOT NULL), {1}))"
        ),
        **{(x, y): f"{x}({{0}})" for x in ("MIN", "MAX") for y in f"{_ORDERED} int decimal".split()},
        **{(x, "double"): f"{x}_BY({{0}}, {_DOUBLE_KEY})" for x in ("MIN", "MAX")},
    }
    sort_keys: ClassVar = {**dict.fromkeys(f"{_ORDERED} int decimal".split(), "{0}"), "double": _DOUBLE_KEY}
    unsupported = (Closure,)  # a recursive query is unrolled, to a depth of 10
    element_alias = "{0}(v)"
    encloses_subqueries = offset_first = True

    def read(self, field: Field, stored: str) -> str:
        return (field.native or "{0}").format(stored)

    def elements(self, stored: str) -> str:
        return f"UNNEST(array_distinct(filter({stored}, x -> x IS NOT NULL)))"

    def parameter(self, value: Fixed, scope: Scope) -> str:
        return scope.bind(derive(literal, TEXT, value, value.type))

    def count(self, value: Fixed, scope: Scope) -> str:
        return scope.bind(derive(str, TEXT, value))

    def placeholder(self, number: int) -> str:
        return "?"

    def output(self, sql: str, type: Type) -> str:
        return AS_NUMBER.get(type.name, "{0}").format(sql)

    def fallback_aggregate(self, aggregate: Aggregate, scope: Scope) -> str:
        """A sum of more than 38 digits fails the query, and is then computed locally."""
        argument = aggregate.argument
        assert argument
        if aggregate.function != "SUM" or not argument.type.is_exact_number:
            raise UnsupportedError
        wide = decimal(MAX_DIGITS, argument.type.scale)
        total = f"SUM({'DISTINCT ' * aggregate.distinct}{_as(wide, argument, scope)})"
        return _decimal_text(total, wide.scale) if aggregate.type == NUMERIC else total

    def loosely(self, condition: Scalar, scope: Scope) -> str:
        texts: list[Scalar] = []
        written = scope.write(_for_ascii(condition, texts))
        others = (f"length(to_utf8({x})) <> length({x}) OR " for x in map(scope.write, texts))
        return f"({''.join(others)}{written})"
