"""Every type that Neo4j stores: its term, and that the server computes with it as the local engine does."""

import pytest

from mediator.errors import DataError
from mediator.native.cypher.stored import WKT
from mediator.terms.vocabulary import XSD
from tests.sources.neo4j.graphs import triples_map
from tests.support.answers import difference
from tests.support.engines import ask as answer
from tests.support.given import PROLOGUE

CRS = "http://spatialreference.org/ref/sr-org/"
TERMS = {
    "9007199254740993": ("integer", "9007199254740993"),
    "0.25": ("double", "2.5E-1"),
    "-1234.5": ("double", "-1.2345E3"),
    "1e21": ("double", "1.0E21"),
    "toFloat('-0.0')": ("double", "0.0E0"),
    "-Inf": ("double", "-INF"),
    "NaN": ("double", "NaN"),
    "true": ("boolean", "true"),
    "'a\\\\b😀'": ("string", "a\\b😀"),
    "date('0987-02-03')": ("date", "0987-02-03"),
    "datetime('2031-03-04T01:00+05:30')": ("dateTime", "2031-03-03T19:30:00Z"),
    "datetime('2031-07-01T02:00:00.000000001[Europe/Paris]')": ("dateTime", "2031-07-01T00:00:00.000000001Z"),
    "localdatetime('2031-03-04T01:00:00.120')": ("dateTime", "2031-03-04T01:00:00.12"),
    "time('12:00:01.5-01:30')": ("time", "12:00:01.5-01:30"),
    "time('12:00Z')": ("time", "12:00:00Z"),
    "localtime('07:05')": ("time", "07:05:00"),
    "duration({months: 14, days: 10, seconds: 3661.25})": ("duration", "P1Y2M10DT1H1M1.25S"),
    "duration({days: -1, seconds: -0.5})": ("duration", "-P1DT0.5S"),
    "duration('PT0S')": ("duration", "PT0S"),
    "point({longitude: 2.35, latitude: 48.0})": (WKT, "POINT (2.35 48.0)"),
    "point({x: 1e8, y: -2, z: 0.0001})": (WKT, f"<{CRS}9157/> POINT Z (1.0E8 -2.0 1.0E-4)"),
}
# Values that Cypher and SPARQL tell apart, or order, in different ways.
AWKWARD = [
    *(x for x in TERMS if x != "1e21"),
    *("7", "7.0", "'7'", "'07'", "'7.0E0'", "0", "0.0", "NaN", "9223372036854775807", "9223372036854775806"),
    *("'true'", "false", "''", "'\\uFFFF'", "'\\uE000'", "'😀'", "'a b'", "'a-b'", "'A'", "' 2.5 '", "'+8'"),
    *(
        "'2031-03-03'",
        "'2031-02-30x'",
        "date('2031-03-04')",
        "datetime('2031-03-03T19:30Z')",
        "'2031-03-03T19:30:00Z'",
    ),
    *("[7, 8, 7]", "[NaN, NaN, 0.5]", "['7', '😀', '\\uFFFF']", "[]", "null"),
    "[datetime('2031-03-03T19:30Z'), datetime('2031-03-03T20:30+01:00')]",
]
MAPPING = triples_map(
    "§T", "t/{id}", g="g", v="v", s="v^^string", iri="v/{v}",
    **{name: f"v^^{name}" for name in ("integer", "double", "decimal", "date", "dateTime", "boolean")},
)  # fmt: skip
MOMENT = '"2031-03-03T20:30:00+01:00"^^xsd:dateTime'
PUSHED = [
    *(f"SELECT ?s ?v {{ ?s :v ?v FILTER({test}) }}" for test in (
        "?v = 7 || ?v = 0 || ?v = 'A'", "?v != 7", "?v >= 0 && ?v < 7.5", "!(?v < 0)", "?v > 'a'", "?v",
        f"?v = {MOMENT} || ?v > '2031-03-04T12:00:00'^^xsd:dateTime", f"!(?v < {MOMENT})",
        f"?v != {MOMENT}",
        "?v <= '2031-03-04'^^xsd:date || YEAR(?v) = 987", "?v NOT IN (1, 2, 3, 7, 0.25, 0)",
        "CONTAINS(?v, '7') || REGEX(?v, '^.$') || STRLEN(?v) = 4 || LCASE(?v) = 'a'",
        "CONTAINS(STR(?v), '1') && !ISNUMERIC(?v)", "xsd:double(?v) > 2", "DATATYPE(?v) = xsd:dateTime",
    )),
    *(f"SELECT ?s {{ ?s {pattern} }}" for pattern in (
        ":v 7", ":v 7.0E0", ":v 0.0E0", ":v 'NaN'^^xsd:double", ":s '7'", ":s '7.0E0'", ":s 'true'",
        ":s '2031-03-03T19:30:00Z'", ":s '-P1DT0.5S'", ":iri <v/07%3A05%3A00>",
    )),
    *(f"SELECT ?s ?v {{ ?s :{name} ?v FILTER({test}) }}" for name, test in {
        "integer": "?v >= 7", "double": "!(?v > 1)", "decimal": "?v < 7.5", "boolean": "?v = true",
        "date": "?v > '2031-03-02'^^xsd:date", "dateTime": f"?v >= {MOMENT}",
    }.items()),
    *(f"SELECT ?v (COUNT(*) AS ?n) {{ ?s :{x} ?v }} GROUP BY ?v" for x in ("v", "s", "decimal", "date")),
    "SELECT (COUNT(DISTINCT ?v) AS ?a) (COUNT(DISTINCT ?w) AS ?b) (COUNT(*) AS ?c) { ?s :v ?v; :s ?w }",
    "SELECT ?s (SUM(?v) AS ?a) (AVG(?v) AS ?b) { ?s :v ?v } GROUP BY ?s",
    "SELECT (SUM(?v) AS ?a) (AVG(?v) AS ?b) { ?s :v ?v FILTER(DATATYPE(?v) = xsd:integer) }",
    "SELECT ?g (MIN(?v) AS ?a) (MAX(?v) AS ?b) { ?s :g ?g; :s ?v } GROUP BY ?g",
]  # fmt: skip
ORDERED = [
    f"SELECT ?v {{ ?s :{name} ?v }} ORDER BY {order} ?s LIMIT 70 OFFSET 1"
    for name, order in {"v": "?v", "s": "DESC(?v)", "iri": "?v", "double": "?v"}.items()
]


