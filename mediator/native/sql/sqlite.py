"""SQLite 3.30 and later, with the functions of `sources.sqlite.functions`.

`sqlite_values` says how values are held. Where SQLite's own operator is exact for usual values only, those
take it, and the others take the reference evaluator.
"""

from collections.abc import Mapping
from typing import ClassVar

from mediator.native.query import UnsupportedError
from mediator.native.sql import sqlite_search
from mediator.native.sql.dialect import STANDARD, Dialect, Form, each
from mediator.native.sql.forms import apply
from mediator.native.sql.scalars import Scope
from mediator.native.sql.sqlite_values import REAL_DIGITS, Storage, hold
from mediator.plan import scalars as s
from mediator.plan.catalogue import Field
from mediator.plan.nodes import Aggregate
from mediator.plan.parameters import Const, Fixed, Param, derive
from mediator.plan.scalars import Column, Op, Scalar
from mediator.terms.types import BINARY, DOUBLE, INT, TERM, TEXT, Type

_ORDERED = "bool date time timestamp instant"
_COMPARISONS = ("=", "<", "<=")
_LARGEST_REPEATED = 8
"""Nodes in an op whose operands may be written several times."""
_NATIVE_SUMMAND = 2**32
"""SQLite's sum of 2**31 smaller integers can't overflow."""
_EVALUATED = {
    *("text", "tag", "resolve", "unwrap", "in_zone", "matches", "sort_key"),
    *("single", "shortest_single", "shortest_decimal"),
}
_TIME_PARTS = {"YEAR": "1, 4", "MONTH": "6, 2", "DAY": "9, 2", "HOURS": "12, 2", "MINUTES": "15, 2"}


def _call(op: Op, scope: Scope) -> str:
    signature = " ".join([op.name, op.type.name, *(argument.type.name for argument in op.args)])
    return f"evaluate({', '.join(map(scope.write, (Const(signature, TEXT), *op.args)))})"


def _usually(condition: str, form: str) -> Form:
    """The form where the condition holds, and the evaluator for other rows."""

    def write(op: Op, scope: Scope) -> str:
        if op.size > _LARGEST_REPEATED:
            return _call(op, scope)
        usual = f"CASE WHEN {condition} THEN {form}".format(*map(scope.write, op.args))
        return f"{usual} ELSE {_call(op, scope)} END"

    return write


def _is_number(x: Scalar) -> bool:
    """Whether a number is never held as NaN's text or as a blob of digits."""
    if x.type == INT or (x.type.name == "decimal" and x.type.digits <= REAL_DIGITS):
        return True
    if isinstance(x, Const | Param):
        return isinstance(x, Const) and (x.value is None or isinstance(hold(x.value, x.type), int | float))
    if isinstance(x, Column):
        return x.field is not None
    if x.name == "case":
        return all(map(_is_number, (*x.args[1::2], x.args[-1])))
    return x.name in ("cast", "coalesce") and all(map(_is_number, x.args))


def _on_numbers(form: str) -> Form:
    def write(op: Op, scope: Scope) -> str:
        # Texts and blobs sort after all numbers.
        tests = [f"{{{place}}} < ''" for place, x in enumerate(op.args) if not _is_number(x)]
        return apply(_usually(" AND ".join(tests), form) if tests else form, op, scope)

    return write


def _arithmetic(form: str) -> Form:
    """On small decimals, the error of floating point is far below the last place, so rounding removes it."""

    def write(op: Op, scope: Scope) -> str:
        if op.type.name != "decimal" or op.type.scale >= REAL_DIGITS - 1:
            return _call(op, scope)
        limit, unit = f"1e{REAL_DIGITS - 1 - op.type.scale}", f"1e{op.type.scale}"
        sizes = [*(f"{{{place}}}" for place in range(len(op.args))), *[form] * (op.name == "*")]
        small = " AND ".join(f"{size} BETWEEN -{limit} AND {limit}" for size in sizes)
        return apply(
            _usually(small, f"round({form} * {unit}) / {unit}" if op.type.scale else form), op, scope
        )

    return write


def _double(operator: str) -> Form:
    """SQLite has NULL for NaN and for a division by zero."""
    return _usually(
        f"{{0}} < '' AND {{1}} < '' AND {{0}} {operator} {{1}} IS NOT NULL", f"{{0}} {operator} {{1}}"
    )


