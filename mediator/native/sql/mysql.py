"""MySQL 8.0.17 and MariaDB 10.6, and later.

Every text is utf8mb4 in a collation that compares code points and does not pad. Nothing here depends on
sql_mode or on the session's time zone, which keep their meaning for the mappings' own SQL.
"""

from collections.abc import Iterator, Mapping
from copy import copy
from typing import ClassVar

from mediator.native.query import UnsupportedError
from mediator.native.sql import mysql_numbers, mysql_search
from mediator.native.sql.dialect import STANDARD, Dialect, Form, each, joined
from mediator.native.sql.forms import apply
from mediator.native.sql.mysql_values import MOST_SCALE, Storage, can_hold, converted, literal
from mediator.native.sql.scalars import Scope
from mediator.plan import conversions, regexes
from mediator.plan.catalogue import Field
from mediator.plan.nodes import Aggregate
from mediator.plan.parameters import Const, Fixed, derive, observe
from mediator.plan.scalars import Op, Scalar
from mediator.terms.types import DOUBLE, NUMERIC, TERM, TEXT, Type

_TEMPORAL = "date time timestamp instant"
_ORDERED = f"bool exact double text {_TEMPORAL}"
_ALL_ROWS = f" LIMIT {2**64 - 1}"
_TRIMMED = "TRIM(TRAILING '.' FROM TRIM(TRAILING '0' FROM {0}))"
_MOMENT = _TRIMMED.format("DATE_FORMAT({0}, '%Y-%m-%dT%H:%i:%s.%f')")
_DIGITS = "CAST({0} AS CHAR)"
_TEXTS = {
    "int": "{0}",
    "exact": f"IF(LOCATE('.', {_DIGITS}), {_TRIMMED.format(_DIGITS)}, {_DIGITS})",
    "bool": "CASE {0} WHEN 1 THEN 'true' WHEN 0 THEN 'false' END",
    "date": "DATE_FORMAT({0}, '%Y-%m-%d')",
    "time": _TRIMMED.format("TIME_FORMAT({0}, '%H:%i:%s.%f')"),
    "timestamp": _MOMENT,
    "instant": f"CONCAT({_MOMENT}, 'Z')",
    "binary": "HEX({0})",
}
_SHOWN = "(CAST({0} AS CHAR) + 0e0)"
_LONGER = [f"ROUND({{0}} + 0e0, {places} - FLOOR(LOG10(ABS({{0}}))))" for places in (6, 7, 8)]
# The server shows six digits of a FLOAT, which may need up to nine.
_FLOAT = (
    f"CASE WHEN CAST({_SHOWN} AS FLOAT) = {{0}} THEN {_SHOWN} "
    f"WHEN ABS({{0}}) NOT BETWEEN 1e-13 AND 1e22 THEN {{0}} + 0e0 "
    + "".join(f"WHEN CAST({x} AS FLOAT) = {{0}} THEN {x} " for x in _LONGER)
    + "ELSE {0} + 0e0 END"
)
_READINGS = {
    "float": _FLOAT,
    "rounded": _SHOWN,
    **dict.fromkeys(("counted", "bit"), "({0} + 0)"),
    "padded": "CONCAT({0})",
    "zoned": "(TIMESTAMP'1970-01-01 00:00:00.000000' + INTERVAL UNIX_TIMESTAMP({0}) * 1000000 MICROSECOND)",
}
_KEY = "SUBSTRING({0}, CHAR_LENGTH({1}) + 1, CHAR_LENGTH({0}) - CHAR_LENGTH({1}) - CHAR_LENGTH({2}))"
_NUMBER = f"CAST({_KEY} AS SIGNED)"
_UNWRAP = (
    f"CASE WHEN {_KEY} REGEXP '^0*[0-9]{{{{1,18}}}}$' THEN CASE WHEN {{0}} = "
    f"CONCAT({{1}}, LPAD({_NUMBER}, GREATEST({{3}}, LENGTH({_NUMBER})), '0'), {{2}}) THEN {_NUMBER} END END"
)
_MOST_REGEX_STEPS = 100_000


def _longest_searched(pattern: str) -> int:
    """On a longer text, the search might reach the server's limit on backtracking."""
    repeats = sum(map(pattern.count, "?*+{"))
    return int((_MOST_REGEX_STEPS / len(pattern) / 2 ** pattern.count("|")) ** (1 / (repeats + 1)))


def _matches(op: Op, scope: Scope) -> str:
    pattern = derive(str.replace, TEXT, op.args[1], regexes.END, r"\z")
    return f"({scope.write(op.args[0])} REGEXP {scope.write(pattern)})"


