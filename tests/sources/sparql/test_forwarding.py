"""With one endpoint as the only source, queries are sent on whole."""

import pytest

from mediator.errors import QueryError, QuerySyntaxError, ServiceRefusedError
from mediator.sparql.algebra import Dataset
from tests.support.endpoints import EX, PREFIXES
from tests.support.engines import ask
from tests.support.people import served

DATA = ":a :p :b . :b :p [ :q 1 ] . :g { :a :p :c }"


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("SELECT * { :a :p+/:q ?o } # as it was typed", ["1"]),
        ("ASK { :a :p :b }", True),
        ("ASK { :a :p :a }", False),
        ("CONSTRUCT { ?o :of :a } { :a :p ?o }", ["b of a"]),
        ("DESCRIBE :a", ["a p b"]),
        ("SELECT ?o FROM :g { :a :p ?o }", ["c"]),
    ],
)
async def test_the_text_is_sent_as_it_is(serve, mediate, query, expected):
    remote = serve(DATA)
    mediator = await mediate(remote.source(), local=None)
    assert await mediator(query) == expected
    assert [text.endswith("\n" + query) for text in remote.queries] == [True]
    plan = await mediator.explain(query, analyze=True)
    assert "is sent the query whole" in plan and query in plan and "Result:" in plan


async def test_a_requests_dataset_and_base_hold(serve, mediate):
    engine = (await mediate(serve(DATA).source(), local=None)).engine
    query = PREFIXES + "ASK FROM :none { :a :p :c }"
    assert await ask(engine, query, dataset=Dataset((EX + "g",), ())) is True
    assert await ask(engine, "ASK { <a> <p> <b> }", base=EX) is True
    with pytest.raises(QueryError, match="not an IRI"):
        await ask(engine, query, dataset=Dataset(("a> <b",), ()))


@pytest.mark.parametrize("text", ["DROP ALL", "SELECT * { ?s ?p }", "ASK {} ; DROP ALL"])
async def test_updates_and_bad_queries_stop_here(serve, mediate, text):
    remote = serve(DATA)
    with pytest.raises(QuerySyntaxError):
        await (await mediate(remote.source(), local=None))(text)
    assert not remote.queries


async def test_only_a_listed_service_is_left_to_the_endpoint(serve, mediate):
    remote, listed, other = serve(DATA), serve(":b :r 2 ."), serve()
    mediator = await mediate(remote.source(), local=None, services=[listed.url])
    for hidden in (f"SERVICE <{other.url}> {{}}", f"FILTER EXISTS {{ SERVICE SILENT <{other.url}> {{}} }}"):
        with pytest.raises(ServiceRefusedError):
            await mediator(f"SELECT * {{ ?s ?p ?o {hidden} }}")
    assert await mediator(f"ASK {{ # \\u000A SERVICE <{other.url}> {{}}\n }}") is True
    assert not [text for text in remote.queries if other.url in text]
    assert await mediator(f"SELECT ?v {{ :a :p ?o SERVICE <{listed.url}> {{ ?o :r ?v }} }}") == ["2"]
    assert "SERVICE" in remote.queries[-1]
    assert not other.queries


def test_over_http(serve, tmp_path):
    remote, other = serve(DATA), serve()
    (path := tmp_path / "mediator.toml").write_text(f'[sources.remote]\nurl = "{remote.url}"\n')
    with served(path) as client:
        reply = client.query(PREFIXES + "SELECT ?o ?none { :a :p ?o }", {"Accept": "text/csv"})
        assert reply.text.split() == ["o,none", EX + "b,"]
        assert (
            f"<{EX}q>"
            in client.query("CONSTRUCT WHERE { ?s ?p ?o }", {"Accept": "application/n-triples"}).text
        )
        assert client.query(f"ASK {{ SERVICE <{other.url}> {{}} }}").status == 403
        remote.login = "Basic other"
        assert client.query("ASK {}").status == 502
