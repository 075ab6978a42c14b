"""Comparisons that engines of this kind get wrong, on every store."""

import pytest

from tests.differential.worlds import HAS_LISTS, HAS_MIXED
from tests.support.given import Given


def values(store, type, *items):
    return Given(store, f"id:int v:{type}", list(enumerate(items)), "p/{id}", {"v": "v"}, "id", "P")


async def test_case_and_accents_matter(given, store):
    async with given(values(store, "text", "ab", "AB", "áb", "ab ")) as ask:
        assert await ask('SELECT ?v { ?s :v ?v FILTER(?v = "ab") }') == ["ab"]
        assert await ask('SELECT ?v { ?s :v ?v FILTER(?v != "ab") }') == ["AB", "ab ", "áb"]
        assert await ask("SELECT (COUNT(DISTINCT ?v) AS ?n) { ?s :v ?v }") == ["4"]


async def test_text_sorts_by_code_point(given, store):
    async with given(values(store, "text", "b", "C", "😀", "\uff21")) as ask:
        assert await ask("SELECT ?v { ?s :v ?v } ORDER BY ?v LIMIT 1") == ["C"]
        assert await ask("SELECT ?v { ?s :v ?v } ORDER BY DESC(?v) LIMIT 1") == ["😀"]


async def test_searches_are_literal_and_regexes_are_not_anchored(given, store):
    async with given(values(store, "text", "5%", "a.b", "abc", "é", "x\n")) as ask:
        expected = {
            'CONTAINS(?v, "%")': ["5%"],
            'STRSTARTS(?v, "a.")': ["a.b"],
            'REGEX(?v, "b")': ["a.b", "abc"],
            'REGEX(?v, "^.$")': ["é"],
            'REGEX(?v, "x$")': [],
            'REGEX(?v, "^AB", "i")': ["abc"],
        }
        assert {test: await ask(f"SELECT ?v {{ ?s :v ?v FILTER({test}) }}") for test in expected} == expected


async def test_division_is_decimal_and_its_error_leaves_the_row(given, store):
    async with given(values(store, "int", 2, 0, 3)) as ask:
        assert await ask("SELECT ?v ?x { ?s :v ?v BIND(1 / ?v AS ?x) }") == [
            "0 -",
            "2 0.5",
            "3 0.333333333333333333",
        ]


async def test_integers_do_not_overflow(given, store):
    async with given(values(store, "int", 2**63 - 1, 2**63 - 1)) as ask:
        assert await ask("SELECT (SUM(?v) AS ?n) { ?s :v ?v }") == [str(2**64 - 2)]
        assert await ask("SELECT DISTINCT (?v * ?v * ?v AS ?n) { ?s :v ?v }") == [str((2**63 - 1) ** 3)]


async def test_a_missing_value_is_not_unequal(given, store):
    async with given(values(store, "int", 5, None, 6)) as ask:
        assert await ask("SELECT ?s { ?s :v ?v FILTER(?v != 5) }") == ["p/2"]


@pytest.mark.parametrize("store", sorted(HAS_LISTS - {"trino"}))
async def test_bounds_hold_for_one_element(given, store):
    async with given(values(store, "int[]", [1, 10], [5, 5, 20])) as ask:
        assert await ask("SELECT ?s ?v { ?s :v ?v FILTER(?v > 2 && ?v < 9) }") == ["p/1 5"]


@pytest.mark.parametrize("store", sorted(HAS_MIXED))
async def test_an_error_is_not_false(given, store):
    async with given(values(store, "mixed", 5, "5", True if store != "sqlite" else "true")) as ask:
        assert await ask("SELECT ?s { ?s :v ?v FILTER(!(?v > 9)) }") == ["p/0"]


async def test_unbound_sorts_first(given, store):
    async with given(values(store, "int", 2, None, 1)) as ask:
        query = "SELECT ?v {{ ?s a :P OPTIONAL {{ ?s :v ?v }} }} ORDER BY {}"
        assert await ask.ordered(query.format("?v")) == ["-", "1", "2"]
        assert await ask.ordered(query.format("DESC(?v)")) == ["2", "1", "-"]


async def test_an_iri_is_not_a_string_of_its_text(given, store):
    both = {"a": "u", "b": 'rr:column "u"; rr:termType rr:IRI'}
    async with given(Given(store, "id:int u:text", [(1, "http://e.org/x")], "p/{id}", both)) as ask:
        assert await ask("SELECT (COUNT(DISTINCT ?o) AS ?n) { ?s ?p ?o }") == ["2"]


async def test_now_is_one_moment_for_a_query_and_a_later_one_for_the_next(given):
    async with given(values("postgresql", "int", 1, 2)) as ask:
        moments = [set(await ask("SELECT (NOW() AS ?t) { ?s :v ?v }")) for _ in range(3)]
    assert [len(x) for x in moments] == [1, 1, 1]
    assert len(set.union(*moments)) == 3
