import gc

import pytest

from tests.support.servers import running_urls


def pytest_configure():
    gc.set_threshold(50_000)  # as the command does, which spares large plans many collections


def pytest_addoption(parser):
    parser.addoption("--trino", action="store_true", help="also collect tests/trino, which needs the cluster")


def pytest_ignore_collect(collection_path, config):
    return (collection_path == config.rootpath / "tests" / "trino" and not config.getoption("trino")) or None


@pytest.fixture(scope="session")
def urls():
    """The URL of each test server: `postgresql`, `mysql`, `mongodb` and `neo4j`."""
    return running_urls()
