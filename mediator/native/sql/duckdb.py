"""DuckDB, for the local engine and for the sources that it reads.

Whatever has no exact form goes to the functions of `sources.duckdb.functions`, so everything is supported.
A NUMERIC is its canonical text.
"""

from collections.abc import Mapping
from typing import ClassVar

import orjson

from mediator.native.sql.dialect import STANDARD, Dialect, Form, as_text, each, unwrap_form
from mediator.native.sql.duckdb_terms import few_terms, quick_form
from mediator.native.sql.scalars import Scope
from mediator.plan import conversions, regexes
from mediator.plan import scalars as s
from mediator.plan.equality import lexical_forms
from mediator.plan.nodes import Aggregate
from mediator.plan.parameters import Const, Fixed, Param, derive
from mediator.plan.scalars import Op, Scalar
from mediator.plan.skeletons import widest
from mediator.sparql import functions
from mediator.terms import vocabulary as xsd
from mediator.terms.term import Term, unpack
from mediator.terms.types import BINARY, BOOL, NUMERIC, TERM, TEXT, Type

_TEXT_OF_TERM = "regexp_replace({0}, '^[^ ]* ', '')"
_ORDERED = "bool text date time timestamp instant"


def number_key(term: Term) -> str:
    """Equal for numbers that are equal once a constant has been promoted to this term's datatype."""
    return (term.kind if term.kind in (xsd.FLOAT, xsd.DOUBLE) else "") + functions.sort_key(term).hex()


def _number_keys(numbers: tuple[str, ...]) -> tuple[str, ...]:
    terms = [unpack(number) for number in numbers]
    promoted = (functions.apply(datatype, [term]) for term in terms for datatype in (xsd.FLOAT, xsd.DOUBLE))
    return tuple(number_key(term) for term in (*terms, *promoted) if term)


def _term(scalar: Scalar, scope: Scope) -> str:
    return scope.write(s.as_term(scalar))


def _from_term(sql: str, type: Type, scope: Scope) -> str:
    if type == TERM:
        return sql
    text = _TEXT_OF_TERM.format(sql)
    return f"unhex({text})" if type == BINARY else f"TRY_CAST({text} AS {scope.dialect.type_name(type)})"


def _call(op: Op, scope: Scope) -> str:
    arguments = ", ".join(_term(argument, scope) for argument in op.args)
    function = "sparql_fresh" if op.name in s.VOLATILE and not op.args else "sparql"
    sql = f"{function}({scope.write(Const(op.name, TEXT))}, [{arguments}]::VARCHAR[])"
    return _from_term(sql, op.type, scope)


def _term_text(op: Op, scope: Scope) -> str:
    quicker = "substr({0}, strpos({0}, ' ') + 1)"
    return (_TEXT_OF_TERM if isinstance(op.args[0], Op) else quicker).format(scope.write(op.args[0]))


def _exact(operator: str) -> Form:
    """Operands are widened first, since DuckDB would abort the query on overflow."""

    def write(op: Op, scope: Scope) -> str:
        common = widest(argument.type for argument in op.args) if op.type == BOOL else op.type
        if NUMERIC in (common, *(argument.type for argument in op.args)):
            return _call(op, scope)
        types = [Type("decimal", scale=x.type.scale) if operator == "*" else common for x in op.args]
        casts = (
            f"CAST({scope.write(x)} AS {scope.dialect.type_name(y)})"
            for x, y in zip(op.args, types, strict=True)
        )
        return operator.format(*casts) if "{" in operator else f"({f' {operator} '.join(casts)})"

    return write


def _cast(op: Op, scope: Scope) -> str:
    (number,) = op.args
    if op.type == NUMERIC:
        return scope.write(s.text(number))
    # By way of its text, a decimal is rounded once.
    source = scope.write(number if op.type.is_exact_number or number.type.name == "int" else s.text(number))
    return f"CAST({source} AS {scope.dialect.type_name(op.type)})"


