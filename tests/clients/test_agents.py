"""/mcp, through the SDK's client."""

import json
import logging
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.support import odd as notes
from tests.support.asking import EX

PREFIX = "PREFIX : <https://example.org/clinic#> "


@asynccontextmanager
async def agent(endpoint, token=None, **options):
    async with httpx2.AsyncClient(
        headers={"Authorization": f"Bearer {token}"} if token else {}, timeout=60
    ) as http:
        transport = streamable_http_client(endpoint.url.replace("sparql", "mcp"), http_client=http)
        async with Client(transport, **options) as client:
            yield client


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    assert json.loads(result.content[0].text) == result.structured_content
    return result.structured_content


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_from_the_schema_to_an_answer(endpoint, clinic, mode):
    async with agent(endpoint, mode=mode) as client:
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == ["search_schema", "ask", "query", "explain"]
        assert all(tool.annotations.read_only_hint for tool in tools)
        found = await call(client, "search_schema", words="physicians")
        (doctor,) = found["classes"]
        assert any(line.startswith(":worksAt (:Hospital") for line in doctor["properties"])
        query = f"{found['prefixes']} SELECT (COUNT(*) AS ?n) {{ ?x a {doctor['class']} }}"
        rows = {"capped": False, "columns": ["n"], "rows": [[len(clinic.records.doctors)]], "notices": []}
        assert await call(client, "query", query=query) == rows
        assert "Source care (mysql)" in (await call(client, "explain", query=query, analyze=True))["plan"]


async def test_ask_answers_or_declines(endpoint, clinic):
    async with agent(endpoint) as client:
        reply = await call(client, "ask", question="How many patients are there?")
        assert reply["rows"] == [[len(clinic.records.patients)]] and reply["reading"]
        reply = await call(client, "ask", question="Which hospitals have over 200 beds?")
        assert reply["query"] is None and reply["reason"] and "rows" not in reply


async def test_whatever_is_capped_says_so(endpoint):
    async with agent(endpoint) as client:
        hospitals = PREFIX + "SELECT * { ?x a :Hospital }"
        assert not (await call(client, "query", query=hospitals, limit=5))["capped"]
        for tool, arguments, said in (
            ("query", {"query": hospitals, "limit": 4}, "first 4 rows"),
            ("query", {"query": "SELECT * { ?s ?p ?o }", "limit": 1000}, "there are more"),
            ("query", {"query": f'SELECT ("{"x" * 3000}" AS ?long) {{}}'}, "Values are cut"),
            ("ask", {"question": "List all patients"}, "first 100 rows"),
            ("search_schema", {"limit": 2}, "2 of 13 classes"),
        ):
            reply = await call(client, tool, **arguments)
            assert reply["capped"] and said in reply["note"]
            assert len(json.dumps(reply)) < 60_000


async def test_values_are_exact(endpoint):
    day = '"2020-01-02"^^<http://www.w3.org/2001/XMLSchema#date>'
    values = f'1 2.5e0 0.10 true "a" "a"@en :x 9007199254740993 {day} UNDEF'
    async with agent(endpoint) as client:
        rows = (await call(client, "query", query=f"{PREFIX} SELECT * {{ VALUES ?v {{ {values} }} }}"))[
            "rows"
        ]
        assert (await call(client, "query", query="ASK {}"))["boolean"] is True
    typed = ['"0.10"^^xsd:decimal', '"9007199254740993"^^xsd:integer', '"2020-01-02"^^xsd:date']
    assert sorted(repr(value) for (value,) in rows) == sorted(
        map(repr, [1, 2.5, True, "a", '"a"@en', ":x", None, *typed])
    )


async def test_mistakes_are_explained_and_not_logged(endpoint, caplog):
    caplog.set_level(logging.WARNING)
    async with agent(endpoint) as client:
        reply = await call(client, "query", query=PREFIX + "SELECT * { ?x :worksat ?y }")
        assert reply["rows"] == []
        assert reply["notices"] == ["no mapping produces the property :worksat; did you mean :worksAt?"]
        for query, cause in (("SELECT * { ?s ?p }", "line 1, column 18"), ("CLEAR ALL", "update")):
            result = await client.call_tool("query", {"query": query})
            assert result.is_error and cause in result.content[0].text
    assert not caplog.records


async def test_an_agent_needs_a_token_and_sees_its_users_part(odd):
    users = f'[users.all]\ntoken = "one"\n[users.some]\ntoken = "two"\nhidden_properties = ["{EX}secret"]'
    endpoint = odd(users)
    assert endpoint.send("POST", "/mcp", b"{}", {"Content-Type": "application/json"}).status == 401
    for token, sees in (("one", True), ("two", False)):
        async with agent(endpoint, token) as client:
            assert (":secret" in str(await call(client, "search_schema"))) == sees
            assert ("hush" in str(await call(client, "query", query="SELECT * { ?s ?p ?o }"))) == sees
            near = await call(client, "query", query=notes.PREFIX + "ASK { ?s :secrets ?o }")
            assert ("did you mean" in near["notices"][0]) == sees
