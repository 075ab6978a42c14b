"""A CSV file, copied into a table of texts."""

import glob
import re
import tempfile
from collections.abc import Iterable
from pathlib import Path

import duckdb
from duckdb.sqltypes import VARCHAR

from mediator.errors import MappingError
from mediator.mapping.term_maps import ROW
from mediator.plan.catalogue import Field
from mediator.sources.duckdb.database import Connection
from mediator.sources.duckdb.tables import StoredColumn, StoredTable, quote, string
from mediator.sources.folder.files import File
from mediator.sources.folder.layouts import BrokenRecordError, Layout, layouts, records
from mediator.sources.folder.table import FileTable, Version, Workshop
from mediator.sources.sql.tables import identifier

_COMPRESSIONS = {"": "none", ".gz": "gzip", ".gzip": "gzip", ".zst": "zstd"}
_STRICT = """quote = '"', escape = '"', auto_detect = false, strict_mode = true, hive_partitioning = false"""
_USUAL_LINE = 2_000_000
_UNDECODED = re.compile("[\udc80-\udcff]")


def _has(layout: Layout, references: Iterable[str]) -> bool:
    return all(x == ROW.name or identifier(x).matches(layout.labels) for x in references)


class CsvTable(StoredTable, FileTable):
    """Of the ways to read the file, it takes the likeliest that has the columns that mappings name."""

    def __init__(self, file: File, workshop: Workshop) -> None:
        self.file, self._workshop = file, workshop
        self._layouts = layouts(file)
        self._layout = self._layouts[0]
        super().__init__(workshop.source, file.name, workshop.table_for(file), self._columns(), "rowid")

    def _columns(self) -> list[StoredColumn]:
        header, sample = self._layout.header, self._layout.sample
        if _UNDECODED.search(header.text):
            raise self.file.encoding_error(header.line)
        self.rows = max(1, self.file.size() * len(sample) / sum(len(x.text) for x in (header, *sample)))
        columns, taken = [], {"", "rowid"}
        for place, label in enumerate(self._layout.labels):
            name = label.replace("\0", "")
            while name.lower() in taken:
                name += f"_{place + 1}"
            taken.add(name.lower())
            seen = len({row.cells[place] for row in sample})
            distinct = self.rows * seen / len(sample) if 2 * seen > len(sample) else seen
            columns.append(StoredColumn(label, name, VARCHAR, distinct=distinct))
        return columns

    def _choose(self, references: list[str]) -> None:
        self._layout = next((x for x in self._layouts if _has(x, references)), self._layout)

    def field(self, reference: str, as_text: bool) -> Field:
        if not _has(self._layout, [reference]):
            self._choose([*self.references, reference])
            self.take(self._columns())
        try:
            return super().field(reference, as_text)
        except MappingError as error:
            line = self._layout.header.line
            raise MappingError(f"{error}{f' (its header is taken to be line {line})' * (line > 1)}") from None

    def version(self) -> Version:
        return Version(self.file.stamp(), (self._layout.delimiter, self._layout.header.line))

    def load(self, cursor: Connection) -> None:
        self._layouts = layouts(self.file)
        self._layout = self._layouts[0]
        self._choose(list(self.references))
        self.take_changed(self._columns())
        if not self._copy_directly(cursor):
            with tempfile.TemporaryDirectory(dir=self._workshop.scratch) as folder:
                longest = self._tidy(path := Path(folder, "rows.csv"))
                try:
                    self._copy(cursor, path, f"header = false, max_line_size = {max(_USUAL_LINE, longest)}")
                except duckdb.InvalidInputException as error:
                    line = re.search(r"Line: (\d+)", str(error))
                    raise self.file.error("the row is not valid CSV", line and int(line[1])) from None
        self.rows = cursor.execute(f"SELECT count(*) FROM {self.sql}").fetchall()[0][0]

    def _copy_directly(self, cursor: Connection) -> bool:
        """DuckDB reads a regular file at full speed, and objects to any other."""
        header = self._layout.header
        with self.file.text() as text:
            is_regular = text.encoding in ("utf-8", "utf-8-sig") and text.readline() == header.text
        if not (is_regular and header.line == 1 and self.file.compression in _COMPRESSIONS):
            return False
        try:
            options = f"header = true, compression = '{_COMPRESSIONS[self.file.compression]}'"
            self._copy(cursor, self.file.confined(), options)
        except (duckdb.InvalidInputException, duckdb.IOException):
            return False
        return True

    def _copy(self, cursor: Connection, path: Path, options: str) -> None:
        columns = ", ".join(f"{string(column.name)}: 'VARCHAR'" for column in self.columns)
        source = f"{string(glob.escape(str(path)))}, columns = {{{columns}}}, {_STRICT}, {options}"
        names = [quote(column.name) for column in self.columns]
        unspaced = (f"nullif(regexp_replace({name}, '^ ', ''), '') AS {name}" for name in names)
        cells = ", ".join(unspaced if self._layout.is_spaced else names)
        rows = f"SELECT {cells} FROM read_csv({source}, delim = {string(self._layout.delimiter)})"
        filled = " OR ".join(f"{name} IS NOT NULL" for name in names)
        cursor.execute(f"CREATE OR REPLACE TABLE {self.sql} AS SELECT * FROM ({rows}) WHERE {filled}")

    def _tidy(self, path: Path) -> int:
        """Writes the rows as a regular file, or names the line of a fault. Returns a size that no row has."""
        header, longest = self._layout.header, 0
        with self.file.text() as text, path.open("w", encoding="utf-8", newline="") as tidy:
            try:
                for row in records(text, self._layout.delimiter):
                    self._workshop.check()
                    fits = row.fits(header)
                    if row.line <= header.line or not (fits or row.width):
                        tidy.write("\n")
                    elif fits:
                        longest = max(longest, tidy.write(row.text.rstrip("\r\n") + "\n"))
                    else:
                        cells = f"{len(row.cells)} cell{'s' * (len(row.cells) > 1)}"
                        expected = f"the header on line {header.line} has {len(header.cells)}"
                        raise self.file.error(f"the row has {cells}, but {expected}", row.line)
            except BrokenRecordError as error:
                raise self.file.error(error.cause, error.line) from None
            except UnicodeEncodeError:
                raise self.file.encoding_error(row.line) from None
        return 4 * longest + 1
