"""A document, whatever file it came from."""

from dataclasses import dataclass
from pathlib import Path

MOST_CHARACTERS = 20_000_000
TOO_LONG = f"a document may have {MOST_CHARACTERS:,} characters; split this one"


@dataclass(frozen=True, slots=True)
class Document:
    text: str
    title: str = ""
    id: str = ""
    """A record's or page's own. Empty where the document is a whole file, or the record has none."""
    path: Path | None = None
    line: int = 0
    """In a file of many documents."""
    url: str = ""
    date: str = ""
    labels: tuple[str, ...] = ()
    """The subjects that a record names. They are read only from examples."""
    categories: tuple[str, ...] = ()
    """A wiki page's."""
    is_category: bool = False
    """A wiki's page about a category, which only places that category under others."""

    @property
    def whole(self) -> str:
        return f"{self.title}\n\n{self.text}" if self.title else self.text

    @property
    def place(self) -> str:
        return place_in(self.path, self.line) if self.path else f"document '{self.id or self.whole[:40]}'"


def place_in(path: Path, line: int) -> str:
    return f"{path}, line {line}" if line else str(path)
