"""DuckDB over what users have stored: more types than the local engine has, collations and lists.

`Field.native` is a key of `_READS`, or empty for a value that is used as it is.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from mediator.native.sql.dialect import Form, SqlTable, each
from mediator.native.sql.duckdb import DuckDb
from mediator.native.sql.scalars import Scope
from mediator.native.sql.translator import SqlQuery, SqlTranslator
from mediator.plan.catalogue import Field, Table
from mediator.plan.nodes import Extend, Node, Scan
from mediator.plan.scalars import Column, Op
from mediator.terms import vocabulary as xsd
from mediator.terms.types import DATE, INSTANT, TERM, TIMESTAMP

_TEXT = "CAST({0} AS VARCHAR)"
_INTEGERS = ("ubigint", "hugeint", "uhugeint", "bignum")
_READS = {
    **dict.fromkeys(("uuid", "other", *_INTEGERS), _TEXT),
    "collated": '({0} COLLATE "binary")',
    "float": f"CAST({_TEXT} AS DOUBLE)",  # it keeps the digits that it shows
    "interval": "interval_text({0})",
    "timestamp": "CAST({0} AS TIMESTAMP)",
    "instant": "CAST({0} AS TIMESTAMPTZ)",
    "moment": f"moment_text({_TEXT})",
    "clock": f"clock_text({_TEXT})",
    "json": "json_text(CAST({0} AS JSON))",
}
OWN_DATATYPES = {
    **dict.fromkeys(_INTEGERS, f"'{xsd.INTEGER}'"),
    "moment": f"'{xsd.DATE_TIME}'",
    "clock": f"'{xsd.TIME}'",
    "json": "json_datatype(CAST({0} AS JSON))",
}
"""For values that no raw type can hold. They are read as terms."""
MAY_BE_INFINITE = (DATE, TIMESTAMP, INSTANT)

MACROS = rf"""
CREATE MACRO clock_text(t) AS CASE WHEN NOT regexp_matches(t, '[+-](1[5-9]|14:[^0]|14:0[^0]|\d\d:\d\d:)')
    THEN regexp_replace(regexp_replace(t, '\+00$', 'Z'), '([+-]\d\d)$', '\1:00') END;
CREATE MACRO moment_text(t) AS CASE WHEN NOT ends_with(t, 'infinity')
    THEN regexp_replace(replace(t, ' ', 'T'), '\+00$', 'Z') END;
CREATE MACRO counted(n, unit) AS CASE WHEN n = 0 THEN '' ELSE n || unit END;
CREATE MACRO duration_text(i) AS rtrim(
    'P' || counted(year(i), 'Y') || counted(month(i), 'M') || counted(day(i), 'D')
    || 'T' || counted(hour(i), 'H') || counted(minute(i), 'M') || CASE WHEN microsecond(i) = 0 THEN ''
    ELSE rtrim(rtrim(CAST(microsecond(i) * 0.000001 AS VARCHAR), '0'), '.') || 'S' END, 'T');
CREATE MACRO interval_text(i) AS CASE WHEN duration_text(i) = 'P' THEN 'PT0S'
    WHEN contains(duration_text(-i), '-') THEN duration_text(i) ELSE '-' || duration_text(-i) END;
CREATE MACRO json_is_double(j) AS json_type(j) = 'DOUBLE' AND NOT regexp_full_match(j ->> '$', '-?\d+');
CREATE MACRO json_text(j) AS
    CASE WHEN json_is_double(j) THEN lexical_double(TRY_CAST(j ->> '$' AS DOUBLE)) ELSE j ->> '$' END;
CREATE MACRO json_datatype(j) AS CASE WHEN json_is_double(j) THEN '{xsd.DOUBLE}'
    WHEN json_type(j) IN ('BIGINT', 'UBIGINT', 'DOUBLE') THEN '{xsd.INTEGER}'
    WHEN json_type(j) = 'BOOLEAN' THEN '{xsd.BOOLEAN}' ELSE '{xsd.STRING}' END;
