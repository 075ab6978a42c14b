"""The datatypes of a CSV file's columns. One is stated only if every cell of the column is spelt for it."""

from collections.abc import Sequence
from contextlib import aclosing

import pyarrow as pa
import pyarrow.compute as pc

from mediator.modeling.bootstrap.reading import Reader
from mediator.sources.inventory import Attribute, Relation
from mediator.terms import vocabulary as xsd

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


def _fits(cells: pa.Array, datatype: str) -> bool:
    if pc.match_substring_regex(cells, f"^({_SPELLINGS[datatype]})$").false_count:
        return False
    try:
        if datatype in (xsd.DATE, xsd.DATE_TIME):
            pc.utf8_slice_codeunits(cells, 0, 10).cast(pa.date32())
    except pa.ArrowInvalid:
        return False
    return True


async def type_cells(reader: Reader, relation: Relation, attributes: Sequence[Attribute]) -> None:
    possible: dict[Attribute, list[str]] = {}
    async with aclosing(reader.columns(relation, attributes)) as batches:
        async for batch in batches:
            for attribute, column in zip(attributes, batch.columns, strict=True):
                if len(cells := column.drop_null()):
                    possible[attribute] = [x for x in possible.get(attribute, _SPELLINGS) if _fits(cells, x)]
    for attribute in attributes:
        attribute.datatype = next(iter(possible.get(attribute, ())), xsd.STRING)
