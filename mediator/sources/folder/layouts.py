"""Where a CSV file has its header, and what separates its cells."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from mediator.sources.folder.files import File

LONGEST_CELL = 64_000_000
_DELIMITERS = ",;\t|"
_BY_EXTENSION = {".tsv": "\t", ".tab": "\t", ".psv": "|"}
_EXCEL_HINT = re.compile(r"sep=([^\w\"\r\n])\s*")
_SAMPLE_LINES = 1000
_LAST_HEADER = 50


class Record(NamedTuple):
    line: int
    """The first of its lines."""
    cells: list[str]
    text: str

    @property
    def width(self) -> int:
        """Without the empty cells at its end, with which spreadsheets pad a short row."""
        width = len(self.cells)
        while width and not self.cells[width - 1].strip():
            width -= 1
        return width

    def fits(self, header: "Record") -> bool:
        size = len(header.cells)
        return len(self.cells) == size or (len(self.cells) > size and not any(self.cells[size:]))


class BrokenRecordError(Exception):
    def __init__(self, line: int, error: csv.Error) -> None:
        self.line = line
        if "field limit" in str(error):
            self.cause = f"a cell is longer than {LONGEST_CELL:,} characters, or its quote is never closed"
        elif "end of data" in str(error):
            self.cause = "a quote is never closed"
        else:
            self.cause = 'text follows a closing quote; inside quotes, a quote is written ""'


def records(lines: Iterable[str], delimiter: str) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_CELL))
    taken: list[str] = []

    def take() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    number = 1
    try:
        for cells in csv.reader(take(), delimiter=delimiter, skipinitialspace=True, strict=True):
            yield Record(number, cells, "".join(taken))
            number += len(taken)
            taken.clear()
    except csv.Error as error:
        raise BrokenRecordError(number, error) from None


class Layout(NamedTuple):
    delimiter: str
    header: Record
    sample: list[Record]
    """The first rows that fit the header."""

    @property
    def labels(self) -> list[str]:
        return [cell.strip() for cell in self.header.cells]

    @property
    def is_spaced(self) -> bool:
        """Whether a space belongs to the delimiter, as in `id, name`."""
        return self.header.text.count(self.delimiter + " ") == self.header.text.count(self.delimiter) > 0

    @property
    def likelihood(self) -> tuple[float, int]:
        # Any file reads as one column if the delimiter is wrong, and any row fits a padded title.
        width = self.header.width
        return (0.5 if width == 1 else 1) * (1 + sum(x.width <= width for x in self.sample)), width


def _candidates(lines: list[str], delimiter: str, start: int) -> Iterator[Layout]:
    """A header is wider than all rows above it, or follows an empty one."""
    sample: list[Record] = []
    with suppress(BrokenRecordError):
        for record in islice(records(lines, delimiter), start, None):
            sample.append(record)
    widest = 0
    for place, record in enumerate(sample[:_LAST_HEADER]):
        if record.width > widest or (record.width and not sample[place - 1].width):
            widest = max(widest, record.width)
            yield Layout(delimiter, record, [x for x in sample[place + 1 :] if x.width and x.fits(record)])


def layouts(file: File) -> list[Layout]:
    """The ways to read the file, the likeliest first."""
    with file.text() as text:
        lines = list(islice(text, _SAMPLE_LINES))
    usual, start = _BY_EXTENSION.get(file.extension, ","), 0
    delimiters = usual + _DELIMITERS.replace(usual, "")
    if lines and (hint := _EXCEL_HINT.fullmatch(lines[0])):
        delimiters, start = hint[1], 1
    found = [
        layout
        for delimiter in delimiters
        for layout in _candidates(lines, delimiter, start)
        if layout.header.width > 1 or delimiter == delimiters[0]
    ]
    if not found:
        try:
            list(records(lines, delimiters[0]))
        except BrokenRecordError as error:
            raise file.error(error.cause, error.line) from None
        raise file.error("the file is empty; its first row has to name the columns")
    return sorted(found, key=lambda layout: layout.likelihood, reverse=True)
