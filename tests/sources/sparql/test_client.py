"""The protocol, the formats, and endpoints that fail."""

import asyncio
import threading
from base64 import b64encode
from dataclasses import replace
from random import Random

import orjson
import pytest
from aiohttp import web

from mediator.errors import DeadlineError, SourceError
from mediator.sources.sparql import caps
from mediator.sources.sparql.replies import JsonReader, TsvReader, XmlReader, term_batch
from mediator.terms.term import iri, literal, tagged
from mediator.terms.vocabulary import BOOLEAN, DECIMAL, INTEGER
from tests.support.endpoints import EX, JSON, PREFIXES, TSV, XML, stand_in, unavailable
from tests.support.engines import ask

ALL = "SELECT ?o { ?s :p ?o }"
FORMATS = pytest.mark.parametrize("format", [JSON, XML, TSV], ids=["json", "xml", "tsv"])


@FORMATS
async def test_terms_survive_each_format(serve, mediate, beside, format):
    remote = serve(
        r':s :p "a\\\"\t\n<&>},{😀", "", "b"@en-GB, 7, 0.5, true, :é, "x"^^:t, [] .', format=format
    )
    mediator = await mediate(remote.source(), local=beside)
    rows = (await ask(mediator.engine, PREFIXES + "SELECT ?o ?none { ?s :p ?o }")).rows
    assert len(rows) == 9
    assert {term for term, none in rows if not term.is_blank and none is None} == {
        *(literal('a\\"\t\n<&>},{😀'), literal(""), tagged("b", "en-gb"), literal("x", EX + "t")),
        *(literal("7", INTEGER), literal("0.5", DECIMAL), literal("true", BOOLEAN), iri(EX + "é")),
    }


@pytest.mark.parametrize("seed", range(5))
def test_json_is_read_in_any_pieces(seed):
    random = Random(seed)
    texts = ["},{", '"}},{"', '"bindings": [', "]}}", "\\", "é" * 300, "}, {" * 2000]
    rows = [{"x": {"type": "literal", "value": random.choice(texts)}} if n % 9 else {} for n in range(1500)]
    parts = [("head", {"vars": ["bindings", "x"]}), ("results", {"bindings": rows})]
    body = orjson.dumps(dict(random.sample(parts, 2)), option=orjson.OPT_INDENT_2 * (seed % 2))
    reader, found, start = JsonReader(), [], 0
    while start < len(body):
        found += reader.feed(body[start : (start := start + random.randint(1, 200_000))])
    assert found
    assert found + reader.finish() == rows


@pytest.mark.parametrize(
    ("reader", "body"),
    [
        (JsonReader, b""),
        (JsonReader, b'{"error": "busy"}'),
        (JsonReader, b'{"results": {"bindings": [7]}}'),
        (JsonReader, b'{"results": {"bindings": [{"x": {"type": "uri"}}]}}'),
        (JsonReader, b'{"results": {"bindings": [{"x": {"type": "uri", "value": 7}}]}}'),
        (JsonReader, b'{"results": {"bindings": [{"x": {"type": "triple", "value": {}}}]}}'),
        (
            JsonReader,
            b'{"results": {"bindings": [{"x": {"type": "literal", "value": "", "datatype": "a b"}}]}}',
        ),
        (JsonReader, b'{"results": {"bindings": []}} ## Query cancelled'),
        (XmlReader, b"<html><body>Sign in</body></html>"),
        (XmlReader, b'<!DOCTYPE x [<!ENTITY a "b">]><x/>'),
        (TsvReader, b'"x"\n"http://e.org/a"\n'),
        (TsvReader, b"?x\n<a:b>\t<a:c>\n"),
        (TsvReader, b"?x\nword\n"),
        (TsvReader, b"?x\n1, 2\n"),
        (TsvReader, b"?x\n12"),
    ],
)
def test_what_is_not_results_is_refused(reader, body):
    with pytest.raises(ValueError, match=r"\w"):
        reading = reader()
        term_batch(reading.feed(body) + reading.finish(), ["x"], "")