def _decimal_text(op: Op, scope: Scope) -> str:
    (number,) = op.args
    text = f"CAST(CAST({scope.write(number)} AS {scope.dialect.type_name(number.type)}) AS VARCHAR)"
    return f"rtrim(rtrim({text}, '0'), '.')" if number.type.scale else text


def _one_of(op: Op, scope: Scope) -> str:
    value, array = op.args
    assert isinstance(array, Const | Param)
    if value.type not in (TEXT, TERM):
        array = derive(lexical_forms, TEXT, array, value.type)
    element = "unhex(v)" if value.type == BINARY else f"CAST(v AS {scope.dialect.type_name(value.type)})"
    elements = f"unnest(from_json({scope.bind(derive(_json, TEXT, array))}, '[\"VARCHAR\"]')) AS keys(v)"
    return f"({scope.write(value)} IN (SELECT {element} FROM {elements}))"


def _json(texts: tuple[str, ...]) -> str:
    """One text binds a hundred times faster than a list does."""
    return orjson.dumps(texts).decode()


def _among_numbers(op: Op, scope: Scope) -> str:
    value, numbers = op.args
    found = Op("one_of", (Op("number_key", (value,), TEXT), derive(_number_keys, TEXT, numbers)), BOOL)
    comparable = s.bound(Op("=", (value, Const(Term(xsd.INTEGER, "0").pack(), TERM)), BOOL))
    return scope.write(s.only_if(comparable, found))


def _matches(op: Op, scope: Scope) -> str:
    pattern = derive(str.replace, TEXT, op.args[1], regexes.END, r"\z")
    return f"regexp_matches({scope.write(op.args[0])}, {scope.write(pattern)})"


def _ascii_or_call(function: str) -> Form:
    def write(op: Op, scope: Scope) -> str:
        if not s.is_simple(op.args[0]):
            return _call(op, scope)
        text = scope.write(op.args[0])
        return (
            f"CASE WHEN strlen({text}) = length({text}) THEN {function}({text}) ELSE {_call(op, scope)} END"
        )

    return write


