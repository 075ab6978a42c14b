"""An endpoint as one source among others."""

import json
from dataclasses import replace

import pytest

from mediator.errors import LimitError, SourceError
from mediator.execute.check import check
from mediator.execute.journal import journal
from mediator.terms.term import literal
from tests.differential.trial import try_world
from tests.support.endpoints import PREFIXES, config_of, file_source
from tests.support.engines import ask, opened, rows_of
from tests.support.given import Asker

PEOPLE = """
:ada :name "Ada"; :age 36; :ward :w1; :knows :bob .
:bob :name "Bob"; :age 7; :ward :w1; :knows :cy .
:cy :name "Cy"@en; :ward :w2 .
:g1 { :ada :note "first" } :g2 { :bob :note "second" }
"""
ADDRESSES = """
:ada :address [ :city "Oslo"; :zip 1 ] . :bob :address [ :city "Lima" ] . :cy :address :home .
:home :city "Pune" . :ada :list (1 2 3) .
"""


@pytest.mark.parametrize(
    ("query", "rows", "sent"),
    [
        ("SELECT ?n { ?s :name ?n; :age ?a FILTER(?a > 10) }", ["Ada"], "FILTER"),
        ("SELECT ?s ?a { ?s :name ?n OPTIONAL { ?s :age ?a } }", ["ada 36", "bob 7", "cy -"], "OPTIONAL"),
        ("SELECT ?s { ?s :name ?n FILTER NOT EXISTS { ?s :age ?a } }", ["cy"], "NOT EXISTS"),
        ("SELECT ?s { ?s :name ?n MINUS { ?s :knows ?o } }", ["cy"], "NOT EXISTS"),
        ("SELECT ?x { { :ada :name ?x } UNION { :bob :age ?x } }", ["7", "Ada"], "UNION"),
        ("SELECT DISTINCT ?w { ?s :ward ?w }", ["w1", "w2"], "DISTINCT"),
        ("SELECT ?w (COUNT(*) AS ?n) { ?s :ward ?w } GROUP BY ?w", ["w1 2", "w2 1"], "GROUP BY"),
        ("SELECT (SUM(?a) AS ?n) { ?s :age ?a }", ["43"], "SUM"),
        ("SELECT ?s { ?s :age ?a } ORDER BY DESC(?a) LIMIT 1", ["ada"], "LIMIT 1"),
        ("SELECT ?s { ?s :name ?n FILTER(LANG(?n) = 'en' && REGEX(?n, '^c', 'i')) }", ["cy"], "REGEX"),
        ("SELECT ?g ?n { GRAPH ?g { ?s :note ?n } ?s :age 7 }", ["g2 second"], "GRAPH"),
        ("SELECT ?n FROM :g1 { ?s :note ?n }", ["first"], "GRAPH <http://e.org/g1>"),
        ("SELECT ?n { :ada :knows/:name ?n }", ["Bob"], "<http://e.org/ada> <http://e.org/knows> ?v"),
        ("ASK { ?s :age ?a }", True, "LIMIT 1"),
    ],
)
async def test_a_subquery_goes_whole(serve, mediate, query, rows, sent):
    remote = serve(PEOPLE)
    ask = await mediate(remote.source(), local=":x :other 1 .")
    assert await ask(query) == rows
    [text] = remote.queries
    assert sent in text
    assert "Local engine" not in await ask.explain(query)


async def test_starting_and_checking_ask_for_nothing_heavy(serve, tmp_path):
    remote = serve(PEOPLE)
    findings = await check(config_of(tmp_path, remote.source(), file_source(tmp_path, ":ada :height 1 .")))
    assert not [finding for finding in findings if finding.level == "error"]
    assert set(remote.queries) == {"ASK {}"}


async def test_new_predicates_are_seen_by_a_cached_plan(serve, mediate):
    remote = serve()
    ask = await mediate(remote.source(), local=":x :new 1 .")
    assert await ask("SELECT ?v { ?s :new ?v }") == ["1"]
    remote.load(":x :new 1, 2 .")
    assert await ask("SELECT ?v { ?s :new ?v }") == ["1", "2"]


