"""The driver's values as terms, and lists of rows as Arrow batches."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from itertools import islice, product
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from neo4j.spatial import Point
from neo4j.time import Date, DateTime, Duration, Time

from mediator.errors import DataError
from mediator.native.cypher.aggregates import HIGH_UNIT
from mediator.native.cypher.stored import CRS, WKT, Reading
from mediator.native.cypher.translator import Output
from mediator.plan.conversions import shortest_decimal
from mediator.sources.source import BATCH_ROWS, record_batch, transposed
from mediator.sparql import functions
from mediator.terms import vocabulary as xsd
from mediator.terms.dynamic import dynamic_array
from mediator.terms.lexical import format_value, natural_term
from mediator.terms.term import Term
from mediator.terms.types import DOUBLE, NUMERIC, TERM, TEXT

_NANOSECONDS = 10**9
_GEOGRAPHIC = (4326, 4979)
_TEXTS = {str, type(None)}
_RESPELT: dict[Reading, set[type]] = {
    Reading.DECIMAL: {float},
    Reading.DAY: {DateTime},
    Reading.MOMENT: {Date},
}


def _fraction(nanoseconds: int) -> str:
    return f".{nanoseconds:09}".rstrip("0") if nanoseconds else ""


def _date_time(value: DateTime) -> str:
    moment, offset = value.replace(tzinfo=None, nanosecond=0).to_native(), value.utcoffset()
    text = (moment - (offset or timedelta())).isoformat() + _fraction(value.nanosecond)
    return text if offset is None else text + "Z"


def _time(value: Time) -> str:
    text = value.to_native().isoformat("seconds")
    return text[:8] + _fraction(value.nanosecond) + text[8:].replace("+00:00", "Z")


def _duration(value: Duration) -> str:
    """As the server writes it, but with one sign in front."""
    parts = value.months, value.days, value.seconds * _NANOSECONDS + value.nanoseconds
    if min(parts) < 0 < max(parts):
        raise DataError(f"the duration {value} has parts of both signs, which no xsd:duration has")
    months, days, nanoseconds = map(abs, parts)
    seconds, nanoseconds = divmod(nanoseconds, _NANOSECONDS)

    def written(counts: Sequence[int], units: str) -> str:
        return "".join(f"{count}{unit}" for count, unit in zip(counts, units, strict=True) if count)

    clock = written((seconds // 3600, seconds // 60 % 60), "HM")
    clock += (
        f"{seconds % 60}{_fraction(nanoseconds)}S" if seconds % 60 or nanoseconds or not any(parts) else ""
    )
    return f"{'-' * (min(parts) < 0)}P{written((*divmod(months, 12), days), 'YMD')}{'T' * bool(clock)}{clock}"


def _point(value: Point) -> str:
    """With its numbers as the server writes them."""
    numbers = (repr(x) if not x or 1e-3 <= abs(x) < 1e7 else format_value(x, DOUBLE) for x in value)
    system = "" if value.srid in _GEOGRAPHIC else f"<{CRS}{value.srid}/> "
    return f"{system}POINT {'Z ' * (len(value) == 3)}({' '.join(numbers)})"


def natural(value: Any) -> Term:
    match value:
        case Term():
            return value
        case str() | int() | float() | bytes():
            return natural_term(value)
        case Date():
            return Term(xsd.DATE, value.iso_format())
        case DateTime():
            return Term(xsd.DATE_TIME, _date_time(value))
        case Time():
            return Term(xsd.TIME, _time(value))
        case Duration():
            return Term(xsd.DURATION, _duration(value))
        case Point():
            return Term(WKT, _point(value))
    raise DataError(f"a {type(value).__name__} is no RDF term; a view should return its parts instead")


def _decoded(value: Any) -> Term | None:
    """Also reads the maps of the translator's own."""
    if not isinstance(value, dict):
        return natural(value)
    if "kind" in value:
        return Term(value["kind"], natural(value["text"]).text)
    if not (count := value["count"]) or value.get("numbers", count) != count:
        return None
    total = natural_term(value.get("high", 0) * HIGH_UNIT + value["low"])
    return functions.apply("/", [total, natural_term(count)]) if value["mean"] else total


def _respelt(value: Any, reading: Reading | None) -> Any:
    match reading, value:
        case Reading.DECIMAL, float() if (number := shortest_decimal(value)) is not None:
            return format_value(number, NUMERIC)
        case Reading.DAY, DateTime():
            return _date_time(value).partition("T")[0]
        case Reading.MOMENT, Date():
            return value.iso_format() + "T00:00:00"
    return value


def _unwrapped(values: Sequence[Any], output: Output) -> Sequence[Any]:
    """Of a column with `spelt_as`."""
    return [x and (x[0] if isinstance(x, list) else Term(output.spelt_as, x.lstrip("+"))) for x in values]


def _array(values: Sequence[Any], output: Output) -> pa.Array:
    if output.spelt_as:
        texts = pc.ascii_ltrim(pa.array(values, pa.string()), "+")
        return pc.binary_join_element_wise(output.spelt_as, texts, " ") if output.type == TERM else texts
    if output.reading and not _RESPELT[output.reading].isdisjoint(map(type, values)):
        values = [_respelt(value, output.reading) for value in values]
    if output.type in (TEXT, TERM):
        try:
            return dynamic_array(values, output.type, _decoded if output.encoded else natural)
        except DataError as error:
            raise DataError(f"{output.stored}: {error}" if output.stored else str(error)) from None
    if output.encoded:
        values = [(term := _decoded(value)) and Decimal(term.text) for value in values]
    return pa.array(values, output.type.arrow)


def _elements(value: Any, output: Output) -> Sequence[Any]:
    if not output.pending or value.__class__ not in (list, bytes):
        return (value,)
    if isinstance(value, bytes):
        return (value or None,)  # to Cypher, an empty byte array is an empty list
    terms = (natural(_respelt(element, output.reading)) for element in value)
    distinct = dict(zip((term if output.type == TERM else term.text for term in terms), value, strict=True))
    return list(distinct.values()) or (None,)


def batches(rows: list[list[Any]], outputs: Sequence[Output], width: int) -> Iterator[pa.RecordBatch]:
    """Of the first `width` columns, with a row for each combination of the elements of pending lists."""

    def batch(columns: Sequence[Sequence[Any]]) -> pa.RecordBatch:
        return record_batch([_array(columns[place], outputs[place]) for place in range(width)])

    columns: list[Sequence[Any]] = transposed(rows)
    outputs = list(outputs)
    for place, output in enumerate(outputs):
        if output.spelt_as and not _TEXTS.issuperset(map(type, columns[place])):
            columns[place], outputs[place] = _unwrapped(columns[place], output), replace(output, spelt_as="")
    pending = (column for column, output in zip(columns, outputs, strict=True) if output.pending)
    if all({list, bytes}.isdisjoint(map(type, column)) for column in pending):
        yield batch(columns)
        return
    flat = (one for row in zip(*columns, strict=True) for one in product(*map(_elements, row, outputs)))
    while some := list(islice(flat, BATCH_ROWS)):
        yield batch(list(zip(*some, strict=True)))