class DuckDb(Dialect):
    types: ClassVar = {
        "bool": "BOOLEAN",
        "int": "BIGINT",
        "decimal": "DECIMAL(38, {0.scale})",
        "numeric": "VARCHAR",
        "double": "DOUBLE",
        "text": "VARCHAR",
        "date": "DATE",
        "time": "TIME",
        "timestamp": "TIMESTAMP",
        "instant": "TIMESTAMPTZ",
        "binary": "BLOB",
        "term": "VARCHAR",
    }
    forms: Mapping[tuple[str, str], Form] = {
        **STANDARD,
        ("one_of", "*"): _one_of,
        ("IN", "*"): _among_numbers,
        **each("text", "int bool numeric", "CAST({0} AS VARCHAR)"),
        **{("text", x): f"lexical_{x}({{0}})" for x in ("double", "date", "time", "timestamp", "instant")},
        ("text", "decimal"): _decimal_text,
        ("text", "binary"): "hex({0})",
        ("text", "term"): _term_text,
        ("kind", "term"): "split_part({0}, ' ', 1)",
        ("encode", "text"): "iri_safe({0})",
        ("tag", "text"): "replace(lower({0}), ' ', '_')",
        (
            "resolve",
            "text",
        ): f"CASE WHEN regexp_matches({{0}}, '{conversions.SCHEME}') THEN {{0}} ELSE {{1}} || {{0}} END",
        ("unwrap", "text"): unwrap_form("regexp_matches({0}, {1})"),
        ("day_of", "timestamp"): "CAST({0} AS DATE)",
        ("midnight", "date"): "CAST({0} AS TIMESTAMP)",
        ("cast", "exact"): _cast,
        ("single", "double"): "CAST(COALESCE(TRY_CAST({0} AS FLOAT), {0} * 'inf'::DOUBLE) AS DOUBLE)",
        ("shortest_single", "double"): "CAST(CAST(CAST({0} AS FLOAT) AS VARCHAR) AS DOUBLE)",
        ("matches", "text"): _matches,
        **{(x, "exact"): _exact(x) for x in ("=", "<", "<=", "+", "-", "*")},
        ("NEGATE", "exact"): _exact("(-{0})"),
        ("ABS", "exact"): _exact("abs({0})"),
        **{
            key: form
            for x in ("=", "<", "<=")
            for key, form in each(x, _ORDERED, f"({{0}} {x} {{1}})").items()
        },
        **{(x, "double"): f"({{0}} {x} {{1}} AND NOT isnan({{1}}))" for x in ("=", "<", "<=")},
        **{(x, "double"): f"({{0}} {x} {{1}})" for x in "+-*/"},
        ("NEGATE", "double"): "(-{0})",
        **{(x, "double"): f"{x}({{0}})" for x in ("ABS", "CEIL", "FLOOR")},
        **{
            (x, type): f"{x}({{0}})"
            for x in ("YEAR", "MONTH", "DAY")
            for type in ("date", "timestamp", "instant")
        },
        **each("HOURS", "timestamp instant", "hour({0})"),
        **each("MINUTES", "timestamp instant", "minute({0})"),
        ("STRLEN", "text"): "length({0})",
        ("SUBSTR", "text"): lambda op, scope: f"substr({', '.join(map(scope.write, op.args))})",
        ("CONTAINS", "text"): "contains({0}, {1})",
        ("STRSTARTS", "text"): "starts_with({0}, {1})",
        ("STRENDS", "text"): "ends_with({0}, {1})",
        ("LCASE", "text"): _ascii_or_call("lower"),
        ("UCASE", "text"): _ascii_or_call("upper"),
    }
    aggregates: ClassVar = {
        ("COUNT", "*"): "COUNT({0})",
        ("SAMPLE", "*"): "any_value({0})",
        ("GROUP_CONCAT", "text"): "string_agg({0}, {1})",
        ("SUM", "int"): "CAST(SUM({0}) AS DECIMAL(38, 0))",
        ("SUM", "double"): "SUM({0})",
        **{
            (x, type): f"{x}({{0}})"
            for x in ("MIN", "MAX")
            for type in f"{_ORDERED} int decimal double binary".split()
        },
    }
    sort_keys: ClassVar = dict.fromkeys(f"{_ORDERED} int decimal double binary".split(), "{0}")

    fence = " OFFSET 0"

    def parameter(self, value: Fixed, scope: Scope) -> str:
        if value.type.name in ("decimal", "numeric", "double", "date", "time", "timestamp", "instant"):
            # The driver would round a wide decimal, and read NaN as NULL and 9999-12-31 as infinity.
            return f"CAST({scope.bind(as_text(value))} AS {self.type_name(value.type)})"
        return super().parameter(value, scope)

    def output(self, sql: str, type: Type) -> str:
        return f"CAST({sql} AS {self.type_name(type)})"

    def fallback(self, op: Op, scope: Scope) -> str:
        quick = all(map(s.is_simple, op.args)) and quick_form(op, scope)
        return f"COALESCE({quick}, {_call(op, scope)})" if quick else _call(op, scope)

    def fallback_aggregate(self, aggregate: Aggregate, scope: Scope) -> str:
        assert aggregate.argument
        function, every = aggregate.function, _term(aggregate.argument, scope)
        if function == "SUM" and aggregate.type.name == "decimal":
            return f"SUM({'DISTINCT ' * aggregate.distinct}{scope.write(aggregate.argument)})"
        few = few_terms(aggregate, scope)
        terms = few or f"list({'DISTINCT ' * aggregate.distinct}{every})"
        separator = scope.write(Const(aggregate.separator, TEXT))
        if few and function == "AVG":
            total = f"sparql_aggregate('SUM', {terms}, '')"
            return f"sparql('/', [{total}, '{xsd.INTEGER} ' || COUNT({every})])"
        return _from_term(f"sparql_aggregate('{function}', {terms}, {separator})", aggregate.type, scope)

    def fallback_sort_key(self, value: Scalar, scope: Scope) -> str:
        return _call(Op("sort_key", (value,), BINARY), scope)