@FORMATS
@pytest.mark.parametrize("query", [ALL, "CONSTRUCT WHERE { ?s :p ?o }"])
@pytest.mark.parametrize("announced", [True, False])
async def test_a_reply_that_is_cut_short_is_an_error(serve, mediate, format, query, announced):
    async def cut(request, reply):
        if not announced:
            return web.Response(body=reply.body[:-4], content_type=reply.content_type)
        response = web.StreamResponse(headers={"Content-Type": reply.content_type})
        await response.prepare(request)
        await response.write(reply.body[: reply.body.rfind(b"\n", 0, -1) + 1])
        request.transport.close()
        return response

    remote = serve(":s :p 1000, 2000, 3000 .", format=format)
    mediator = await mediate(remote.source(), local=None)
    remote.instead = cut
    with pytest.raises(SourceError, match=r"'remote'.*cut short"):
        await mediator(query)


async def test_rows_are_handed_on_before_the_reply_ends(serve, mediate, monkeypatch):
    monkeypatch.setattr(caps, "_HELD_ROWS", 10)
    remote, seen = serve("".join(f":s :p {n} .\n" for n in range(20_001))), threading.Event()

    async def in_two(request, reply):
        response = web.StreamResponse(headers={"Content-Type": reply.content_type})
        await response.prepare(request)
        await response.write(reply.body[:-100])
        await asyncio.to_thread(seen.wait, 30)
        await response.write(reply.body[-100:])
        return response

    mediator = await mediate(remote.source(), local=None)
    remote.instead = in_two
    batches = (await mediator.engine.run(PREFIXES + ALL, timeout=20)).batches
    rows = (await anext(batches)).rows
    seen.set()
    assert rows + sum([batch.rows async for batch in batches]) == 20_001


async def test_the_login_is_sent_and_never_shown(serve, mediate, beside):
    login = b64encode("reader:p@ss/w#rdé".encode()).decode()
    remote = serve(":s :p 1 .", login=f"Basic {login}")
    url = remote.url.replace("//", "//reader:p%40ss%2Fw%23rd%C3%A9@") + "?api_key=hush"
    mediator = await mediate(replace(remote.source(), url=url), local=beside)
    assert await mediator(ALL) == ["1"]
    remote.login = "Basic other"
    with pytest.raises(SourceError, match="HTTP 401") as caught:
        await mediator(ALL)
    shown = str(caught.value) + await mediator.explain(ALL)
    assert not [secret for secret in (login, "p@ss", "p%40ss", "hush") if secret in shown]


async def test_only_redirects_within_the_server_are_followed(serve, mediate):
    remote, other = serve(":s :p 1 ."), serve(":s :p 2 .")
    mediator = await mediate(remote.source())

    def to(location):
        async def redirect(request, reply):
            return (
                reply if request.path == "/new" else web.Response(status=302, headers={"Location": location})
            )

        return redirect

    remote.instead = to("/new")
    assert await mediator(ALL) == ["1"]
    for location, cause in ((other.url, "which is not followed"), ("/again", "too many times")):
        remote.instead = to(location)
        with pytest.raises(SourceError, match=cause):
            await mediator(ALL)
    assert not other.queries


async def test_a_web_page_is_not_an_endpoint(serve, mediate):
    async def page(request, reply):
        return web.Response(text="<html>Welcome</html>", content_type="text/html")

    mediator = await mediate(serve(instead=page).source())
    with pytest.raises(SourceError, match=r"'remote'.*text/html, not with SPARQL results"):
        await mediator(ALL)


async def test_the_first_query_after_an_outage_succeeds(mediate, beside):
    with stand_in(":s :p 1 .") as remote:
        mediator = await mediate(remote.source(), local=beside)
        assert await mediator(ALL) == ["1"]
    port = int(remote.url.split(":")[2].partition("/")[0])
    with stand_in(":s :p 2 .", port) as remote:
        assert await mediator(ALL) == ["2"]
        remote.instead = unavailable
        with pytest.raises(SourceError, match=r"'remote'.*HTTP 503.*closed for the night"):
            await mediator(ALL)
        assert (await mediator.engine.health())["remote"]
        remote.instead = None
        assert await mediator(ALL) == ["2"]


async def test_a_deadline_stops_the_request_and_frees_the_one_connection(serve, mediate, beside):
    remote, stopped = serve(":s :p 1; :q 2 ."), threading.Event()

    async def never(request, reply):
        try:
            await asyncio.Event().wait()
        finally:
            stopped.set()

    mediator = await mediate(remote.source(connections=1), local=beside)
    await mediator(ALL)
    remote.instead = never
    with pytest.raises(DeadlineError):
        await mediator.engine.explain(PREFIXES + ALL, analyze=True, timeout=0.5)
    assert await asyncio.to_thread(stopped.wait, 10)
    remote.instead = None
    assert await mediator("SELECT ?o { ?s :q ?o }") == ["2"]
