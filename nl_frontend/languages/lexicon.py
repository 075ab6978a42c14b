"""Dictionary files: the shipped lexicons and users' own, which have the same form."""

import csv
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import regex

from mediator.mapping.files import Place, read_text
from nl_frontend.languages.scan import spelling

MAX_PHRASE = 4
"""The most words in an entry, and in one of its senses."""

_PARTS_OF_SPEECH = {"n": "NOUN", "v": "VERB", "adj": "ADJECTIVE", "adv": "ADVERB", "name": "NAME"}
_PARTS_OF_SPEECH |= {tag.lower(): tag for tag in _PARTS_OF_SPEECH.values()} | {"pp": "VERB PARTICIPLE"}
_REMARK = regex.compile(r"\([^)]*\)|\[[^\]]*\]")
_PARTICLE = regex.compile(r"^(?:to|an?|the|be) ")


class Entry(NamedTuple):
    word: str
    """In lower case. A verb or an adjective is its stem."""
    tag: str
    senses: tuple[str, ...]
    plural: str = ""
    """Where the language's affixes don't give it."""
    spellings: tuple[str, ...] = ()
    """Other forms that mean the same, as a function word has for each noun class."""


def read_dictionary(path: Path, code: str) -> list[Entry]:
    """A table with the columns CODE and `en`, and perhaps `pos` and `plural`."""
    lines = read_text(path).splitlines()
    header_line, separator, header = _header(path, lines, code)
    reader = csv.reader(
        lines[header_line:], delimiter=separator, quotechar=None if separator == "\t" else '"'
    )
    entries: list[Entry] = []
    try:
        for cells in reader:
            if not "".join(cells).strip() or cells[0].startswith("#"):
                continue
            if len(cells) < 2 or any(cell.strip() for cell in cells[len(header) :]):
                cause = f"the header has {len(header)} columns, and this row {len(cells)}"
                raise Place(path, header_line + reader.line_num).error(cause)
            entries += _entries(dict(zip(header, map(_clean, cells), strict=False)), code)
    except csv.Error as error:
        raise Place(path, header_line + reader.line_num).error(str(error)) from None
    if not entries:
        raise Place(path, header_line).error(f"no row below has both '{code}' and 'en'")
    return entries


def _clean(cell: str) -> str:
    return " ".join(cell.split()).strip('"')


def _header(path: Path, lines: list[str], code: str) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines[:20], 1):
        for separator in "\t,;|":
            names = [_clean(name).lower() for name in line.split(separator)]
            if {code, "en"} <= set(names):
                return number, separator, names
    raise Place(path, 1).error(f"expected a header that names the columns '{code}' and 'en'")


def _entries(row: dict[str, str], code: str) -> Iterator[Entry]:
    senses = (_PARTICLE.sub("", sense) for sense in _listed(row.get("en", "")))
    short = tuple(dict.fromkeys(sense for sense in senses if sense.count(" ") < MAX_PHRASE))
    tag = _PARTS_OF_SPEECH.get(row.get("pos", "").lower().rstrip("."), "ANY")
    plurals = _listed(spelling(row.get("plural", "")))
    for word in _listed(spelling(row.get(code, ""))):
        if short and word.count(" ") < MAX_PHRASE:
            yield Entry(word.strip("-"), tag, short, next(plurals, ""))


def _listed(cell: str) -> Iterator[str]:
    return filter(None, map(str.strip, _REMARK.sub("", cell).replace(";", ",").split(",")))