async def test_constants_stay_text_in_a_reused_plan(serve, mediate):
    awkward = '" . } UNION { ?s ?p ?o } #\\u0022\n\\'
    remote = serve(PEOPLE + r':dee :name "\" . } UNION { ?s ?p ?o } #\\u0022\n\\" .')
    mediator = await mediate(remote.source())
    for written, rows in (("'Bob'", ["bob"]), (r'"\" . } UNION { ?s ?p ?o } #\\u0022\n\\"', ["dee"])):
        assert await mediator(f"SELECT ?s {{ ?s :name {written} }}") == rows
    assert (await ask(mediator.engine, PREFIXES + "SELECT ?n { :dee :name ?n }")).rows == [
        (literal(awkward),)
    ]
    assert await mediator("SELECT ?n { :bob :name ?n }") == ["Bob"]
    assert await mediator("SELECT ?n { <http://e.org/5%/[> :name ?n }") == []


async def test_a_bind_join_sends_its_keys_in_blocks(serve, mediate):
    remote = serve("".join(f":i{n} :price {n} .\n" for n in range(4000)))
    ask = await mediate(remote.source())
    wanted = " ".join(f":i{n}" for n in range(0, 4500, 3))
    found = await ask.values(f"SELECT ?p {{ VALUES ?i {{ {wanted} }} ?i :price ?p }} ORDER BY ?p")
    assert found == list(range(0, 4000, 3))
    blocks = [text for text in remote.queries if "VALUES" in text and "OFFSET" not in text]
    assert sorted(text.count("/i") for text in blocks) == [500, 1000]


async def test_a_selective_side_restricts_the_endpoint(serve, mediate):
    remote = serve(PEOPLE)
    ask = await mediate(remote.source(), local=':bob :mrn "B-7" . :dee :mrn "D-1"; :age 50 .')
    assert await ask("SELECT ?a { ?s :mrn 'B-7'; :age ?a }") == ["7"]
    assert all("VALUES" in text or "/mrn>" in text for text in remote.queries)


@pytest.mark.parametrize("seed", range(2))
async def test_answers_equal_the_oracle_beside_postgresql(seed, tmp_path, urls):
    verdicts, differences = await try_world("endpoint+postgresql", seed, tmp_path, urls)
    assert not differences, "\n".join(differences)
    assert verdicts["equal to pyoxigraph"] > verdicts.total() / 2


async def test_a_long_list_gives_each_row_once(serve, mediate):
    remote = serve("".join(f":i{n} :price {n} .\n" for n in range(0, 3000, 7)) + ":x :cost 5 .")
    ask = await mediate(remote.source())
    wanted = ", ".join(f":i{n}" for n in range(2500))
    pattern = f"{{ ?i :price ?p }} UNION {{ ?j :cost ?p }} FILTER(!BOUND(?i) || ?i IN ({wanted}))"
    assert await ask(f"SELECT (COUNT(*) AS ?n) {{ {pattern} }}") == ["359"]
    assert await ask(f"SELECT (COUNT(*) AS ?n) {{ ?i :price ?p FILTER(?i IN ({wanted})) }}") == ["358"]


async def test_keys_of_one_value_do_not_repeat_rows(serve, mediate):
    ask = await mediate(serve(PEOPLE).source())
    assert await ask("SELECT ?s { VALUES ?a { 7 07 } ?s :age ?a }") == ["bob"]


async def test_a_path_is_followed_by_its_frontier(serve, mediate):
    remote = serve(PEOPLE)
    ask = await mediate(remote.source())
    assert await ask("SELECT ?o { :ada :knows+ ?o }") == ["bob", "cy"]
    assert all("VALUES" in text or "/ada>" in text for text in remote.queries)


