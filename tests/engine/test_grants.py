"""Limits on what a user sees, where the data itself names classes, properties and graphs."""

import sqlite3
from contextlib import asynccontextmanager, closing

import pytest

from mediator.config import Grant
from mediator.errors import AccessError, ConfigError, SourceError
from mediator.execute.outline import outline
from mediator.execute.view import View
from tests.differential.worlds import EX
from tests.support.given import Asker, Given

TYPE = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>"
ALL = "SELECT ?s ?p ?o { ?s ?p ?o FILTER(?p != <http://www.w3.org/1999/02/22-rdf-syntax-ns#type>) }"


@asynccontextmanager
async def limited(ask, sources=None, **names):
    grant = Grant(sources, **{key: frozenset(EX + x for x in text.split()) for key, text in names.items()})
    view = View(ask.engine, grant)
    await view.open()
    try:
        yield Asker(view)
    finally:
        await view.close()


def people(store):
    rows = [(1, "Doctor", "Ann"), (2, "Patient", "Bo")]
    return Given(store, "id:int role:text name:text", rows, "p/{id}", {TYPE: "{role}", "name": "name"}, "id")


@pytest.mark.parametrize("grant", [{"classes": "Doctor"}, {"hidden_classes": "Patient"}])
async def test_a_class_from_a_column_limits_another_source(given, store, other, grant):
    notes = Given(
        other, "id:int sees:int", [(1, 2), (2, 1), (1, 1)], "p/{id}", {"sees": "p/{sees}"}, name="n"
    )
    async with given(people(store), notes) as ask, limited(ask, **grant) as user:
        assert await user(ALL) == ["p/1 name Ann", "p/1 sees p/1"]
        assert await user("SELECT ?s ?c { ?s a ?c }") == ["p/1 Doctor"]
        assert await user("SELECT ?o { <p/1> (:sees|^:sees)+ ?o }") == ["p/1"]
        assert not await user("ASK { ?s ?p 'Bo' }")
        assert await ask("ASK { ?s ?p 'Bo' }")


@pytest.mark.parametrize("store", ["postgresql", "mongodb", "neo4j", "json"])
async def test_one_allowed_element_of_an_array_does_not_show_the_others(given, store):
    table = Given(store, "id:int roles:text[]", [(1, ["Doctor", "Donor"])], "p/{id}", {TYPE: "{roles}"}, "id")
    async with given(table) as ask, limited(ask, classes="Doctor") as user:
        assert await user("SELECT ?c { ?s a ?c }") == ["Doctor"]


async def test_nothing_is_inferred_from_a_hidden_property(given):
    table = Given("sqlite", "id:int load:int", [(1, 40)], "p/{id}", {"viralLoad": "load"}, "id", "Patient")
    ontology = ":viralLoad rdfs:domain :Infected ; rdfs:subPropertyOf :result ; rdfs:label 'viral load' ."
    async with given(table, ontology=ontology) as ask, limited(ask, hidden_properties="viralLoad") as user:
        assert await user("SELECT ?o { <p/1> ?p ?o }") == ["Patient"]
        assert "viral" not in repr(await outline(user.engine)).lower()


async def test_a_hidden_member_is_hidden_under_its_other_iris(given):
    canonical = "<https://w3id.org/obda/vocabulary#isCanonicalIRIOf>"
    same = Given("sqlite", "a:int b:int", [(1, 11), (2, 12)], "p/{a}", {canonical: "lab/{b}"}, name="same")
    lab = Given("sqlite", "id:int v:int", [(11, 5), (12, 6)], "lab/{id}", {"v": "v"}, "id", name="lab")
    async with given(people("sqlite"), same, lab) as ask:
        for grant in ({"classes": "Doctor"}, {"hidden_classes": "Patient"}):
            async with limited(ask, **grant) as user:
                assert await user("SELECT ?s ?v { ?s :v ?v }") == ["p/1 5"]


async def test_a_source_limit_keeps_the_plan_and_others_do_not(given):
    other = Given("duckdb", "id:int v:int", [(1, 5)], "p/{id}", {"v": "v"}, "id", name="other")
    async with given(people("sqlite"), other) as ask:
        async with limited(ask, sources=frozenset({"duckdb"})) as user:
            assert await user(ALL) == ["p/1 v 5"]
            assert "sqlite" not in (plan := await user.explain(ALL, analyze=True))
            assert "SELECT" in plan
        async with limited(ask, sources=frozenset({"duckdb"}), hidden_classes="Patient") as user:
            assert (await user.explain(ALL)).startswith("Sources asked: duckdb\n")
            with pytest.raises(AccessError):
                await user.explain(ALL, analyze=True)


@pytest.mark.parametrize("grant", [{"classes": "Doctor"}, {"hidden_classes": "Patient"}])
async def test_nothing_is_shown_while_the_source_of_the_classes_is_out(given, grant):
    other = Given("duckdb", "id:int v:int", [(1, 5), (2, 6)], "p/{id}", {"v": "v"}, "id", name="other")
    async with given(people("sqlite"), other) as ask, limited(ask, **grant) as user:
        query = "SELECT ?v { ?s :v ?v }"
        assert await user(query) == ["5"]
        with closing(sqlite3.connect(ask.engine.config.sources["sqlite"].path)) as database:
            database.execute("DROP TABLE t")
        assert await ask(query) == ["5", "6"]
        with pytest.raises(SourceError):
            await user(query)


@pytest.mark.parametrize("grant", [{"classes": "Doctor"}, {"hidden_classes": "Patient"}])
async def test_repeated_rows_of_a_keyless_table_repeat_no_answer(given, store, grant):
    rows = [
        (1, "Doctor", "Ann"),
        (1, "Doctor", "Ann"),
        (1, None, "Nan"),
        (2, "Patient", "Bo"),
        (2, None, "B"),
    ]
    table = Given(store, "id:int role:text name:text", rows, "p/{id}", {TYPE: "{role}", "name": "name"})
    async with given(table) as ask, limited(ask, **grant) as user:
        assert await user("SELECT ?name { ?s :name ?name }") == ["Ann", "Nan"]


async def test_a_graph_from_a_column_is_limited(given, store):
    subject = f'rr:template "{EX}p/{{id}}"; rr:graphMap [ rr:template "{EX}{{ward}}" ]'
    table = Given(
        store, "id:int ward:text v:int", [(1, "east", 5), (2, "west", 6)], subject, {"v": "v"}, "id"
    )
    async with given(table) as ask, limited(ask, graphs="east") as user:
        assert await user("SELECT ?g ?v { GRAPH ?g { ?s ?p ?v } }") == ["east 5"]
        assert await user("SELECT ?v FROM :east FROM :west { ?s :v ?v }") == ["5"]
        assert not await user("ASK { GRAPH :west { } }")


async def test_a_misspelt_name_is_refused(given):
    async with given(people("sqlite")) as ask:
        with pytest.raises(
            ConfigError, match=r"nmae> is not among the graph's properties; did you mean .*name"
        ):
            await View(ask.engine, Grant(hidden_properties=frozenset({EX + "nmae"}))).open()