def _cast(op: Op, scope: Scope) -> str:
    return apply(_on_numbers("({0} + 0.0)") if op.type == DOUBLE else "{0}", op, scope)


def _bound(op: Op, scope: Scope) -> str:
    column = scope.column(op.args[0])
    return f"({column.stored if column else scope.write(op.args[0])} IS NOT NULL)"


def _starts_with(op: Op, scope: Scope) -> str:
    """An index serves the range. No byte of UTF-8 is as great as F8."""
    ranged = scope.column(op.args[0]) and s.is_fixed(op.args[1])
    return apply("({0} >= {1} AND {0} < {1} || x'F8')" if ranged else "(instr({0}, {1}) = 1)", op, scope)


def _substring(op: Op, scope: Scope) -> str:
    form = "substr({0}, {1}, {2})" if len(op.args) == 3 else "substr({0}, {1})"
    return apply(_usually(_NO_NUL, form), op, scope)


_NO_NUL = "instr({0}, char(0)) = 0"
_ASCII = "length({0}) IS length(CAST({0} AS BLOB))"
_IN_UTF8: dict[tuple[str, str], Form] = {
    **{(x, "text"): f"({{0}} {x} {{1}})" for x in ("<", "<=")},
    ("STRSTARTS", "text"): _starts_with,
}


