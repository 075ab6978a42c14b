"""Tables whose columns have DuckDB's types, and the fields that references make of them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from duckdb.sqltypes import DuckDBPyType

from mediator.errors import MappingError, suggest
from mediator.mapping import term_maps
from mediator.native.sql.dialect import Dialect
from mediator.native.sql.duckdb_stored import MAY_BE_INFINITE, OWN_DATATYPES, DuckDbTable
from mediator.plan.catalogue import ROW, Field
from mediator.sources.duckdb.database import Connection
from mediator.sources.sql.rows import RowIdentity
from mediator.sources.sql.tables import ColumnTable, Identifier, identifier, qualified
from mediator.terms import types
from mediator.terms.types import BOOL, INSTANT, INT, TERM, TEXT, TIMESTAMP, Type

quote = Dialect().quote

_READINGS: dict[str, tuple[Type, str]] = {
    "boolean": (BOOL, ""),
    **{sign + x: (INT, "") for x in ("tinyint", "smallint", "integer") for sign in ("", "u")},
    "bigint": (INT, ""),
    "double": (types.DOUBLE, ""),
    "float": (types.DOUBLE, "float"),
    "varchar": (TEXT, ""),
    "blob": (types.BINARY, ""),
    "date": (types.DATE, ""),
    "time": (types.TIME, ""),
    "timestamp": (TIMESTAMP, ""),
    "timestamp with time zone": (INSTANT, ""),
    **dict.fromkeys(("timestamp_s", "timestamp_ms"), (TIMESTAMP, "timestamp")),
    **{x: (TEXT, x) for x in ("uuid", "interval", "ubigint", "hugeint", "uhugeint", "bignum")},
    **dict.fromkeys(("timestamp_ns", "timestamptz_ns"), (TEXT, "moment")),
    **dict.fromkeys(("time_ns", "time with time zone"), (TEXT, "clock")),
    "variant": (TEXT, "json"),
}
_IN_MICROSECONDS = {"timestamp_ns": (TIMESTAMP, "timestamp"), "timestamptz_ns": (INSTANT, "instant")}
_LISTS = ("list", "array")


def string(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


class RetypedError(MappingError):
    """Plans have to be made again for a file's new columns."""


class StoredColumn(NamedTuple):
    label: str
    """What users call it."""
    name: str
    """What DuckDB calls it, since it tells no two names apart that differ in case only."""
    type: DuckDBPyType
    collated: bool = False
    coarse: bool = False
    """Whether its type has nanoseconds that no value uses."""
    nullable: bool = True
    indexed: bool = False
    distinct: float | None = None


def columns_of(cursor: Connection, table: str, labels: Sequence[str] = ()) -> list[StoredColumn]:
    """`table` can follow FROM."""
    relation = cursor.sql(f"SELECT * FROM {table}")
    columns = []
    for label, name, type in zip(labels or relation.columns, relation.columns, relation.types, strict=True):
        fine = f"SELECT 1 FROM {table} WHERE epoch_ns({quote(name)}) % 1000 <> 0 LIMIT 1"
        coarse = type.id in _IN_MICROSECONDS and not cursor.execute(fine).fetchall()
        columns.append(StoredColumn(label, name, type, coarse=coarse))
    return columns


def children(type: DuckDBPyType) -> dict[str, DuckDBPyType]:
    return {name: child for name, child in type.children if isinstance(child, DuckDBPyType)}


def _reading(type: DuckDBPyType, column: StoredColumn) -> tuple[Type, str]:
    if type.id == "decimal":
        digits, scale = (int(str(number)) for _, number in type.children)
        return types.decimal(digits, scale), ""
    if str(type) == "JSON":
        return TEXT, "json"
    if type.id == "varchar" and column.collated:
        return TEXT, "collated"
    return _IN_MICROSECONDS[type.id] if column.coarse else _READINGS.get(type.id, (TEXT, "other"))


