"""Terms that engines of this kind get wrong, on every store."""

from datetime import UTC, datetime

import pyoxigraph as ox
import pytest

from mediator import Mediator
from tests.support.given import PROLOGUE, Given


async def test_a_template_encodes_and_is_inverted_exactly(given, store):
    async with given(Given(store, "n:text v:int", [("L'Île 5%/x", 1)], "c/{n}", {"v": "v"}, "n")) as ask:
        assert await ask("SELECT ?s { ?s :v ?v }") == ["c/L%27Île%205%25%2Fx"]
        assert await ask("SELECT ?v { <c/L%27Île%205%25%2Fx> :v ?v }") == ["1"]
        assert await ask("SELECT ?v { <c/L%27Île%205%25%2fx> :v ?v }") == []


async def test_an_integer_key_has_one_spelling(given, store):
    async with given(Given(store, "id:int", [(7,)], "p/{id}", key="id", cls="P")) as ask:
        for key in ("7", "007", "abc", "99999999999999999999", "7", "%00"):
            assert await ask(f"ASK {{ <p/{key}> a :P }}") is (key == "7")


async def test_two_rows_may_make_one_iri(given, store):
    rows = [("x-y", "z", 1), ("x", "y-z", 2)]
    async with given(Given(store, "a:text b:text v:int", rows, "k/{a}-{b}", {"v": "v"}, "a b", "K")) as ask:
        assert await ask("SELECT ?s { ?s a :K }") == ["k/x-y-z"]
        assert await ask("SELECT ?v { <k/x-y-z> :v ?v }") == ["1", "2"]
        assert await ask("SELECT ?v ?w { ?s :v ?v, ?w }") == ["1 1", "1 2", "2 1", "2 2"]


@pytest.mark.parametrize("texts_here", [True, False])
async def test_an_integer_key_joins_its_own_text_only(given, store, other, texts_here):
    here, there = (store, other) if texts_here else (other, store)
    texts = Given(
        here, "id:text w:text", [("7", "seven"), ("07", "padded")], "p/{id}", {"w": "w"}, "id", name="a"
    )
    numbers = Given(there, "id:int v:int", [(7, 1)], "p/{id}", {"v": "v"}, "id", name="b")
    async with given(texts, numbers) as ask:
        assert await ask("SELECT ?w { ?s :v ?v; :w ?w }") == ["seven"]


async def test_an_iri_column_joins_a_template(given, store):
    rows = [(1, "http://e.org/p/a%20b"), (2, "http://e.org/p/a%20c")]
    links = Given(
        store, "id:int u:text", rows, "l/{id}", {"to": 'rr:column "u"; rr:termType rr:IRI'}, name="a"
    )
    async with given(links, Given(store, "n:text", [("a b",)], "p/{n}", cls="P", name="b")) as ask:
        assert await ask("SELECT ?s { ?s :to [ a :P ] }") == ["l/1"]


def test_blank_nodes_stay_apart_in_output_that_parses(given, store, tmp_path):
    table = Given(store, "k:text", [("a b",), ("a_b",)], 'rr:column "k"; rr:termType rr:BlankNode', cls="B")
    with Mediator(given.config(table)) as mediator:
        mediator.materialize(file := tmp_path / "out.nq")
    assert len({quad.subject for quad in ox.parse(path=file)}) == 2


async def test_values_keep_their_exact_form_and_null_gives_no_triple(given, store):
    moment = datetime(2031, 3, 3, 19, 30, tzinfo=UTC)
    rows = [(1, 9007199254740993, True, 0.25, moment, 2), (2, None, None, None, None, None)]
    properties = {name: name for name in "nbdt"} | {"f": "p/{f}"}
    async with given(
        Given(store, "id:int n:int b:bool d:double t:instant f:int", rows, "p/{id}", properties)
    ) as ask:
        assert await ask("SELECT ?s ?p ?o { ?s ?p ?o }") == [
            "p/1 b true",
            "p/1 d 2.5E-1",
            "p/1 f p/2",
            "p/1 n 9007199254740993",
            "p/1 t 2031-03-03T19:30:00Z",
        ]


async def test_one_and_zero_mapped_as_booleans_are_true_and_false(given, store):
    flag = {"f": 'rr:column "f"; rr:datatype xsd:boolean'}
    async with given(Given(store, "id:int f:int", [(1, 1), (2, 0)], "p/{id}", flag, "id")) as ask:
        assert await ask("SELECT ?s ?f { ?s :f ?f }") == ["p/1 true", "p/2 false"]
        assert (
            await ask("SELECT ?s { ?s :f true }") == await ask("SELECT ?s { ?s :f ?f FILTER(?f) }") == ["p/1"]
        )
        assert (
            await ask("SELECT ?s { ?s :f false }")
            == await ask("SELECT ?s { ?s :f ?f FILTER(!?f) }")
            == ["p/2"]
        )


def test_awkward_text_survives_each_format(given, store, tmp_path):
    text = '\\ " \t \n 😀'
    with Mediator(given.config(Given(store, "id:int t:text", [(1, text)], "p/{id}", {"t": "t"}))) as mediator:
        for suffix in ("srj", "srx", "tsv"):
            mediator.export(PROLOGUE + "SELECT ?t { ?s :t ?t }", file := tmp_path / f"out.{suffix}")
            assert [row["t"].value for row in ox.parse_query_results(path=file)] == [text]
        for suffix in ("ttl", "nt", "rdf", "jsonld"):
            mediator.export(PROLOGUE + "CONSTRUCT WHERE { ?s :t ?t }", file := tmp_path / f"out.{suffix}")
            assert [quad.object.value for quad in ox.parse(path=file)] == [text]


async def test_constants_stay_text(given, store):
    texts = ["a' OR '1'='1", '"; --', "$where", "`/* ?", "%s \\' $1", "{0}"]
    async with given(
        Given(store, "id:int t:text", list(enumerate(texts)), "p/{id}", {"t": "t"}, "id")
    ) as ask:
        for number, text in enumerate(texts):
            literal = ox.Literal(text)
            assert await ask(f"SELECT ?s {{ ?s :t {literal} }}") == [f"p/{number}"]
            assert await ask(f"SELECT ?s {{ ?s :t ?t FILTER(CONTAINS(?t, {literal})) }}") == [f"p/{number}"]
        assert await ask('SELECT ?s { ?s :t "a\\u0000" }') == []


async def test_a_relative_iri_is_the_same_as_its_absolute_form(given, store):
    rows = [(1, "a"), (2, "http://e.org/a"), (3, "urn:x"), (4, None)]
    table = Given(store, "id:int u:text", rows, "l/{id}", {"to": 'rr:column "u"; rr:termType rr:IRI'}, "id")
    async with given(table) as ask:
        query = "SELECT ?o (COUNT(*) AS ?n) { ?s :to ?o } GROUP BY ?o"
        assert await ask(query) == ["a 2", "urn:x 1"]
