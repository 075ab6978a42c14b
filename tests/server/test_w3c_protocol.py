"""The W3C protocol tests. Those that update must be refused, since the endpoint is read-only."""

import json

import pyoxigraph as ox
import pytest

from tests.support import w3c
from tests.support.people import served

CASES = w3c.protocol_cases()


@pytest.fixture(scope="module")
def endpoint(tmp_path_factory):
    graphs = {name: path for case in CASES for name, path in case.graphs.items()}
    config = tmp_path_factory.mktemp("protocol") / "mediator.toml"
    sources = (
        f'[sources.g{number}]\nurl = {json.dumps(str(path))}\ngraph = "{name}"\n'
        for number, (name, path) in enumerate(graphs.items())
    )
    config.write_text("".join(sources))
    with served(config) as client:
        yield client


@pytest.mark.parametrize("case", CASES, ids=str)
def test_protocol(endpoint, case):
    exchange = case.exchanges[0]
    target = exchange.target.replace("/sparql/", "/sparql", 1)
    reply = endpoint.send(exchange.method, target, exchange.body or None, exchange.headers)
    if "/update_" in case.name:
        assert (reply.status, "read-only" in reply.text) == (400, True)
        return
    assert reply.status // 100 in exchange.statuses, reply.text
    media_type = reply.headers["Content-Type"]
    if exchange.format == "RDF":
        assert len(list(ox.parse(reply.text, ox.RdfFormat.from_media_type(media_type)))) == (
            b"CONSTRUCT" in exchange.body
        )
    elif exchange.format:
        result = ox.parse_query_results(reply.text, ox.QueryResultsFormat.from_media_type(media_type))
        assert isinstance(result, ox.QueryBoolean if exchange.format == "boolean" else ox.QuerySolutions)
        assert exchange.boolean is None or bool(result) == exchange.boolean