def _follow(
    sql: str, type: DuckDBPyType, path: Sequence[Identifier], depth: int = 0
) -> tuple[str, DuckDBPyType, bool]:
    """What a path leads to from a value: its SQL, its type, and whether the SQL is a flat list of such."""
    if type.id in _LISTS:
        inner, leaf, many = _follow(f"e{depth}", children(type)["child"], path, depth + 1)
        sql = f"list_transform({sql}, lambda e{depth}: {inner})"
        return f"flatten({sql})" if many else sql, leaf, True
    if not path:
        return sql, type, False
    step, *rest = path
    if type.id == "map":
        value = children(type)["value"]
        return _follow(f"map_extract_value({sql}, {string(step.text)})", value, rest, depth)
    members = children(type) if type.id == "struct" else {}
    if len(found := step.matches(members)) != 1:
        raise MappingError(f"there is no member '{step.text}'{suggest(step.text, members)}")
    return _follow(f"struct_extract({sql}, {string(found[0])})", members[found[0]], rest, depth)


def _field(column: StoredColumn, path: Sequence[Identifier], as_text: bool) -> Field:
    whole = f"{ROW}.{quote(column.name)}"
    sql, leaf, many = _follow(whole, column.type, path)
    type, native = _reading(leaf, column)
    if native in OWN_DATATYPES and not as_text:
        type = TERM
    if sql == whole:
        nullable = column.nullable or native in ("json", "moment", "clock")
        field = Field(column.name, type, nullable, False, column.indexed, column.distinct, native)
    else:
        field = Field(sql, type, many=many, native=native, computed=True)
    if type in MAY_BE_INFINITE and not many:
        tested = f"CAST({sql} AS TIMESTAMPTZ)" if native == "instant" else sql
        return replace(field, valid=Field(f"isfinite({tested})", BOOL, computed=True))
    return field


def _is_plain(column: StoredColumn) -> bool:
    """Whether every reference to the column gives one and the same field."""
    nested = column.type.id in (*_LISTS, "struct", "map")
    return not nested and _reading(column.type, column)[1] not in OWN_DATATYPES


def _plain_field(column: StoredColumn) -> Field:
    return _field(column, (), True) if _is_plain(column) else Field(column.name, TEXT, native="other")


def _essence(field: Field) -> object:
    return field.name.lower(), field.type, field.many, field.native, field.nullable


class StoredTable(ColumnTable, DuckDbTable):
    def __init__(
        self, source: str, name: str, sql: str, columns: Iterable[StoredColumn], row_id: str = ""
    ) -> None:
        """`row_id` is the hidden column that numbers the rows."""
        super().__init__(source, name, sql, ())
        self._row_id = row_id
        self._given: dict[tuple[str, bool], Field] = {}
        self.take(columns)

    def take(self, columns: Iterable[StoredColumn]) -> None:
        self.columns = list(columns)
        self.fields = {column.name: _plain_field(column) for column in self.columns}
        is_numbered = self._row_id and self._row_id not in map(str.lower, self.fields)
        self.identity = RowIdentity(Field(self._row_id, INT, nullable=False)) if is_numbered else None

    @property
    def is_plain(self) -> bool:
        """Whether `fields` has all the fields that references can name."""
        return all(map(_is_plain, self.columns))

    @property
    def references(self) -> Collection[str]:
        return dict.fromkeys(reference for reference, _ in self._given)

    def field(self, reference: str, as_text: bool) -> Field:
        if (reference, as_text) not in self._given:
            found = self._resolve(reference, as_text)
            self._given[reference, as_text] = next((x for x in self._given.values() if x == found), found)
        return self._given[reference, as_text]

    def _resolve(self, reference: str, as_text: bool) -> Field:
        if reference == term_maps.ROW.name:
            return self._row()
        wanted, labels = identifier(reference), [column.label for column in self.columns]
        for first, *path in ([wanted], qualified(reference) or [wanted]):
            if len(found := [x for x in self.columns if x.label in first.matches(labels)]) > 1:
                raise MappingError(f"{self.name} has {len(found)} columns named '{first.text}'")
            if found:
                try:
                    return _field(found[0], path, as_text)
                except MappingError as error:
                    raise MappingError(f"in '{reference}' of {self.name}, {error}") from None
        raise MappingError(f"there is no column '{wanted.text}' in {self.name}{suggest(wanted.text, labels)}")

    def take_changed(self, columns: Iterable[StoredColumn]) -> None:
        """Takes the columns that the table has now, if plans that were made for the old ones still hold."""
        before = self.fields
        self.take(columns)
        pairs = [(given, self._resolve(*asked)) for asked, given in list(self._given.items())]
        pairs += ((field, self.fields[name]) for name, field in before.items() if name in self.fields)
        if any(_essence(old) != _essence(new) for old, new in pairs):
            raise RetypedError(f"the columns of {self.name} changed while the query ran; ask again")
