"""What the tables of all formats have in common."""

from abc import abstractmethod
from itertools import count
from pathlib import Path
from typing import NamedTuple

from mediator.native.sql.duckdb_stored import DuckDbTable
from mediator.sources.duckdb.database import Connection
from mediator.sources.duckdb.tables import quote
from mediator.sources.folder.files import File

COPIES = "copies"
"""The scratch database that holds the rows of text files, so that each version of one is parsed once."""


class StoppedError(Exception):
    """The source was closed while a file was being read."""


class Workshop:
    """What tables need to make their copies."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.scratch = Path()
        """A private folder, once the database is open."""
        self.stopped = False
        self._numbers = count(1)

    def table_for(self, file: File) -> str:
        return f"{COPIES}.main.{quote(f'{file.name} #{next(self._numbers)}')}"

    def check(self) -> None:
        if self.stopped:
            raise StoppedError


class Version(NamedTuple):
    stamp: object
    shape: object
    """What else than the file's content the copy depends on."""


class FileTable(DuckDbTable):
    file: File
    loaded: Version | None = None

    def version(self) -> Version:
        return Version(self.file.stamp(), None)

    @abstractmethod
    def load(self, cursor: Connection) -> None:
        """Makes `sql` give the file's present rows, or raises a `MappingError` with the place of a fault."""

    def doubts(self) -> list[str]:
        """About the version that was loaded."""
        return []
