"""W3C's SERVICE tests, and its evaluation tests with the data behind an endpoint."""

from contextlib import ExitStack, contextmanager

import pyoxigraph as ox
import pytest

from mediator.config import SourceConfig
from mediator.terms.term import iri
from tests.support import w3c
from tests.support.answers import Table
from tests.support.endpoints import config_of, file_source, stand_in, unavailable
from tests.support.engines import ask, opened
from tests.support.people import served

# By suite first: their temporary paths differ between the processes that must agree on the order.
_CASES = sorted(w3c.evaluation_cases(), key=lambda x: (str(x).rpartition("/")[0], x.data, tuple(x.graphs)))
_DOWN = "http://invalid.endpoint.org/sparql"
_NEVER_CALLED = "http://example3.org/sparql"


@contextmanager
def _mediator(folder, document, services=()):
    """The URL of the mediator's own server over N-Quads."""
    folder.mkdir()
    (folder / "data.nq").write_text(document, "utf-8")
    (path := folder / "mediator.toml").write_text(
        f'[sources.data]\nurl = "data.nq"\n[server]\nservices = {list(services)}\n'
    )
    with served(path) as client:
        yield client.url


def _document(quads):
    return ox.serialize(quads, format=ox.RdfFormat.N_QUADS).decode()


@pytest.mark.parametrize("case", w3c.federation_cases(), ids=str)
async def test_service(case, tmp_path):
    with ExitStack() as stack:
        local = {
            name: stack.enter_context(stand_in(instead=unavailable)).url for name in (_DOWN, _NEVER_CALLED)
        }
        # The first endpoint calls the others, in a nested SERVICE.
        for number, name in enumerate(sorted(case.services, reverse=True)):
            document = _document(quad for path in case.services[name] for quad in w3c.read_rdf(path))
            local[name] = stack.enter_context(_mediator(tmp_path / str(number), document, local.values()))

        def localised(text):
            for name, url in local.items():
                text = text.replace(f"<{name}>", f"<{url}>")
            return text

        data = file_source(tmp_path, localised(_document(case.quads())))
        listed = [url for name, url in local.items() if name != _NEVER_CALLED]
        async with opened(config_of(tmp_path, data, services=listed)) as engine:
            variables, rows = await ask(engine, localised(case.text))
    names = {iri(url): iri(name) for name, url in local.items()}
    case.check(Table(variables, [tuple(names.get(term, term) for term in row) for row in rows]))


@pytest.fixture(scope="module")
def empty():
    with stand_in() as endpoint:
        yield endpoint.source("empty")


@pytest.fixture(scope="module")
def configs(empty, tmp_path_factory):
    """Gives two configurations over a case's data. Cases with the same data share a server."""
    last = {}

    def start(case):
        if (key := (case.data, tuple(case.graphs))) not in last:
            stack.close()
            last.clear()
            folder = tmp_path_factory.mktemp("w3c")
            url = stack.enter_context(_mediator(folder / "remote", _document(case.quads())))
            remote = SourceConfig("remote", "sparql", url)
            last[key] = [config_of(folder, remote, other) for other in (file_source(folder), empty)]
        return last[key]

    with ExitStack() as stack:
        yield start


@pytest.mark.parametrize("case", _CASES, ids=str)
async def test_from_an_endpoint(case, configs):
    """Beside a file, the endpoint gets whole subqueries. Beside another endpoint, it gets single patterns."""
    for config in configs(case):
        async with opened(config) as engine:
            case.check(await ask(engine, case.text, base=case.base))
