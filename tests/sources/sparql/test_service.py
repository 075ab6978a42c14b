"""SERVICE and SERVICE SILENT."""

import asyncio
from dataclasses import replace

import pytest
from aiohttp import web

from mediator.errors import LimitError, QueryError, ServiceRefusedError, SourceError
from mediator.execute.journal import journal
from tests.support import engines
from tests.support.endpoints import PREFIXES, unavailable

LOCAL = ':ada :name "Ada" . :bob :name "Bob" .'
AGES = ":ada :age 36 . :cy :age 5 ."


@pytest.mark.parametrize("listing", [False, True])
@pytest.mark.parametrize(
    "pattern",
    [
        "SERVICE <{other}> {{ ?s ?p ?o }}",
        "SERVICE SILENT <{other}> {{ ?s ?p ?o }}",
        "SERVICE <{listed}/more> {{ ?s ?p ?o }}",
        "SERVICE <{listed}> {{ SERVICE SILENT <{other}> {{ ?s ?p ?o }} }}",
        "SERVICE <{listed}> {{ ?s :at ?e SERVICE ?e {{ ?s ?p ?o }} }}",
        "VALUES ?e {{ <{listed}> <{other}> }} SERVICE SILENT ?e {{ ?s ?p ?o }}",
        "BIND('{listed}' AS ?e) SERVICE ?e {{ ?s ?p ?o }}",
        "?s :name ?n FILTER EXISTS {{ SERVICE <{other}> {{ ?s ?p ?o }} }}",
    ],
)
async def test_what_is_not_listed_is_refused(serve, mediate, pattern, listing):
    listed, other = serve(), serve()
    ask = await mediate(local=LOCAL, services=[listed.url] * listing)
    with pytest.raises(ServiceRefusedError, match=r"services under \[server\]"):
        await ask("SELECT * { " + pattern.format(listed=listed.url, other=other.url) + " }")
    assert not listed.queries + other.queries


@pytest.mark.parametrize("silent", ["", "SILENT"])
async def test_a_join_sends_its_keys(serve, mediate, silent):
    remote = serve(AGES)
    ask = await mediate(local=LOCAL, services=[remote.url])
    call = f"SERVICE {silent} <{remote.url}> {{ ?s :age ?a }}"
    assert await ask(f"SELECT ?n ?a {{ ?s :name ?n {call} }}") == ["Ada 36"]
    assert await ask(f"SELECT ?n ?a {{ ?s :name ?n OPTIONAL {{ {call} }} }}") == ["Ada 36", "Bob -"]
    assert await ask(f"SELECT ?a {{ ?s :name 'Nobody' {call} }}") == []
    assert len(remote.queries) == 2
    assert all("VALUES ?s" in text for text in remote.queries)


@pytest.mark.parametrize(
    ("pattern", "rows"),
    [
        ("SELECT ?s ?a { ?s :age ?a } ORDER BY ?a LIMIT 1", []),
        ("?x :age ?a OPTIONAL { ?x :twin ?s }", ["Ada 36", "Ada 5", "Bob 36", "Bob 5"]),
        ("?x :age ?a FILTER(!BOUND(?s) && ?a > 9)", ["Ada 36", "Bob 36"]),
        (":cy :age 5", ["Ada -", "Bob -"]),
        ("?s :age [] . [] :age ?a", ["Ada 36", "Ada 5"]),
    ],
)
async def test_keys_do_not_change_a_patterns_meaning(serve, mediate, pattern, rows):
    remote = serve(AGES)
    ask = await mediate(local=LOCAL, services=[remote.url])
    assert await ask(f"SELECT ?n ?a {{ ?s :name ?n SERVICE <{remote.url}> {{ {pattern} }} }}") == rows


async def test_a_listed_endpoint_is_no_part_of_the_graph(serve, mediate):
    remote = serve(AGES)
    assert await (await mediate(local=LOCAL, services=[remote.url]))("SELECT ?a { ?s :age ?a }") == []
    assert not remote.queries


@pytest.mark.parametrize("as_source", [False, True])
async def test_the_configured_login_is_used(serve, mediate, as_source):
    remote = serve(AGES, login="Basic dTpwYXNz")
    url = remote.url.replace("//", "//u:pass@") + "?key=hush"
    sources = [replace(remote.source(), url=url)] * as_source
    ask = await mediate(*sources, services=[url] * (not as_source))
    query = f"SELECT ?a {{ SERVICE <{remote.url}> {{ :ada :age ?a }} }}"
    assert await ask(query) == ["36"]
    assert not [secret for secret in ("pass", "hush") if secret in await ask.explain(query)]


