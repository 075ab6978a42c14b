"""The traps of `tests/engine`, in Trino's own tables and behind its connector for MySQL."""

# ruff: noqa: F401, F403
import pytest

from tests.engine import test_comparison
from tests.engine.test_algebra import *
from tests.engine.test_comparison import *
from tests.engine.test_identifiers import test_a_transformed_key_joins_and_is_looked_up
from tests.engine.test_premises import test_rows_that_make_one_iri_are_combined
from tests.engine.test_size import test_forty_thousand_constants
from tests.engine.test_terms import *


@pytest.fixture(params=["trino", "trino-mysql"])
def store(request):
    return request.param


@pytest.fixture
def other():
    return "postgresql"


async def test_bounds_hold_for_one_element_of_an_array(given):
    await test_comparison.test_bounds_hold_for_one_element(given, "trino")
