"""For the tests of one SQL source: a mapping of one table, and the local engine as a judge of push-down."""

from contextlib import asynccontextmanager

from mediator.config import Config, SourceConfig
from tests.support.engines import ask, opened
from tests.support.given import PROLOGUE, Asker


@asynccontextmanager
async def mapped(folder, kind, table='rr:tableName "t"', columns="v", datatype="", **settings):
    """Rows are `p/{id}`, and each column is a property of its own name."""
    typed = f"; rr:datatype xsd:{datatype}" if datatype else ""
    pairs = "".join(
        f'; rr:predicateObjectMap [ rr:predicate :{x}; rr:objectMap [ rr:column "{x}" {typed} ] ]'
        for x in columns.split()
    )
    subject = 'rr:subjectMap [ rr:template "http://e.org/p/{id}" ]'
    (file := folder / "mapping.ttl").write_text(
        f"{PROLOGUE} :t rr:logicalTable [ {table} ]; {subject} {pairs} ."
    )
    source = SourceConfig("db", kind, mappings=(file,), **settings)
    async with opened(Config(file, sources={"db": source})) as engine:
        yield Asker(engine)


async def terms(asker, query, **options):
    """Each row as its cells' texts, each with the end of its datatype."""
    rows = (await ask(asker.engine, PROLOGUE + query, **options)).rows
    return [" ".join(f"{x.text}^{x.kind.rpartition('#')[2]}" if x else "-" for x in row) for row in rows]


async def native(asker, query):
    """The one statement that answers a query, and its arguments."""
    prepared, arguments = await asker.engine.preparer.text(PROLOGUE + query, None, None, None)
    (stage,) = prepared.program.stages
    return stage.work.query(), arguments


async def differences(open_source, queries):
    """The queries, each with an order of its own, whose answers depend on where they are computed."""
    async with open_source() as pushing, open_source() as local:
        local.engine.preparer.supports = lambda _, node: not node.inputs
        answers = [(query, await terms(pushing, query), await terms(local, query)) for query in queries]
    assert any(expected for _, _, expected in answers)
    return [
        (
            query,
            len(got),
            len(expected),
            [pair for pair in zip(got, expected, strict=False) if pair[0] != pair[1]][:4],
        )
        for query, got, expected in answers
        if got != expected
    ]


def pairwise(*expressions):
    """For each expression of ?a and ?b, a query of its value for each pair of values."""
    return [f"SELECT ?s ?t ({x} AS ?r) {{ ?s :v ?a. ?t :v ?b }} ORDER BY ?s ?t" for x in expressions]


def sorted_by(*expressions):
    return [f"SELECT ?s ?t {{ ?s :v ?a. ?t :v ?b }} ORDER BY ({x}) ?s ?t" for x in expressions]


def aggregated(*calls):
    return [f"SELECT ?s ({x} AS ?r) {{ ?s :v ?a. ?t :v ?b }} GROUP BY ?s ORDER BY ?s" for x in calls]


def kept_by(*conditions):
    return [f"SELECT ?s ?t {{ ?s :v ?a. ?t :v ?b FILTER({x}) }} ORDER BY ?s ?t" for x in conditions]


COMPARISONS = [
    *kept_by("?a = ?b", "?a != ?b", "?a < ?b", "!(?a <= ?b)", "sameTerm(?a, ?b)", "STR(?a) = STR(?b)"),
    *pairwise("STR(?a)", "CONCAT(STR(?a), STR(?b)) < STR(?b)", "STRLEN(STR(?a))"),
    *sorted_by("?a", "STR(?a)"),
    *aggregated("MIN(?b)", "MAX(?b)", "COUNT(DISTINCT ?b)"),
    "SELECT DISTINCT ?v { ?s :v ?v } ORDER BY DESC(?v) STR(?v)",
]
ARITHMETIC = [
    *pairwise("?a + ?b", "?a - ?b", "?a * ?b", "?a / ?b", "?a * ?b + ?a", "-?a", "ABS(?a)", "?a + 0.5"),
    *pairwise(
        "ROUND(?a)", "FLOOR(?a)", "CEIL(?a)", "?a * 1e0", "xsd:float(?a)", "STR(?a * ?b)", "?a / 3 < ?b"
    ),
    *kept_by(
        "?a + ?b > ?a", "?a * ?b = ?b", "?a < 0.10000000000000000001", "?a > 1e300", "?a = 9007199254740993"
    ),
    *kept_by("?a < 1" + "0" * 70, "?a IN (0, 1, 7, -4, 9007199254740992)", '?a < "NaN"^^xsd:double'),
    *sorted_by("?a * ?b"),
]
SUMS = aggregated(
    "SUM(?b)", "SUM(DISTINCT ?b)", "AVG(?b)", "SUM(?a * ?b)", "MAX(?a * ?b)", "COUNT(DISTINCT ?a * ?b)"
)
STRINGS = [
    *kept_by("CONTAINS(?a, ?b)", "STRSTARTS(?a, ?b)", "STRENDS(?a, ?b)", 'STRSTARTS(?a, "a")', '?a = "a"'),
    *kept_by('REGEX(?a, "^[ab].?$")', 'REGEX(?a, "a$", "i")', '?a IN ("a", "é", "😀", "a\\u0000b", "", "7")'),
    *kept_by('STRSTARTS(?a, "")', 'STRSTARTS(?a, "a%")', '?a = "😀"', '?a < "a "', '?a = "a\\\\\'"'),
    *pairwise("UCASE(?a)", "LCASE(?a)", "SUBSTR(?a, 2)", "SUBSTR(?a, 1, 2)", "ENCODE_FOR_URI(?a)"),
    *aggregated("STRLEN(GROUP_CONCAT(?b))", 'STRLEN(GROUP_CONCAT(DISTINCT ?a; SEPARATOR="\'"))'),
    *aggregated('GROUP_CONCAT(?a; SEPARATOR="\'\\\\")'),
]
TIMES = pairwise("YEAR(?a)", "MONTH(?a)", "DAY(?a)", "HOURS(?a)", "MINUTES(?a)")