def _is_long(op: Op, scope: Scope) -> str:
    return (
        f"CHAR_LENGTH({scope.write(op.args[0])}) > {scope.bind(derive(_longest_searched, TEXT, op.args[1]))}"
    )


_NOT_ASCII, _HUGE = "LENGTH({0}) <> CHAR_LENGTH({0})", "ABS({0}) > 1e150 OR ABS({1}) > 1e150"
_USUALLY: dict[tuple[str, str], tuple[Form, Form]] = {
    ("LCASE", "text"): ("LOWER({0})", _NOT_ASCII),
    ("UCASE", "text"): ("UPPER({0})", _NOT_ASCII),
    ("matches", "text"): (_matches, _is_long),
    **{(x, "double"): (f"({{0}} {x} {{1}})", _HUGE) for x in "+-*"},
    ("/", "double"): ("({0} / {1})", f"{_HUGE} OR ABS({{1}}) < 1e-150"),
}
"""Forms that are exact for most rows, each with the test for the others."""


def _inside_out(scalar: Scalar) -> Iterator[Op]:
    if isinstance(scalar, Op):
        for argument in scalar.args:
            yield from _inside_out(argument)
        yield scalar


def _with_forms(scope: Scope, forms: Mapping[tuple[str, str], Form]) -> Scope:
    wider = copy(scope)
    wider.dialect = copy(scope.dialect)
    wider.dialect.forms = {**scope.dialect.forms, **forms}
    return wider


def _choice(name: str) -> Form:
    def write(op: Op, scope: Scope) -> str:
        if op.type == NUMERIC:
            mysql_numbers.size(op).checked()
        return apply(STANDARD[name, "*"], op, scope)

    return write


