import pytest

from tests.sources.neo4j.graphs import Graph
from tests.support.servers import scratch_labels


@pytest.fixture
def graph(urls, tmp_path):
    with scratch_labels(urls["neo4j"]) as prefix:
        yield Graph(urls["neo4j"], prefix, tmp_path)
