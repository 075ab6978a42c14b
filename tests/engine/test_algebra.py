"""Algebra that engines of this kind get wrong, on every store."""

from dataclasses import replace

import pytest

from mediator.execute import schedule
from tests.support.engines import opened
from tests.support.given import Asker, Given

SQL = ("postgresql", "mysql", "sqlite", "duckdb", "parquet")


async def test_a_repeated_row_gives_each_triple_once(given, store):
    async with given(
        Given(store, "id:int v:text", [(1, "a"), (1, "a")], "p/{id}", {"v": "v"}, cls="P")
    ) as ask:
        assert await ask("SELECT ?s ?o { ?s ?p ?o }") == ["p/1 P", "p/1 a"]


async def test_without_a_key_a_star_crosses_rows(given, store):
    rows = [(1, "a", "x"), (1, "b", "y")]
    async with given(Given(store, "id:int u:text v:text", rows, "p/{id}", {"u": "u", "v": "v"})) as ask:
        assert await ask("SELECT ?u ?v { ?s :u ?u; :v ?v }") == ["a x", "a y", "b x", "b y"]


async def test_a_person_in_two_sources_counts_once(given, store, other):
    here = Given(store, "id:int", [(1,), (2,)], "p/{id}", key="id", cls="P", name="a")
    async with given(here, replace(here, store=other, rows=[(2,), (3,)], name="b")) as ask:
        assert await ask("SELECT (COUNT(*) AS ?n) { ?s a :P }") == ["3"]


async def test_a_range_gives_each_member_once(given, store):
    items = Given(store, "id:int c:int", [(1, 9), (2, 9), (3, 9)], "i/{id}", {"in": "c/{c}"}, "id")
    async with given(items, ontology=":in rdfs:range :Category .") as ask:
        assert await ask("SELECT ?c { ?c a :Category }") == ["c/9"]
        assert await ask("SELECT ?c { :in rdfs:range ?c }") == ["Category"]


async def test_minus_keeps_its_variables_to_itself(given, store):
    rows = [(1, 5, None), (2, None, 6), (3, None, None)]
    async with given(
        Given(store, "id:int p:int q:int", rows, "i/{id}", {"p": "p", "q": "q"}, "id", "I")
    ) as ask:
        assert await ask("SELECT ?s ?z { ?s a :I MINUS { ?s :p ?z } MINUS { ?s :q ?z } }") == ["i/3 -"]
        assert await ask("SELECT ?s ?n { BIND(:none AS ?s) OPTIONAL { ?s :p ?n } }") == ["none -"]


@pytest.mark.parametrize("rows", [9, 10, 11])
async def test_optional_into_another_source_keeps_every_row(given, store, other, rows, monkeypatch):
    monkeypatch.setattr(schedule, "MOST_KEYS", 10)
    monkeypatch.setattr(schedule, "_FEW_KEYS", 10)
    left = Given(other, "id:int", [(n,) for n in range(rows)], "p/{id}", key="id", cls="P", name="a")
    right = Given(
        store, "id:int v:int", [(n, n) for n in range(100, 200)], "p/{id}", {"v": "v"}, "id", name="b"
    )
    async with given(left, right) as ask:
        assert await ask("SELECT ?s ?v { ?s a :P OPTIONAL { ?s :v ?v } }") == sorted(
            f"p/{n} -" for n in range(rows)
        )


@pytest.mark.parametrize("store", SQL)
async def test_a_filter_stays_outside_a_view_with_a_limit(given, store):
    query = "SELECT id FROM t ORDER BY id LIMIT 2"
    async with given(
        Given(store, "id:int", [(n,) for n in range(1, 6)], "p/{id}", cls="P", query=query)
    ) as ask:
        assert await ask("SELECT ?s { ?s a :P }") == ["p/1", "p/2"]
        assert not await ask("ASK { <p/4> a :P }")


async def test_sql_that_the_parser_cannot_read_is_an_opaque_view(given):
    query = "SELECT id FROM t WHERE id OPERATOR(pg_catalog.>) ALL (VALUES (1)) AND |/ id > 0 -- a note"
    async with given(Given("postgresql", "id:int", [(1,), (2,)], "p/{id}", cls="P", query=query)) as ask:
        assert await ask("SELECT ?s { ?s a :P }") == ["p/2"]


async def test_parent_and_child_each_read_their_own_id(given, store):
    link = {"in": 'rr:parentTriplesMap :b; rr:joinCondition [ rr:child "code"; rr:parent "code" ]'}
    child = Given(store, "id:int code:text", [(1, "x"), (2, "X")], "c/{id}", link, name="a")
    async with given(child, Given(store, "id:int code:text", [(9, "x")], "p/{id}", name="b")) as ask:
        assert await ask("SELECT ?s ?o { ?s :in ?o }") == ["c/1 p/9"]


@pytest.mark.parametrize("store", ["postgresql", "mysql", "sqlite", "duckdb", "mongodb", "csv", "json"])
async def test_a_yarrrml_condition_excludes_rows(given, store, tmp_path):
    config = given.config(Given(store, "id:int v:text", [(1, "yes"), (2, "no"), (3, None)], "p/{id}"))
    (file := tmp_path / "mapping.yml").write_text("""
mappings:
  t:
    sources: [{table: t}]
    s: http://e.org/p/$(id)
    po: [[a, http://e.org/P~iri]]
    condition: {function: equal, parameters: [[str1, $(v)], [str2, "yes"]]}
""")
    config.sources[store] = replace(config.sources[store], mappings=(file,))
    async with opened(config) as engine:
        assert await Asker(engine)("SELECT ?s { ?s a :P }") == ["p/1"]


async def test_a_path_follows_a_chain_and_stops_at_a_cycle(given, store):
    rows = [(n, n + 1) for n in range(120)] + [(120, 118)]
    async with given(Given(store, "id:int up:int", rows, "p/{id}", {"up": "p/{up}"}, "id")) as ask:
        assert await ask("SELECT ?o { <p/117> :up+ ?o }") == ["p/118", "p/119", "p/120"]
        assert await ask("SELECT (COUNT(*) AS ?n) { <p/0> :up* ?o }") == ["121"]
        assert await ask("SELECT ?s { ?s :up+ <p/2> }") == ["p/0", "p/1"]


async def test_describe_follows_blank_nodes(given, store):
    blank = 'rr:template "b{id}"; rr:termType rr:BlankNode'
    people = Given(store, "id:int", [(1,), (2,)], "p/{id}", {"home": blank}, "id", name="a")
    async with given(
        people, Given(store, "id:int c:text", [(1, "Oslo"), (2, "Rome")], blank, {"city": "c"}, name="b")
    ) as ask:
        assert await ask("DESCRIBE <p/1>") == ["b1 city Oslo", "p/1 home b1"]
        assert await ask('DESCRIBE ?s { ?s :home/:city "Rome" }') == ["b2 city Rome", "p/2 home b2"]