def fill(graph, values, first=0):
    listed = ", ".join(f"(:§T {{id: {n}, g: {n % 5}, v: {v}}})" for n, v in enumerate(values, first))
    graph.write(f"CREATE {listed}")


async def test_each_type_has_its_term_here_and_in_the_server(graph):
    fill(graph, TERMS)
    async with graph.opened(MAPPING, keys={"§T": [["id"]]}) as ask:
        found = await answer(ask.engine, PROLOGUE + "SELECT ?s ?v { ?s :v ?v }")
        by_id = {int(s.text.rpartition("/")[2]): (v.kind.removeprefix(XSD), v.text) for s, v in found.rows}
        assert by_id == dict(enumerate(TERMS.values()))
        texts = "SELECT DISTINCT ?v { ?s :s ?v }"
        assert "Local engine" not in await ask.explain(texts)
        assert await ask(texts) == sorted(text for _, text in TERMS.values())


@pytest.mark.parametrize("case", ["sampled", "written later", "indexed"])
async def test_the_server_computes_what_the_local_engine_does(graph, case):
    graph.index("T", "id", unique=True)
    values = [x for x in AWKWARD if case != "indexed" or x[0] != "["]
    if case == "indexed":
        graph.index("T", "v")
    fill(graph, ["1", "2"] if case == "written later" else values, 1000)
    async with graph.opened(MAPPING) as ask:
        if case == "written later":
            queries = PUSHED[::4]
            for query in queries:
                await ask(query)
            fill(graph, values)
        else:
            queries = [*PUSHED, *ORDERED] if case == "sampled" else PUSHED[:31]
        async with graph.opened(MAPPING, push_down=False) as local:
            for query in queries:
                assert "Local engine" not in await ask.explain(query), query
                found, expected = [await answer(x.engine, PROLOGUE + query) for x in (ask, local)]
                assert (
                    difference(found, expected, ["v"] * (query in ORDERED), normalise=lambda x: x) is None
                ), query


async def test_an_index_of_numbers_finds_and_orders_both_zeros(graph):
    graph.index("T", "v")
    fill(graph, ["0.0", "toFloat('-0.0')", "0", "-1", "7", "7.0", "2.5"])
    async with graph.opened(MAPPING, keys={"§T": [["id"]]}) as ask:
        assert await ask("SELECT ?s { ?s :v ?v FILTER(?v = 0) }") == ["t/0", "t/1", "t/2"]
        assert await ask("SELECT ?v { ?s :v ?v FILTER(?v = 7) }") == ["7", "7.0E0"]
        assert await ask("SELECT ?s { ?s :v 0.0E0 }") == ["t/0", "t/1"]
        assert await ask("SELECT ?s { ?s :integer ?v FILTER(?v > 2) }") == ["t/4", "t/5"]
        assert await ask.ordered("SELECT ?s { ?s :v ?v } ORDER BY ?v ?s LIMIT 3") == ["t/3", "t/0", "t/1"]


