"""An endpoint that caps its results never gives a short answer where that can be told."""

import pytest

from mediator.errors import SourceError
from mediator.sources.sparql import caps

ALL = "SELECT ?n { ?s :n ?n }"


def numbers(count):
    return "".join(f":i{n} :n {n} .\n" for n in range(count))


@pytest.mark.parametrize(
    ("served", "configured"),
    [
        ({"cap": 100}, {}),
        ({"cap": 128}, {}),
        ({"cap": 37, "headers": {"X-SPARQL-MaxRows": "37"}}, {}),
        ({"cap": 37}, {"max_rows": 37}),
    ],
)
async def test_a_capped_answer_is_paged(serve, mediate, beside, served, configured):
    ask = await mediate(serve(numbers(333), **served).source(connections=1, **configured), local=beside)
    assert sorted(await ask.values(ALL)) == list(range(333))
    assert await ask.values(ALL + " ORDER BY DESC(?n) OFFSET 3 LIMIT 290") == list(range(329, 39, -1))


async def test_rows_that_repeat_or_tie_are_paged_rightly(serve, mediate, beside):
    values = ["1", "1.0", "1e0", "'1'", "'1'@en", ":one", "true"]
    data = "".join(f":i{n} :kind :k . :i{n} :v {values[n % 7]} ." for n in range(70)) + ":x :kind :k ."
    query = "SELECT ?v { ?s :kind :k OPTIONAL { ?s :v ?v } }"
    whole = await mediate(serve(data).source(), local=beside)
    capped = await mediate(serve(data, cap=4).source(max_rows=4), local=beside)
    assert await capped(query) == await whole(query)


async def test_a_round_answer_that_is_whole_costs_one_probe(serve, mediate, beside):
    remote = serve(numbers(200))
    ask = await mediate(remote.source(), local=beside)
    assert len(await ask(ALL)) == 200
    assert len(remote.queries) == 2
    assert remote.queries[-1].endswith("LIMIT 1 OFFSET 200")
    assert len(await ask(ALL + " LIMIT 100")) == 100
    assert len(remote.queries) == 3


async def test_a_partial_answer_is_an_error(serve, mediate, beside):
    remote = serve(numbers(3))
    ask = await mediate(remote.source(), local=beside)
    remote.headers = {"X-SQL-State": "S1TAT", "X-SQL-Message": "Returning incomplete results"}
    with pytest.raises(SourceError, match=r"only part of the answer.*S1TAT"):
        await ask(ALL)


async def test_data_that_shift_between_pages_are_an_error(serve, mediate, beside):
    remote = serve(numbers(333), cap=100)

    async def grow(request, reply):
        if "ORDER BY" in remote.queries[-1]:
            remote.load(f":new :n -{len(remote.queries)} .")
        return reply

    remote.instead = grow
    with pytest.raises(SourceError, match="do not fit together"):
        await (await mediate(remote.source(), local=beside))(ALL)


async def test_a_cap_past_what_is_held_fails_once(serve, mediate, beside, monkeypatch):
    monkeypatch.setattr(caps, "_HELD_ROWS", 50)
    ask = await mediate(serve(numbers(333), cap=100).source(), local=beside)
    with pytest.raises(SourceError, match="set max_rows = 100"):
        await ask(ALL)
    assert len(await ask(ALL)) == 333


async def test_blank_nodes_on_one_page_are_kept_and_on_two_refused(serve, mediate, beside):
    remote = serve(numbers(333) + "_:a :n -1, -2 .", cap=100)
    ask = await mediate(remote.source(), local=beside)
    query = "SELECT ?s ?n { ?s :n ?n } ORDER BY ?n"
    first, second, *rest = await ask.ordered(query)
    assert (first.split()[0], len(rest)) == (second.split()[0], 333)
    remote.load("[] :n 1000 .")
    with pytest.raises(SourceError, match="blank nodes in more than one reply"):
        await ask(query)


@pytest.mark.parametrize(("cap", "local"), [(100, ""), (100, None), (101, None), (None, None)])
async def test_a_capped_graph_is_made_from_pages(serve, mediate, cap, local):
    ask = await mediate(serve(numbers(200), cap=cap).source(), local=local)
    assert len(await ask("CONSTRUCT { ?s :m ?n } { ?s :n ?n }")) == 200


async def test_a_capped_description_is_an_error(serve, mediate):
    ask = await mediate(serve("".join(f":x :n {n} ." for n in range(150)), cap=100).source(), local=None)
    with pytest.raises(SourceError, match="gave only the first 100"):
        await ask("DESCRIBE :x")
