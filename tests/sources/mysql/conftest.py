from functools import partial

import pytest

from tests.support import sql_sources
from tests.support.servers import scratch_database


@pytest.fixture
def url(urls):
    with scratch_database(urls["mysql"]) as url:
        yield url


@pytest.fixture
def mapped(tmp_path, url):
    return partial(sql_sources.mapped, tmp_path, "mysql", url=url)