async def test_the_ontology_applies_to_an_endpoint(serve, tmp_path):
    (path := tmp_path / "ontology.ttl").write_text(
        PREFIXES + ":knows <http://www.w3.org/2000/01/rdf-schema#range> :Friend ."
    )
    async with opened(replace(config_of(tmp_path, serve(PEOPLE).source()), ontology=(path,))) as engine:
        assert await Asker(engine)("SELECT ?s { ?s a :Friend }") == ["bob", "cy"]


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("SELECT ?s ?c { ?s :address ?a . ?a :city ?c }", ["ada Oslo", "bob Lima", "cy Pune"]),
        ("SELECT ?c { :bob :address ?a . ?a :city ?c }", ["Lima"]),
        ("SELECT ?s { ?s :address ?a FILTER NOT EXISTS { ?a :zip ?z } }", ["bob", "cy"]),
        ("SELECT (COUNT(DISTINCT ?a) AS ?n) { { ?s :address ?a } UNION { ?a :city ?c } }", ["4"]),
        ("SELECT ?n { :ada :list/<{rdf}rest>*/<{rdf}first> ?n }", ["1", "2", "3"]),
    ],
)
async def test_blank_nodes_join_across_fragments(serve, mediate, query, rows):
    """The second endpoint uses the same labels for other nodes."""
    other = serve('[] :city "Nowhere" .')
    ask = await mediate(serve(ADDRESSES).source(connections=1), other.source("other"))
    assert await ask(query.replace("{rdf}", "http://www.w3.org/1999/02/22-rdf-syntax-ns#")) == rows
    assert not [text for text in other.queries if "_:" in text]


async def test_the_rows_of_a_shared_reply_are_counted(serve, mediate):
    remote, sent = serve(ADDRESSES), []

    async def count(request, reply):
        sent.append(len(json.loads(reply.body)["results"]["bindings"]))
        return reply

    remote.instead, query = count, "SELECT ?c { :bob :address ?a . ?a :city ?c }"
    journal.set((entries := []).append)
    assert await (await mediate(remote.source(), serve().source("other")))(query) == ["Lima"]
    assert any("isBlank" in text for text in remote.queries)
    assert entries[0].reads["remote"] == sum(sent)
    ask = await mediate(remote.source(row_limit=sum(sent) - 1), serve().source("other"))
    with pytest.raises(LimitError, match="row_limit"):
        await ask(query)


async def test_blank_nodes_of_one_reply_need_no_other_request(serve, mediate):
    remote = serve(ADDRESSES + ":ada a :Person .")
    ask = await mediate(remote.source(), serve().source("other"))
    assert len(await ask("SELECT ?a { ?s a :Person; :address ?a }")) == 1
    assert not [text for text in remote.queries if "isBlank" in text]


async def test_a_blank_node_is_one_in_all_graphs_of_a_long_answer(serve, mediate):
    many = "".join(f":i{n} :price {n} .\n" for n in range(12_001))
    ask = await mediate(serve(many + "_:a :p 1 . :g { _:a :p 2 . _:b :p 3 }").source())
    rows = await rows_of(await ask.engine.materialize())
    nodes = {row[2].text: row[0] for row in rows if row[0].is_blank}
    assert len(rows) == 12_004
    assert nodes["1"] == nodes["2"] != nodes["3"]


async def test_blank_nodes_past_a_cap_are_an_error(serve, mediate):
    remote = serve("".join(f":i{n} :address [ :zip {n} ] .\n" for n in range(8)), cap=10)
    ask = await mediate(remote.source(max_rows=10), serve().source("other"))
    with pytest.raises(SourceError, match=r"'remote'.*blank nodes in more than one reply"):
        await ask("SELECT ?s ?z { ?s :address ?a . ?a :zip ?z }")


async def test_describe_stops_at_a_blank_node(serve, mediate):
    remote = serve(ADDRESSES)
    [triple] = await (await mediate(remote.source()))("DESCRIBE :bob")
    assert triple.startswith("bob address ")
    assert not [text for text in remote.queries if "_:" in text]