async def test_an_index_of_strings_orders_by_code_point(graph):
    graph.index("T", "v")
    fill(graph, ["'😀'", "'\\uFFFF'", "'b'", "'C'"])
    async with graph.opened(MAPPING, keys={"§T": [["id"]]}) as ask:
        for restriction in ("", "; :g ?g FILTER(?g >= 0)"):
            query = f"SELECT ?v {{ ?s :v ?v {restriction} }} ORDER BY ?v LIMIT 4"
            assert await ask.ordered(query) == ["C", "b", "\uffff", "😀"]


@pytest.mark.parametrize("sampled", [x for x in TERMS if x.startswith(("date", "localdate"))][::3])
async def test_a_property_of_dates_may_come_to_hold_anything(graph, sampled):
    fill(graph, [sampled])
    async with graph.opened(MAPPING, keys={"§T": [["id"]]}) as ask:
        assert await ask("SELECT ?v { ?s :v ?v }") == [TERMS[sampled][1]]
        fill(graph, ["'+x'", "[1, 2]", "null"], 1)
        found = await ask("SELECT ?v { ?s a :C OPTIONAL { ?s :v ?v } }")
        assert found == sorted([TERMS[sampled][1], "+x", "1", "2", "-"])


async def test_the_extremes_of_floats(graph):
    fill(graph, ["NaN", "-Inf", "0.5"])
    async with graph.opened(MAPPING, keys={"§T": [["id"]]}) as ask:
        assert await ask("SELECT (MIN(?v) AS ?a) (MAX(?v) AS ?b) { ?s :v ?v }") == ["-INF NaN"]


async def test_values_are_respelt_for_a_datatype(graph):
    fill(
        graph,
        [
            "7.0",
            "1.5e-7",
            "-2.5e10",
            "[0.1, 20.0]",
            "datetime('2031-03-04T01:00+05:30')",
            "date('2031-03-04')",
        ],
    )
    async with graph.opened(MAPPING, keys={"§T": [["id"]]}) as ask:
        for select in ("SELECT", "SELECT DISTINCT"):
            numbers = await ask(f"{select} ?v {{ ?s :decimal ?v }}")
            assert set(numbers) >= {"7", "0.00000015", "-25000000000", "0.1", "20"}
            assert "2031-03-03" in await ask(f"{select} ?v {{ ?s :date ?v }}")
            assert "2031-03-04T00:00:00" in await ask(f"{select} ?v {{ ?s :dateTime ?v }}")
        assert await ask("SELECT (SUM(?v) AS ?n) { ?s :integer ?v FILTER(?v > 0) }") == ["27"]


async def test_a_spelling_that_cypher_cannot_parse_is_compared_here(graph):
    fill(graph, ["'0.5'", "'0.50000000000000000001'", "'2'"])
    async with graph.opened(MAPPING, keys={"§T": [["id"]]}) as ask:
        assert await ask("SELECT ?s { ?s :decimal ?v FILTER(?v > 0.5) }") == ["t/1", "t/2"]


@pytest.mark.parametrize("later", [False, True])
async def test_bytes_are_hex_binary(graph, later):
    create = "CREATE (:§T {id: 1, v: $v})"
    graph.write("CREATE (:§T {id: 0, v: 1})", *[create] * (not later), v=b"\x01\xff")
    async with graph.opened(MAPPING, keys={"§T": [["id"]]}) as ask:
        graph.write("RETURN 1", *[create] * later, v=b"\x01\xff")
        assert await ask("SELECT ?v { ?s :v ?v }") == ["01FF", "1"]
        assert await ask("SELECT ?s { ?s :v ?v FILTER(?v = 1) }") == ["t/0"]
        assert await ask("SELECT ?s { ?s :v '01FF'^^xsd:hexBinary }") == ["t/1"]


async def test_a_duration_of_both_signs_is_an_error_that_names_its_property(graph):
    fill(graph, ["duration({months: 1, days: -1})"])
    async with graph.opened(MAPPING) as ask:
        with pytest.raises(DataError, match=r"T\.v: the duration .* both signs"):
            await ask("SELECT ?v { <t/0> :v ?v }")