class Sqlite(Dialect):
    forms: Mapping[tuple[str, str], Form] = {
        **STANDARD,
        ("same", "*"): sqlite_search.same,
        ("one_of", "*"): sqlite_search.one_of,
        ("bound", "*"): _bound,
        **each("text", "int date time", "({0} || '')"),
        ("text", "bool"): "CASE {0} WHEN 1 THEN 'true' WHEN 0 THEN 'false' END",
        ("text", "timestamp"): "replace({0}, ' ', 'T')",
        ("text", "instant"): "(replace({0}, ' ', 'T') || 'Z')",
        ("text", "term"): _usually(_NO_NUL, "substr({0}, instr({0}, ' ') + 1)"),
        ("kind", "term"): "substr({0}, 1, instr({0}, ' ') - 1)",
        ("encode", "text"): _usually(f"{{0}} NOT GLOB '*[^A-Za-z0-9._~-]*' AND {_NO_NUL}", "{0}"),
        ("day_of", "timestamp"): "substr({0}, 1, 10)",
        ("midnight", "date"): "({0} || ' 00:00:00')",
        ("cast", "exact"): _cast,
        **{k: v for x in _COMPARISONS for k, v in each(x, _ORDERED, f"({{0}} {x} {{1}})").items()},
        **{(x, "exact"): _on_numbers(f"({{0}} {x} {{1}})") for x in _COMPARISONS},
        # NaN sorts last, so only as the second operand can it make one of these true.
        **{(x, "double"): f"({{0}} {x} {{1}} AND ({{1}} < '' OR {{0}} IS NULL))" for x in _COMPARISONS},
        **{(x, "exact"): _arithmetic(f"({{0}} {x} {{1}})") for x in "+-*"},
        ("PLUS", "exact"): "{0}",
        ("NEGATE", "exact"): _arithmetic("(0 - {0})"),
        ("ABS", "exact"): _arithmetic("abs({0})"),
        **{(x, "double"): _double(x) for x in "+-*/"},
        ("NEGATE", "double"): _on_numbers("({0} * -1.0)"),
        **{
            (part, type): f"(substr({{0}}, {_TIME_PARTS[part]}) + 0)"
            for part in _TIME_PARTS
            for type in ("timestamp", "instant", *["date"] * (part in ("YEAR", "MONTH", "DAY")))
        },
        ("STRLEN", "text"): _usually(_NO_NUL, "length({0})"),
        ("SUBSTR", "text"): _substring,
        ("CONTAINS", "text"): "(instr({0}, {1}) > 0)",
        ("STRSTARTS", "text"): "(instr({0}, {1}) = 1)",
        ("STRENDS", "text"): _usually(
            _NO_NUL.format("{0} || {1}"), "substr({0}, length({0}) - length({1}) + 1) = {1}"
        ),
        ("LCASE", "text"): _usually(_ASCII, "lower({0})"),
        ("UCASE", "text"): _usually(_ASCII, "upper({0})"),
    }
    aggregates: ClassVar = {
        ("COUNT", "*"): "COUNT({0})",
        ("SAMPLE", "*"): "MIN({0})",
        (
            "SUM",
            "double",
        ): "CASE WHEN MAX({0}) > '' THEN 'NaN' WHEN COUNT({0}) THEN ifnull(SUM({0}), 'NaN') END",
        **{
            (x, type): f"{x}({{0}})"
            for x in ("MIN", "MAX")
            for type in f"{_ORDERED} int double binary".split()
        },
    }
    sort_keys: ClassVar = dict.fromkeys(f"{_ORDERED} int double binary".split(), "{0}")
    unlimited = " LIMIT -1"
    fence = " LIMIT -1 OFFSET 0"

    def __init__(self, is_utf8: bool = True) -> None:
        """In a file of UTF-16, texts don't sort by code point."""
        self._is_utf8 = is_utf8
        self.forms = {**self.forms, **(_IN_UTF8 if is_utf8 else {})}

    def read(self, field: Field, stored: str) -> str:
        reading, declared, _ = Storage.parse(field.native)
        if reading in ("plain", "bare"):
            # A function's result has neither the column's collation nor its affinity.
            return stored if reading == "plain" else f"ifnull({stored}, NULL)"
        call = f"read_stored({stored}, '{declared}', '{field.type.name}')"
        if declared != "any":
            return call
        usual = (
            f"WHEN '{storage}' THEN '{f'{type.datatype} ' * (field.type == TERM)}' || {stored}"
            for storage, type in (("text", TEXT), ("integer", INT))
        )
        return f"CASE typeof({stored}) {' '.join(usual)} ELSE {call} END"

    def literal(self, constant: Const) -> str | None:
        return "NULL" if constant.value is None else super().literal(constant)

    def parameter(self, value: Fixed, scope: Scope) -> str:
        return scope.bind(
            value if value.type in (INT, TEXT, TERM) else derive(hold, value.type, value, value.type)
        )

    def placeholder(self, number: int) -> str:
        return f"?{number}"

    def order(self, key: str, descending: bool, nullable: bool) -> str:
        return key + " DESC" * descending

    def recursive(self, sql: str, type: Type) -> str:
        return sql

    def fallback(self, op: Op, scope: Scope) -> str:
        is_sparql = not op.name.islower() or ":" in op.name
        if op.name in s.VOLATILE or op.name == "IN" or not (is_sparql or op.name in _EVALUATED):
            raise UnsupportedError
        return _call(op, scope)

    def _is_ordered(self, value: Scalar) -> bool:
        return self._is_utf8 if value.type == TEXT else value.type.is_exact_number and _is_number(value)

    def fallback_sort_key(self, value: Scalar, scope: Scope) -> str:
        return scope.write(value if self._is_ordered(value) else Op("sort_key", (value,), BINARY))

    def fallback_aggregate(self, aggregate: Aggregate, scope: Scope) -> str:
        assert aggregate.argument
        function, type, value = aggregate.function, aggregate.argument.type, scope.write(aggregate.argument)
        if function in ("MIN", "MAX") and self._is_ordered(aggregate.argument):
            return f"{function}({value})"
        if function == "SUM" and type.is_exact_number:
            return _sum("DISTINCT " * aggregate.distinct, value, type)
        if function == "GROUP_CONCAT" and type == TEXT:
            separator = scope.write(Const(aggregate.separator, TEXT))
            if aggregate.distinct:  # SQLite allows DISTINCT with one argument only
                return f"join_distinct({value}, {separator})"
            return f"CASE WHEN COUNT({value}) THEN ifnull(group_concat({value}, {separator}), '') END"
        raise UnsupportedError


def _sum(distinct: str, value: str, type: Type) -> str:
    """SQLite adds the small numbers, as integers in units of their last place, and Python adds the rest."""
    if type.name == "numeric":
        return f"exact_sum({distinct}{value})"
    limit = _NATIVE_SUMMAND / 10**type.scale
    small = f"{value} BETWEEN -{limit} AND {limit}"
    units = value if type == INT else f"CAST(round({value} * 1e{type.scale}) AS INTEGER)"
    rest = f"exact_sum({distinct}{value}) FILTER (WHERE NOT {small})"
    return f"add_units({rest}, SUM({distinct}{units}) FILTER (WHERE {small}), {type.scale})"
