"""A Parquet file, read where it is."""

import glob

import duckdb
import pyarrow as pa
from pyarrow import parquet

from mediator.sources.duckdb.database import Connection
from mediator.sources.duckdb.queries import cause_of
from mediator.sources.duckdb.tables import StoredColumn, StoredTable, columns_of, string
from mediator.sources.folder.files import File
from mediator.sources.folder.table import FileTable, Workshop


class ParquetTable(StoredTable, FileTable):
    def __init__(self, file: File, workshop: Workshop, cursor: Connection) -> None:
        self.file = file
        self.sql = f"read_parquet({string(glob.escape(str(file.path)))}, hive_partitioning = false)"
        self.loaded = self.version()
        super().__init__(workshop.source, file.name, self.sql, self._columns(cursor), "file_row_number")

    def _columns(self, cursor: Connection) -> list[StoredColumn]:
        try:
            with parquet.ParquetFile(self.file.confined()) as file:
                self.rows = file.metadata.num_rows
                return columns_of(cursor, self.sql, file.schema_arrow.names)
        except (OSError, pa.ArrowException, duckdb.Error) as error:
            raise self.file.error(cause_of(error)) from None

    def load(self, cursor: Connection) -> None:
        self.take_changed(self._columns(cursor))
