"""A limited user's answers from a file or an endpoint are those of the same data without what is hidden."""

from contextlib import asynccontextmanager

import pytest

from mediator.config import Grant
from mediator.errors import ServiceRefusedError
from mediator.execute.view import View
from tests.support.endpoints import EX, PREFIXES, config_of, file_source, stand_in
from tests.support.engines import opened, rows_of

SEEN = """:ann a :Nurse ; :name "Ann" ; :site <http://example.com/> ; :knows :bo ;
:home [ a :Home ; :town "Moshi" ] .
:bo a :Nurse ; :name "Bo" . :ward { :ann :shift 1 }"""
HIDDEN = [
    (":ann :diagnosis 'gout' . :secret { :bo :diagnosis 'flu' }", {"hidden_properties": ["diagnosis"]}),
    (
        ":ann :diagnosis 'gout' . :secret { :bo :diagnosis 'flu' }",
        {"properties": ["name", "site", "knows", "home", "town", "shift"]},
    ),
    (":secret { :bo :knows :cy ; :name 'B' }", {"graphs": ["default", "ward"]}),
    *(
        (
            """:bo :knows :cy , [ a :Prisoner ; :name "Di" ] . :cy :name "Cy" ; :knows :ann .
            :secret { :cy a :Prisoner } :ward { :cy :shift 2 }""",
            grant,
        )
        for grant in ({"hidden_classes": ["Prisoner"]}, {"classes": ["Nurse", "Home"]})
    ),
]
QUERIES = [
    "SELECT * { ?s ?p ?o }",
    "SELECT * { GRAPH ?g { ?s ?p ?o } }",
    "SELECT * { GRAPH ?g { } }",
    "SELECT * FROM :secret FROM :ward { ?s ?p ?o }",
    "SELECT ?o { :ann :knows* ?o }",
    "SELECT (COUNT(*) AS ?n) { ?s :knows* ?o }",
    "SELECT ?s ?o { ?s :name ?n OPTIONAL { ?s :knows ?o } }",
    "SELECT ?s { ?s a ?c FILTER NOT EXISTS { ?s :knows|:diagnosis ?o } }",
    "SELECT ?town { :ann :home/:town ?town }",
    "DESCRIBE :bo :cy",
]


@asynccontextmanager
async def viewed(config, grant):
    async with opened(config) as engine:
        view = View(engine, grant)
        await view.open()
        try:
            yield view
        finally:
            await view.close()


async def answer(engine, query):
    rows = await rows_of(await engine.run(PREFIXES + query))
    return sorted(repr(["_" if x and x.is_blank else x for x in row]) for row in rows)


@pytest.mark.parametrize("kind", ["file", "endpoint"])
@pytest.mark.parametrize(("hidden", "names"), HIDDEN, ids=[next(iter(x)) for _, x in HIDDEN])
async def test_what_is_hidden_is_as_if_absent(tmp_path, kind, hidden, names):
    grant = Grant(
        **{key: frozenset(x if x == "default" else EX + x for x in own) for key, own in names.items()}
    )
    with stand_in(whole := f"{SEEN} {hidden}") as endpoint:
        source = endpoint.source() if kind == "endpoint" else file_source(tmp_path, whole, "whole")
        async with (
            opened(config_of(tmp_path, file_source(tmp_path, SEEN))) as expected,
            viewed(config_of(tmp_path, source), grant) as user,
        ):
            for query in QUERIES:
                assert await answer(user, query) == await answer(expected, query), query


@pytest.mark.parametrize("call", ["SERVICE <{}>", "SERVICE SILENT <{}>", "VALUES ?e {{ <{}> }} SERVICE ?e"])
async def test_service_does_not_get_round_a_grant(tmp_path, call):
    with stand_in(":ann :diagnosis 'gout' .") as endpoint:
        config = config_of(tmp_path, endpoint.source(), services=[endpoint.url])
        async with viewed(config, Grant(hidden_properties=frozenset({EX + "diagnosis"}))) as user:
            with pytest.raises(ServiceRefusedError):
                await answer(user, f"SELECT * {{ {call.format(endpoint.url)} {{ ?s ?p ?o }} }}")
        assert not endpoint.queries
