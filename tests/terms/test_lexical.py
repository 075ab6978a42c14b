import math
import random
import struct
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from uuid import UUID

import pyarrow as pa
import pytest

from mediator.errors import DataError
from mediator.terms import vocabulary as xsd
from mediator.terms.lexical import format_array, format_value, natural_term, parse_canonical
from mediator.terms.term import Term
from mediator.terms.types import (
    BINARY,
    BOOL,
    DATE,
    DOUBLE,
    INSTANT,
    INT,
    NUMERIC,
    TEXT,
    TIME,
    TIMESTAMP,
    decimal,
)

INDIA = timezone(timedelta(hours=5, minutes=30))

CANONICAL = [
    (BOOL, True, "true"),
    (BOOL, False, "false"),
    (INT, 9007199254740993, "9007199254740993"),
    (INT, -(2**63), "-9223372036854775808"),
    (decimal(10, 2), Decimal("42.00"), "42"),
    (decimal(10, 2), Decimal("100.00"), "100"),
    (decimal(2, 2), Decimal("-0.50"), "-0.5"),
    (decimal(10, 0), Decimal("1200"), "1200"),
    (decimal(20, 10), Decimal("0E-10"), "0"),
    (decimal(20, 10), Decimal("1E-10"), "0.0000000001"),
    (decimal(38, 38), Decimal("0." + "9" * 38), "0." + "9" * 38),
    (DOUBLE, 0.25, "2.5E-1"),
    (DOUBLE, 1.0, "1.0E0"),
    (DOUBLE, -1200.0, "-1.2E3"),
    (DOUBLE, 1e23, "1.0E23"),
    (DOUBLE, 5e-324, "5.0E-324"),
    (DOUBLE, -0.0, "0.0E0"),
    (DOUBLE, math.inf, "INF"),
    (DOUBLE, -math.inf, "-INF"),
    (DOUBLE, math.nan, "NaN"),
    (TEXT, " a\n", " a\n"),
    (DATE, date(987, 6, 5), "0987-06-05"),
    (TIME, time(10, 20), "10:20:00"),
    (TIME, time(0, 0, 0, 500000), "00:00:00.5"),
    (TIMESTAMP, datetime(2020, 1, 10), "2020-01-10T00:00:00"),
    (TIMESTAMP, datetime(1, 1, 1, 1, 1, 10, 10), "0001-01-01T01:01:10.00001"),
    (INSTANT, datetime(2031, 3, 4, 1, tzinfo=INDIA), "2031-03-03T19:30:00Z"),
    (BINARY, b"\x00\xab", "00AB"),
    (BINARY, b"", ""),
]


@pytest.mark.parametrize(("type", "value", "text"), CANONICAL)
def test_canonical_form_both_ways(type, value, text):
    assert format_value(value, type) == text
    parsed = parse_canonical(text, type)
    assert parsed == value or text == "NaN"
    assert format_value(parsed, type) == text
    for copies in (0, 1, 100):
        sliced = pa.array([value] + [None, value] * copies, type.arrow)[1:]
        assert format_array(sliced, type).to_pylist() == [None, text] * copies


def random_values(type, rng):
    if type == DOUBLE:
        powers = [float(f"1e{power}") for power in range(-323, 309)]
        near = [math.nextafter(power, towards) for power in powers for towards in (0, math.inf)]
        short = [round(rng.uniform(-1e4, 1e4), rng.randrange(-3, 6)) for _ in range(2000)]
        return powers + near + short + list(struct.unpack("5000d", rng.randbytes(40000)))
    if type == BINARY:
        return [rng.randbytes(rng.randrange(5)) for _ in range(500)]
    if type == INSTANT:
        start = datetime.min.replace(tzinfo=UTC)
        return [start + timedelta(milliseconds=rng.randrange(3 * 10**14)) for _ in range(500)]
    sizes = [10 ** rng.randrange(type.digits) for _ in range(500)]
    return [Decimal(f"{rng.randrange(-size, size)}E-{type.scale}") for size in sizes]


