"""A JSON file as SQL sees it: a column for each key, of a type that holds all its values."""

import duckdb
import pyarrow as pa

from mediator.sources.duckdb.database import Connection
from mediator.sources.duckdb.queries import cause_of
from mediator.sources.duckdb.tables import StoredTable, columns_of, string
from mediator.sources.folder.documents import as_json, batches
from mediator.sources.folder.files import File
from mediator.sources.folder.table import FileTable, Workshop


class _Shape:
    """What has been seen at one place of the rows. Unlike DuckDB's own detection, it leaves texts alone."""

    def __init__(self) -> None:
        self.types: set[str] = set()
        self.members: dict[str | None, _Shape] = {}

    def add(self, value: object) -> None:
        if isinstance(value, dict | list):
            self.types.add("object" if isinstance(value, dict) else "array")
            for key, member in value.items() if isinstance(value, dict) else ((None, x) for x in value):
                (self.members.get(key) or self.members.setdefault(key, _Shape())).add(member)
        elif isinstance(value, bool | str | float):
            self.types.add({bool: "BOOLEAN", str: "VARCHAR"}.get(type(value), "DOUBLE"))
        elif isinstance(value, int):
            self.types.add("BIGINT" if abs(value) <= 2**53 else "wide" if abs(value) < 2**63 else "huge")

    @property
    def structure(self) -> object:
        if self.types == {"array"}:
            return [self.members[None].structure if self.members else "JSON"]
        if self.types == {"object"} and self.members and "" not in self.members:
            distinct = len({str(key).lower() for key in self.members}) == len(self.members)
            return {key: x.structure for key, x in self.members.items()} if distinct else "JSON"
        if self.types and self.types <= {"BIGINT", "wide"}:
            return "BIGINT"
        if self.types == {"BIGINT", "DOUBLE"}:
            return "DOUBLE"
        return min(self.types) if self.types in ({"BOOLEAN"}, {"VARCHAR"}, {"DOUBLE"}) else "JSON"


class JsonColumns(StoredTable, FileTable):
    def __init__(self, file: File, workshop: Workshop) -> None:
        super().__init__(workshop.source, file.name, workshop.table_for(file), ())
        self.file, self._workshop = file, workshop
        self._shape = _Shape()
        """Of all versions of the file, so that a column outlasts its values."""

    def load(self, cursor: Connection) -> None:
        cursor.execute("CREATE OR REPLACE TEMPORARY TABLE documents (document VARCHAR)")
        self.rows = 0
        try:
            for batch in batches(self.file, None):
                self._workshop.check()
                for row in batch:
                    self._shape.add(row)
                cursor.register("batch", pa.table({"document": list(map(as_json, batch))}))
                cursor.execute("INSERT INTO documents SELECT * FROM batch")
                self.rows += len(batch)
            if not isinstance(structure := self._shape.structure, dict):
                raise self.file.error(
                    "SQL needs rows that are objects, with keys that differ in more than case"
                )
            rows = f"SELECT json_transform(document, {string(as_json(structure))}) AS r FROM documents"
            cursor.execute(f"CREATE OR REPLACE TABLE {self.sql} AS SELECT r.* FROM ({rows})")
        except (UnicodeEncodeError, duckdb.InvalidInputException) as error:
            raise self.file.error(cause_of(error)) from None
        self.take(columns_of(cursor, self.sql))
