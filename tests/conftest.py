import pytest

from tests.support.servers import running_urls


@pytest.fixture(scope="session")
def urls():
    """The URL of each test server: `postgresql`, `mysql`, `mongodb` and `neo4j`."""
    return running_urls()