"""


def _probing(op: Op, scope: Scope) -> str:
    """The text of a UUID or a wide integer is tested on the column itself, so that its index serves."""
    value, other = op.args
    form = DuckDb.forms[op.name, "*"]
    exact = form.format(*map(scope.write, op.args)) if isinstance(form, str) else form(op, scope)
    column = scope.column(value)
    if not (column and column.field and column.field.native in ("uuid", *_INTEGERS)):
        return exact
    native = column.field.native
    if (twin := scope.column(other)) and twin.field and twin.field.native == native:
        return f"({column.stored} = {twin.stored})"
    if other.columns:
        return exact
    if op.name == "same":
        key = f"TRY_CAST({(text := scope.write(other))} AS {native})"
        tests = f"THEN {column.stored} = {key} ELSE {column.stored} <> {column.stored}"
        return f"CASE WHEN {_TEXT.format(key)} = {text} {tests} END"
    keys = exact.removeprefix(f"({column.sql} IN ")[:-1]
    key = f"TRY_CAST(v AS {native})"
    return f"({column.stored} IN (SELECT {key} FROM {keys} AS keys(v) WHERE {_TEXT.format(key)} = v))"


class StoredDuckDb(DuckDb):
    forms: Mapping[tuple[str, str], Form] = {
        **DuckDb.forms,
        **each("same", "text", _probing),
        **each("one_of", "text", _probing),
    }

    def read(self, field: Field, stored: str) -> str:
        if not field.native:
            return stored
        value = _READS[field.native].format(stored)
        if field.type != TERM:
            return value
        return f"({OWN_DATATYPES[field.native].format(stored)} || ' ' || {value})"


class DuckDbTable(SqlTable):
    def kept_as(self, field: Field) -> Field:
        """The column that holds a field's values just now."""
        return field


class _Derived(SqlTable):
    def __init__(self, table: Table, sql: str) -> None:
        super().__init__(table.source, table.name)
        self.sql, self.rows = sql, table.rows

    def field(self, reference: str, as_text: bool) -> Field:
        raise KeyError(reference)  # no mapping sees this table


@dataclass(frozen=True, eq=False)
class StoredQuery(SqlQuery):
    plan: Node
    columns: tuple[Column, ...]
    kept: dict[tuple[DuckDbTable, Field], Field]
    """The columns that the text takes fields to be in."""
    tables: tuple[Table, ...]

    @property
    def is_current(self) -> bool:
        return all(table.kept_as(field) == kept for (table, field), kept in self.kept.items())


class StoredTranslator(SqlTranslator):
    def __init__(self) -> None:
        super().__init__(StoredDuckDb())

    def translate(
        self, node: Node, columns: tuple[Column, ...], leaves: Mapping[Node, str] | None = None
    ) -> StoredQuery:
        kept: dict[tuple[DuckDbTable, Field], Field] = {}
        tables: dict[Table, None] = {}

        def rewrite(part: Node) -> Node:
            if not isinstance(part, Scan):
                return part.map(rewrite)
            table, fields = part.table, [x.field for x in part.reads if x.field]
            assert isinstance(table, DuckDbTable)
            tables[table] = None
            stored = [table.kept_as(field) for field in fields]
            kept.update({(table, x): y for x, y in zip(fields, stored, strict=True) if x is not y})
            if stored == fields and not any(field.many for field in fields):
                return part
            scan = self._scan(table, stored)
            return Extend(scan, dict(zip(part.reads, scan.reads, strict=True)))

        query = super().translate(rewrite(node), columns, leaves)
        return StoredQuery(**vars(query), plan=node, columns=columns, kept=kept, tables=tuple(tables))

    def _scan(self, table: DuckDbTable, fields: list[Field]) -> Scan:
        """Lists are opened in SELECT clauses, which is many times faster than a lateral join."""
        if not any(field.many for field in fields):
            return Scan(table, tuple(Column(field.type, field) for field in fields))
        names = [f"v{place}" for place in range(len(fields))]
        items = ", ".join(
            f"{self._values(field)} AS {name}" for field, name in zip(fields, names, strict=True)
        )
        sql = f"(SELECT {items} FROM {table.sql} AS r)"
        for name in (name for field, name in zip(fields, names, strict=True) if field.many):
            elements = f"unnest(CASE WHEN len({name}) > 0 THEN {name} ELSE [NULL] END)"
            sql = f"(SELECT * REPLACE ({elements} AS {name}) FROM {sql})"
        plain = (
            replace(field, name=name, many=False, native="", computed=False)
            for field, name in zip(fields, names, strict=True)
        )
        return Scan(_Derived(table, sql), tuple(Column(field.type, field) for field in plain))

    def _values(self, field: Field) -> str:
        stored = self.dialect.stored(field, "r")
        if not field.many:
            return self.dialect.read(field, stored)
        element = self.dialect.read(field, "element")
        if field.type in MAY_BE_INFINITE:
            element = f"CASE WHEN isfinite({element}) THEN {element} END"
        if element != "element":
            stored = f"list_transform({stored}, lambda element: {element})"
        return f"list_distinct({stored})"