@pytest.mark.parametrize("type", [DOUBLE, BINARY, INSTANT, decimal(38, 12), decimal(6, 2)])
def test_kernels_agree_with_python(type):
    values = random_values(type, random.Random(1))
    texts = [format_value(value, type) for value in values]
    assert format_array(pa.array(values, type.arrow), type).to_pylist() == texts
    assert [format_value(parse_canonical(text, type), type) for text in texts] == texts


@pytest.mark.parametrize(
    ("days", "text"),
    [
        (-719528, "0000-01-01"),
        (-719529, "-0001-12-31"),
        (2932897, "10000-01-01"),
        (146097 * 100 + 31, "41970-02-01"),
        (-146097 * 100, "-38030-01-01"),
    ],
)
def test_years_that_python_lacks(days, text):
    assert format_array(pa.array([days, None], DATE.arrow), DATE).to_pylist() == [text, None]
    moments = pa.array([days * 86_400_000_000 + 1_500_000, 0], INSTANT.arrow)
    assert format_array(moments, INSTANT).to_pylist() == [f"{text}T00:00:01.5Z", "1970-01-01T00:00:00Z"]


def test_the_end_of_the_day_is_midnight_and_later_is_an_error():
    assert format_array(pa.array([86_400_000_000], TIME.arrow), TIME).to_pylist() == ["00:00:00"]
    with pytest.raises(DataError, match="xsd:time"):
        format_array(pa.array([90_000_000_000], TIME.arrow), TIME)


@pytest.mark.parametrize(
    ("type", "texts"),
    [
        (INT, ["007", "+7", "-0", " 7", "1_0", "\u0667", "abc", "", str(2**63), "9" * 5000]),
        (decimal(4, 2), ["1.0", "1.", ".5", "-0", "01", "100", "0.125", "1E1", "NaN", "1\n"]),
        (NUMERIC, ["1.50", "+1", "Infinity"]),
        (DOUBLE, ["1.0", "1.0e0", "-0.0E0", "inf", "1.0E999", "1.00000000000000001E0"]),
        (BOOL, ["1", "TRUE", ""]),
        (DATE, ["20200101", "2020-02-30", "2020-01-01Z"]),
        (TIME, ["10:20", "10:20:00.50", "10:20:00Z", "10:20:00.1234567"]),
        (TIMESTAMP, ["2020-01-01 00:00:00", "2020-01-01T00:00:00Z", "2020-01-01"]),
        (INSTANT, ["2020-01-01T00:00:00", "2020-01-01T00:00:00+00:00", "0001-01-01T00:00:00+05:00"]),
        (BINARY, ["ab", "A", "AB CD"]),
    ],
)
def test_other_spellings_are_no_value(type, texts):
    assert [parse_canonical(text, type) for text in texts] == [None] * len(texts)


def test_numeric_keeps_every_digit():
    text = "1" * 60 + "." + "2" * 60
    assert format_value(parse_canonical(text, NUMERIC), NUMERIC) == text
    assert format_value(Decimal("1.2E+3"), NUMERIC) == "1200"


@pytest.mark.parametrize(
    ("value", "term"),
    [
        (True, Term(xsd.BOOLEAN, "true")),
        (2**70, Term(xsd.INTEGER, str(2**70))),
        (5.0, Term(xsd.DOUBLE, "5.0E0")),
        (Decimal("5.10"), Term(xsd.DECIMAL, "5.1")),
        ("5", Term(xsd.STRING, "5")),
        (date(2020, 1, 2), Term(xsd.DATE, "2020-01-02")),
        (datetime(2020, 1, 2), Term(xsd.DATE_TIME, "2020-01-02T00:00:00")),
        (datetime(2020, 1, 2, 6, tzinfo=INDIA), Term(xsd.DATE_TIME, "2020-01-02T00:30:00Z")),
        (time(6, tzinfo=INDIA), Term(xsd.TIME, "06:00:00+05:30")),
        (b"\xff", Term(xsd.HEX_BINARY, "FF")),
        (UUID(int=1), Term(xsd.STRING, "00000000-0000-0000-0000-000000000001")),
    ],
)
def test_natural_terms(value, term):
    assert natural_term(value) == term