class MySql(Dialect):
    types: ClassVar = {
        **dict.fromkeys(("bool", "int"), "SIGNED"),
        **dict.fromkeys(("decimal", "numeric"), "DECIMAL(1, 0)"),
        "double": "DOUBLE",
        "date": "DATE",
        "time": "TIME(6)",
        **dict.fromkeys(("timestamp", "instant"), "DATETIME(6)"),
        "binary": "BINARY",
    }
    forms: Mapping[tuple[str, str], Form] = {
        **STANDARD,
        **mysql_numbers.FORMS,
        **{(name, "*"): _choice(name) for name in ("case", "coalesce")},
        ("same", "*"): mysql_search.same,
        ("one_of", "*"): mysql_search.one_of,
        ("concat", "text"): joined(", ", "CONCAT("),
        ("pack", "text"): "CONCAT({0}, ' ', {1})",
        ("text", "term"): "SUBSTRING({0}, LOCATE(' ', {0}) + 1)",
        ("kind", "term"): "SUBSTRING_INDEX({0}, ' ', 1)",
        ("tag", "text"): "REPLACE(LOWER({0}), ' ', '_')",
        ("resolve", "text"): f"IF({{0}} REGEXP '{conversions.SCHEME}', {{0}}, CONCAT({{1}}, {{0}}))",
        ("unwrap", "text"): _UNWRAP,
        ("day_of", "timestamp"): "CAST({0} AS DATE)",
        ("midnight", "date"): "CAST({0} AS DATETIME)",
        **{k: v for x in ("=", "<", "<=") for k, v in each(x, _ORDERED, f"({{0}} {x} {{1}})").items()},
        **{(x, "instant"): mysql_search.instants(x) for x in ("<", "<=")},
        **each("=", _TEMPORAL, mysql_search.same),
        **{(x, y): f"{x}({{0}})" for x in ("YEAR", "MONTH", "DAY") for y in ("date", "timestamp", "instant")},
        **each("HOURS", "timestamp instant", "HOUR({0})"),
        **each("MINUTES", "timestamp instant", "MINUTE({0})"),
        ("STRLEN", "text"): "CHAR_LENGTH({0})",
        ("SUBSTR", "text"): joined(", ", "SUBSTRING("),
        ("CONTAINS", "text"): "(LOCATE(CAST({1} AS BINARY), CAST({0} AS BINARY)) > 0)",
        ("STRSTARTS", "text"): mysql_search.starts_with,
        ("STRENDS", "text"): "(RIGHT({0}, CHAR_LENGTH({1})) = {1})",
    }
    aggregates: ClassVar = {
        ("COUNT", "*"): "COUNT({0})",
        ("SAMPLE", "term"): "MIN({0})",
        **{(x, y): f"{x}({{0}})" for x in ("MIN", "MAX") for y in f"bool exact binary {_TEMPORAL}".split()},
    }
    sort_keys: ClassVar = dict.fromkeys(f"bool int decimal numeric double text {_TEMPORAL}".split(), "{0}")
    unlimited = fence = _ALL_ROWS

    def __init__(self, is_mariadb: bool = False) -> None:
        self.collation = "utf8mb4_nopad_bin" if is_mariadb else "utf8mb4_0900_bin"
        self.forms = {**self.forms, **{("text", type): self._text(sql) for type, sql in _TEXTS.items()}}

    def _text(self, sql: str) -> str:
        return f"({converted(sql, self.collation)})"

    def quote(self, name: str) -> str:
        return "`" + name.replace("`", "``") + "`"

    def read(self, field: Field, stored: str) -> str:
        kind, detail = Storage.parse(field.native)
        if kind in ("text", "other text", "geometry"):
            return self._text(f"ST_AsText({stored})" if kind == "geometry" else stored)
        if kind == "fixed":  # a quotient has more digits inside the server than it shows
            return f"CAST({stored} AS DECIMAL({detail}))"
        return _READINGS.get(kind, "{0}").format(stored)

    def literal(self, constant: Const) -> str | None:
        if constant.type not in (TEXT, TERM):
            return super().literal(constant)
        if constant.value is None:
            return self._text("NULL")
        return f"(_utf8mb4{sql} COLLATE {self.collation})" if (sql := super().literal(constant)) else None

    def parameter(self, value: Fixed, scope: Scope) -> str:
        type = value.type
        if (type in (DOUBLE, NUMERIC) or type.scale > MOST_SCALE) and not observe(can_hold, value, type):
            raise UnsupportedError
        sql = scope.bind(derive(literal, TEXT, value, type))
        return f"({sql} COLLATE {self.collation})" if type in (TEXT, TERM) else sql

    def count(self, value: Fixed, scope: Scope) -> str:
        return scope.bind(derive(literal, TEXT, value, value.type))

    def placeholder(self, number: int) -> str:
        return "?"

    def order(self, key: str, descending: bool, nullable: bool) -> str:
        return key + " DESC" * descending

    def recursive(self, sql: str, type: Type) -> str:
        """The first arm alone decides how wide a column is, and wider values would be cut."""
        if type.name == "decimal":
            return f"CAST({sql} AS DECIMAL({type.digits}, {type.scale}))"
        if type.name in ("numeric", "binary"):
            raise UnsupportedError
        if type.name == "int":
            return f"CAST({sql} AS DECIMAL(19, 0))"
        return super().recursive(sql, type)

    def fallback_aggregate(self, aggregate: Aggregate, scope: Scope) -> str:
        function, argument, distinct = (
            aggregate.function,
            aggregate.argument,
            "DISTINCT " * aggregate.distinct,
        )
        assert argument
        if function in ("MIN", "MAX") and argument.type == TEXT:
            # By bytes, since MySQL garbles the least of texts that it has converted from UTF-16.
            return self._text(f"{function}(CAST({scope.write(argument)} AS BINARY))")
        if function == "SUM" and argument.type.is_exact_number:
            mysql_numbers.check_sum(argument)
            return f"SUM({distinct}{scope.write(argument)})"
        if function in ("SUM", "MIN", "MAX") and argument.type == DOUBLE:
            # An overflow is an error (SUM's once it is added to), and then the work is done locally.
            scope = _with_forms(scope, {(x, "double"): _USUALLY[x, "double"][0] for x in "+-*"})
            return f"({function}({distinct}{scope.write(argument)}) + 0e0)"
        if function == "GROUP_CONCAT" and argument.type == TEXT and not distinct:
            return f"GROUP_CONCAT({scope.write(argument)} SEPARATOR X'{aggregate.separator.encode().hex()}')"
        raise UnsupportedError

    def loosely(self, condition: Scalar, scope: Scope) -> str:
        """Keeps the rows for which a usual form is not exact."""
        scope = _with_forms(scope, {key: form for key, (form, _) in _USUALLY.items()})
        usual = (
            (op, _USUALLY.get((op.name, op.args[0].type.name))) for op in _inside_out(condition) if op.args
        )
        unusual = "".join(f"WHEN {apply(forms[1], op, scope)} THEN TRUE " for op, forms in usual if forms)
        written = scope.write(condition)
        return f"CASE {unusual}ELSE {written} END" if unusual else written