async def test_silent_makes_a_failure_the_empty_solution(serve, mediate):
    down, up = serve(AGES, instead=unavailable), serve(AGES)
    ask = await mediate(local=LOCAL, services=[down.url, up.url])
    call = f"<{down.url}> {{ ?s :age ?a }}"
    with pytest.raises(SourceError, match=rf"{down.url}.*503"):
        await ask(f"SELECT ?a {{ SERVICE {call} }}")
    assert await ask(f"SELECT ?a {{ SERVICE SILENT {call} }}") == ["-"]
    assert await ask(f"SELECT (COUNT(*) AS ?n) {{ SERVICE SILENT {call} }}") == ["1"]
    assert await ask(f"SELECT ?a {{ SERVICE SILENT {call} FILTER(?a > 1) }}") == []
    assert await ask(f"ASK {{ SERVICE SILENT {call} }}") is True
    both = (
        f"SELECT ?n ?a ?b {{ ?s :name ?n SERVICE SILENT {call} SERVICE SILENT <{up.url}> {{ ?s :age ?b }} }}"
    )
    assert await ask(both) == ["Ada - 36"]
    down.instead = None
    assert await ask(both) == ["Ada 36 36"]


async def test_silent_drops_the_rows_from_before_a_failure(serve, mediate):
    remote = serve("".join(f":i{n} :age {n} .\n" for n in range(1500)))

    async def fail_second(request, reply):
        return web.Response(status=500) if "/i1499>" in remote.queries[-1] or remote.queries[1:] else reply

    remote.instead = fail_second
    ask = await mediate(services=[remote.url])
    keys = " ".join(f":i{n}" for n in range(1500))
    pattern = f"VALUES ?s {{ {keys} }} SERVICE SILENT <{remote.url}> {{ ?s :age ?a }}"
    assert await ask(f"SELECT ?a {{ {pattern} }}") == ["-"] * 1500


async def test_silent_gives_up_on_an_endpoint_that_hangs(serve, mediate):
    async def never(request, reply):
        await asyncio.Event().wait()

    remote = serve(instead=never)
    ask = await mediate(services=[remote.url])
    query = f"{PREFIXES} SELECT ?a {{ SERVICE SILENT <{remote.url}> {{ ?s :age ?a }} }}"
    assert (await engines.ask(ask.engine, query, timeout=2)).rows == [(None,)]


async def test_a_variable_calls_only_the_endpoints_that_it_takes(serve, mediate):
    first, second, idle, unlisted = serve(":x :v 1 ."), serve(":x :v 2 ."), serve(), serve()
    local = f":a :at <{first.url}>, <{second.url}> . :b :at <{second.url}>, <{unlisted.url}> ."
    ask = await mediate(local=local, services=[first.url, second.url, idle.url])
    call = "SERVICE ?e { :x :v ?v }"
    assert await ask(f"SELECT ?v {{ :none :at ?e {call} }}") == []
    assert await ask(f"SELECT ?v {{ :b :at ?e {call} FILTER(?e != <{unlisted.url}>) }}") == ["2"]
    assert not first.queries
    assert await ask(f"SELECT ?v {{ {call} :a :at ?e }}") == ["1", "2"]
    assert await ask(f"SELECT ?v {{ :a :at ?e OPTIONAL {{ {call} FILTER(?v > 1) }} }}") == ["-", "2"]
    with pytest.raises(ServiceRefusedError, match=unlisted.url):
        await ask(f"SELECT ?v {{ :b :at ?e {call} }}")
    with pytest.raises(QueryError, match=r"SERVICE \?e needs a pattern"):
        await ask(f"SELECT ?v {{ {call} }}")
    assert not idle.queries + unlisted.queries


async def test_the_rows_that_name_endpoints_are_counted(serve, mediate):
    called = serve(":x :v 1 .")
    directory = serve(f":a :at <{called.url}> . :b :at <{called.url}> .")
    query = "SELECT ?v { :a :at ?e SERVICE ?e { :x :v ?v } }"
    journal.set((entries := []).append)
    assert await (await mediate(directory.source(), services=[called.url]))(query) == ["1"]
    assert entries[0].reads["remote"] == len(directory.queries) == 2
    with pytest.raises(LimitError, match="more than 1 rows of source 'remote'"):
        await (await mediate(directory.source(row_limit=1), services=[called.url]))(query)


async def test_one_call_may_name_the_next(serve, mediate):
    second = serve(":x :v 2 .")
    first = serve(f":x :next <{second.url}> .")
    ask = await mediate(services=[first.url, second.url])
    pattern = f"BIND(<{first.url}> AS ?e) SERVICE ?e {{ :x :next ?f }} SERVICE ?f {{ :x :v ?v }}"
    assert await ask(f"SELECT ?v {{ {pattern} }}") == ["2"]


async def test_two_calls_share_no_blank_node(serve, mediate):
    remote = serve("[] :p 1; :q 2 .")
    ask = await mediate(services=[remote.url])
    call = f"SERVICE <{remote.url}>"
    assert await ask(f"SELECT ?x ?y {{ {call} {{ ?s :p ?x; :q ?y }} }}") == ["1 2"]
    assert await ask(f"SELECT ?x ?y {{ {call} {{ ?s :p ?x }} {call} {{ ?s :q ?y }} }}") == []
