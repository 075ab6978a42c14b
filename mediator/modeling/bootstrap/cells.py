"""The datatypes of a CSV file's columns. One is stated only if every cell of the column is spelt for it."""

import re
from collections.abc import Mapping, Sequence
from contextlib import aclosing
from datetime import date

import pyarrow as pa
import pyarrow.compute as pc

from mediator.modeling.bootstrap.reading import Reader
from mediator.modeling.bootstrap.words import is_own_identifier, name_of
from mediator.sources.inventory import Attribute, Relation
from mediator.terms import vocabulary as xsd
from mediator.text.english import stem

_WHOLE = "-?(0|[1-9][0-9]{0,17})"  # 007 and longer runs of digits are codes
_DAY = "[0-9]{4}-[0-9]{2}-[0-9]{2}"
_CLOCK = r"([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](\.[0-9]+)?"
_SPELLINGS = {
    xsd.INTEGER: _WHOLE,
    xsd.DECIMAL: rf"{_WHOLE}(\.[0-9]+)?",
    xsd.DOUBLE: rf"{_WHOLE}|-?[0-9]+\.[0-9]+([eE][+-]?[0-9]{{1,3}})?|-?[0-9][eE][+-][0-9]{{1,3}}",
    xsd.BOOLEAN: "true|false",
    xsd.DATE: _DAY,
    xsd.DATE_TIME: f"{_DAY}T{_CLOCK}(Z|[+-](0[0-9]|1[0-3]):[0-5][0-9])?",
    xsd.TIME: _CLOCK,
}
_LOOKS_LIKE = {
    "dates": re.compile(r"\d{1,4}([-/. ])(\d\d?|[^\W\d]{3,9})\1\d{1,4}([ T,].*)?|[^\W\d]{3,9} \d\d?, \d{4}"),
    "numbers": re.compile(r"\s*[-+$€£]?(?!0\d)\d{1,15}([,.'\s]\d{3})*([.,]\d+)?\s*[%€]?\s*"),
}
_CODES = frozenset(map(stem, ("zip", "postcode", "phone", "telephone", "mobile", "fax")))


def _misfit(cells: pa.Array, datatype: str) -> str | None:
    """A cell that is not spelt for the datatype."""
    if len(odd := cells.filter(pc.invert(pc.match_substring_regex(cells, f"^({_SPELLINGS[datatype]})$")))):
        return str(odd[0])
    if datatype in (xsd.DATE, xsd.DATE_TIME):
        for day in pc.utf8_slice_codeunits(cells, 0, 10).unique().to_pylist():
            try:
                date.fromisoformat(day)
            except ValueError:
                return str(day)
    return None


def _doubt(attribute: Attribute, misfits: Mapping[str, str]) -> str | None:
    """Comparisons with numbers or dates would silently find nothing in a column that stays text."""
    cells = [cell for cell in attribute.values if cell]
    for what, pattern in _LOOKS_LIKE.items():
        if 2 * sum(bool(pattern.fullmatch(cell)) for cell in cells) > len(cells):
            cell = misfits[
                xsd.DOUBLE if what == "numbers" else xsd.DATE_TIME if "T" in cells[0] else xsd.DATE
            ]
            if cell.isascii() and cell.isdigit() and what == "numbers":
                return None  # 007 is a code
            example = "1234.5" if what == "numbers" else "2031-12-24 or 2031-12-24T18:30:00"
            return f"'{attribute.name}' stays text, since it has '{cell[:40]}'; {what} are spelt as {example}"
    return None


async def type_cells(reader: Reader, relation: Relation, attributes: Sequence[Attribute]) -> list[str]:
    """Returns doubts."""
    misfits: dict[Attribute, dict[str, str]] = {}
    async with aclosing(reader.columns(relation, attributes)) as batches:
        async for batch in batches:
            for attribute, column in zip(attributes, batch.columns, strict=True):
                if len(cells := column.drop_null()):
                    known = misfits.setdefault(attribute, {})
                    found = {x: _misfit(cells, x) for x in _SPELLINGS if x not in known}
                    known |= {datatype: cell for datatype, cell in found.items() if cell is not None}
    for attribute in attributes:
        attribute.datatype = next(
            (x for x in _SPELLINGS if x not in misfits.get(attribute, _SPELLINGS)), xsd.STRING
        )
    texts = (x for x in misfits if x.datatype == xsd.STRING and not _is_code(relation, x))
    return [f"{relation.name}: {doubt}" for x in texts if (doubt := _doubt(x, misfits[x]))]


def _is_code(relation: Relation, attribute: Attribute) -> bool:
    name = name_of(relation, attribute)
    return (name.is_marked and not is_own_identifier(relation, attribute)) or not _CODES.isdisjoint(
        name.words
    )
