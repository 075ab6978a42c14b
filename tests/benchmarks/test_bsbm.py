import re

import pyarrow.compute as pc
import pytest

from tests.support.data import public
from tools.datasets import bsbm


@pytest.fixture(scope="module")
def generated():
    return bsbm.tables(1000)


def by_name(tables):
    return {table.name: table.rows for table in tables}


def test_a_seed_fixes_the_data():
    assert by_name(bsbm.tables(100)) == by_name(bsbm.tables(100)) != by_name(bsbm.tables(100, seed=1))


def test_keys_hold(generated):
    rows = by_name(generated)
    for table in generated:
        assert len(table.rows.group_by(table.primary_key).aggregate([])) == len(table.rows)
        for key in table.foreign_keys:
            assert set(table.rows[key.columns[0]].to_pylist()) <= set(rows[key.table]["nr"].to_pylist())


def test_the_data_resembles_that_of_the_official_generator(generated):
    public("bsbm")
    ours, official = by_name(generated), by_name(bsbm.public_tables(1000))
    for name, rows in official.items():
        assert ours[name].schema == rows.schema
        exact = name in ("product", "producttype", "producttypeproduct", "offer", "review")
        assert len(ours[name]) == pytest.approx(len(rows), rel=0 if exact else 0.25), name
    for name in ("product", "offer", "review"):
        for column in official[name].column_names:
            missing = ours[name][column].null_count - official[name][column].null_count
            assert abs(missing) < 0.07 * len(ours[name]), column
    for name, column in (("product", "propertynum1"), ("offer", "product"), ("offer", "price")):
        for statistic in (pc.mean, pc.stddev):
            values = [statistic(rows[name][column].cast("float64")).as_py() for rows in (ours, official)]
            assert values[0] == pytest.approx(values[1], rel=0.1), column


@pytest.mark.parametrize("use_case", ["explore", "bi"])
def test_parameters_fill_every_template(use_case):
    public("bsbm")
    parameters = bsbm.Parameters(bsbm.public_tables())
    templates = bsbm.templates(use_case)
    assert set(bsbm.mix(use_case)) <= set(templates)
    for template in templates.values():
        texts = {template.sparql(parameters.draw(template)) for _ in range(20)}
        assert len(texts) > 1
        assert not re.search(r"%\w+%", "".join(texts))
