"""The rows of a JSON file, copied into a table with a column for each reference that mappings make."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

from mediator.errors import suggest
from mediator.mapping.term_maps import ROW
from mediator.plan.catalogue import Field
from mediator.sources.duckdb.database import Connection
from mediator.sources.duckdb.tables import quote
from mediator.sources.folder import paths
from mediator.sources.folder.documents import Fraction, as_json, batches, keys_in
from mediator.sources.folder.files import File
from mediator.sources.folder.table import FileTable, Version, Workshop
from mediator.terms.dynamic import dynamic_array
from mediator.terms.types import INT, TERM, TEXT

_USUAL_ROW_BYTES = 200
_ROW_ID = Field("rowid", INT, nullable=False)


@dataclass
class _Column:
    reference: str
    path: paths.Path
    field: Field
    has_lists: bool = False
    """Once a row has had several values. Until then the column is a plain one, which is faster."""
    has_values: bool = False

    @property
    def kept(self) -> Field:
        # A list has a name of its own, so that SQL written for a plain column can't read it.
        name = f"{self.field.native}{'[]' * self.has_lists}"
        return replace(self.field, name=name, many=self.has_lists, native="")


def _name(reference: str) -> str:
    """One name for `id`, `"id"` and `$.id`, so that a key holds for each."""
    steps = paths.reference(reference).steps
    if steps and all(isinstance(step, str) and "." not in step for step in steps):
        return "$." + ".".join(map(str, steps))
    return "?" + reference


class JsonRows(FileTable):
    def __init__(self, file: File, iterator: str | None, workshop: Workshop) -> None:
        super().__init__(workshop.source, file.name)
        self.file, self._workshop = file, workshop
        self.sql = workshop.table_for(file)
        self.rows = max(1, file.size() / _USUAL_ROW_BYTES)
        self._staging = workshop.table_for(file)
        self._written = iterator
        self._iterator = paths.jsonpath(iterator) if iterator else None
        self._columns: dict[tuple[str, bool], _Column] = {}
        self._by_field: dict[Field, _Column] = {}
        self._first_rows: list[Any] = []

    @property
    def is_top_level(self) -> bool:
        return self._iterator is None or self._iterator.steps == (...,)

    def add_key(self, references: Collection[str]) -> None:
        self.keys += (frozenset(map(_name, references)),)
        for reference in references:
            self.field(reference, True)

    def field(self, reference: str, as_text: bool) -> Field:
        """A later version of the file may have an array wherever the path allows one."""
        if reference == ROW.name:
            if (key := frozenset([_ROW_ID.name])) not in self.keys:
                self.keys += (key,)
            return _ROW_ID
        if (reference, as_text) not in self._columns:
            path, name = paths.reference(reference), _name(reference)
            is_key = any(name in key for key in self.keys)
            many = not (path.is_singular or (is_key and ... not in (path.steps or [...])))
            type = TEXT if as_text else TERM
            twins = (
                x for x in self._by_field.values() if is_key and (x.field.name, x.field.type) == (name, type)
            )
            field = Field(name, type, many=many, native=f"{reference} #{len(self._by_field) + 1}")
            column = self._columns[reference, as_text] = next(twins, _Column(reference, path, field))
            self._by_field[column.field] = column
        return self._columns[reference, as_text].field

    def kept_as(self, field: Field) -> Field:
        return field if field is _ROW_ID else self._by_field[field].kept

    def version(self) -> Version:
        return Version(self.file.stamp(), len(self._by_field))

    def load(self, cursor: Connection) -> None:
        columns, rows = list(self._by_field.values()), 0
        declared = [f"{quote(x.kept.name)} VARCHAR{'[]' * x.has_lists}" for x in columns] or ["none BOOLEAN"]
        cursor.execute(f"CREATE OR REPLACE TABLE {self._staging} ({', '.join(declared)})")
        self._first_rows = []
        for column in columns:
            column.has_values = False
        for batch in batches(self.file, self._iterator):
            self._workshop.check()
            arrays = [self._array(cursor, column, batch) for column in columns] or [pa.nulls(len(batch))]
            cursor.register("batch", pa.table(arrays, [f"c{place}" for place in range(len(arrays))]))
            cursor.execute(f"INSERT INTO {self._staging} SELECT * FROM batch")
            self._first_rows = self._first_rows or batch[:100]
            rows += len(batch)
        cursor.execute(f"CREATE OR REPLACE TABLE {self.sql} AS SELECT * FROM {self._staging}")
        cursor.execute(f"DROP TABLE {self._staging}")
        self.rows = rows

    def _array(self, cursor: Connection, column: _Column, rows: list[Any]) -> pa.Array:
        values, offsets = self._values(column, rows)
        if offsets and not column.field.many:
            raise self.file.error(f"a row has several values of '{column.reference}', which is part of a key")
        if offsets and not column.has_lists:
            old = quote(column.kept.name)
            column.has_lists = True
            cursor.execute(f"ALTER TABLE {self._staging} ALTER {old} TYPE VARCHAR[] USING [{old}]")
            cursor.execute(f"ALTER TABLE {self._staging} RENAME {old} TO {quote(column.kept.name)}")
        try:
            array = dynamic_array(self._scalars(column, values), column.field.type)
        except UnicodeEncodeError:
            raise self.file.error(f"a value of '{column.reference}' has half of a surrogate pair") from None
        column.has_values |= array.null_count < len(array)
        return pa.ListArray.from_arrays(offsets or range(len(rows) + 1), array) if column.has_lists else array

    def _values(self, column: _Column, rows: list[Any]) -> tuple[list[Any], list[int] | None]:
        """The values of all rows and, unless there is one for each, where each row's start."""
        path, classes = column.path, set(map(type, rows))
        if list in classes and not path.is_jsonpath and isinstance((path.steps or [""])[0], str):
            cause = f"a row is an array, so it has no '{column.reference}'; end the iterator with [*]"
            raise self.file.error(cause)
        if (
            classes == {dict}
            and path.steps
            and len(path.steps) == 1
            and isinstance(key := path.steps[0], str)
        ):
            values = [row.get(key) for row in rows]
            if path.is_jsonpath or (key == column.reference and list not in set(map(type, values))):
                return values, None
        values, offsets = [], [0]
        for row in rows:
            values += path.find(row) or [None]
            offsets.append(len(values))
        return values, offsets if len(values) > len(rows) else None

    def _scalars(self, column: _Column, values: list[Any]) -> list[Any]:
        classes = set(map(type, values))
        if classes & {list, dict}:
            if column.path.is_jsonpath:  # as RML-Core requires
                what = "an array; add [*] for its elements" if list in classes else "an object, not a value"
                raise self.file.error(f"'{column.reference}' is {what}")
            values = [as_json(x) if isinstance(x, dict) else x for x in values]
        if Fraction not in classes:
            return values
        if column.field.type == TEXT:
            return [x.text if isinstance(x, Fraction) else x for x in values]
        return [float(x) if isinstance(x, Fraction) else x for x in values]

    def doubts(self) -> list[str]:
        if not self._first_rows:
            return [f"the iterator '{self._written}' finds no row in {self.name}"] if self._written else []
        known = {x for row in self._first_rows for x in keys_in(row)}
        absent = dict.fromkeys(x.reference for x in self._by_field.values() if not x.has_values)
        return [
            f"no row of {self.name} has a value for '{x}'"
            + ("" if (bare := x.removeprefix("$.")) in known else suggest(bare, known))
            for x in absent
        ]
