import math
from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pytest

from mediator.results.values import arrow_column, python_value, terms
from mediator.terms import vocabulary as xsd
from mediator.terms.columns import TermColumn
from mediator.terms.term import BLANK, IRI


@pytest.mark.parametrize(
    ("kind", "texts", "values", "arrow_type"),
    [
        (xsd.INTEGER, ["007", "-1"], [7, -1], pa.int64()),
        (xsd.INTEGER, [str(2**70)], [2**70], pa.decimal128(38)),
        (xsd.DECIMAL, ["1", "-0.25"], [1, Decimal("-0.25")], pa.decimal128(38, 2)),
        (xsd.DOUBLE, ["2.5E-1", "-INF"], [0.25, -math.inf], pa.float64()),
        (xsd.BOOLEAN, ["true", "0"], [True, False], pa.bool_()),
        (xsd.DATE, ["2020-01-02"], [date(2020, 1, 2)], pa.date32()),
        (xsd.DATE_TIME, ["2020-01-02T03:00:00"], [datetime(2020, 1, 2, 3)], pa.timestamp("us")),
        (
            xsd.DATE_TIME,
            ["2020-01-02T03:00:00+01:00"],
            [datetime(2020, 1, 2, 2, tzinfo=UTC)],
            pa.timestamp("us", "UTC"),
        ),
        (IRI, ["urn:a"], ["urn:a"], pa.string()),
        (BLANK, ["a"], ["_:a"], pa.string()),
        (xsd.INTEGER, ["0x10", "1_0"], ["0x10", "1_0"], pa.string()),
        (xsd.DATE, ["2020-02-30"], ["2020-02-30"], pa.string()),
        (xsd.DATE_TIME, ["2020-01-02T03:00:00.1234567"], ["2020-01-02T03:00:00.1234567"], pa.string()),
    ],
)
def test_values(kind, texts, values, arrow_type):
    column = TermColumn(kind, pa.array([*texts, None]))
    assert [python_value(term) for term in terms(column)] == [*values, None]
    typed = arrow_column([column, TermColumn(IRI, pa.nulls(1, pa.string()))])
    assert (typed.type, typed.to_pylist()) == (arrow_type, [*values, None, None])


@pytest.mark.parametrize(
    ("kinds", "texts", "values"),
    [
        ([xsd.INTEGER, xsd.DECIMAL], ["1", "0.5"], [1, Decimal("0.5")]),
        ([xsd.INTEGER, BLANK], ["1", "1"], ["1", "_:1"]),
        ([xsd.INTEGER] * 2, ["1", "9" * 39], None),
        ([xsd.INTEGER] * 2, ["1", str(2**128 + 1)], None),
        ([xsd.DECIMAL] * 2, ["9" * 30, "0." + "1" * 30], None),
        ([xsd.DATE_TIME] * 2, ["2020-01-02T03:00:00", "2020-01-02T03:00:00Z"], None),
    ],
)
def test_a_column_is_typed_only_without_loss(kinds, texts, values):
    assert arrow_column([TermColumn(pa.array(kinds), pa.array(texts))]).to_pylist() == (values or texts)
