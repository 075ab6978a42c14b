"""Engines over collections, and what the server did for a query."""

from contextlib import asynccontextmanager

from mediator.config import Config, SourceConfig
from tests.support.engines import ask, opened
from tests.support.given import PROLOGUE, Asker

_PREFIXES = (
    PROLOGUE + "PREFIX rml: <http://semweb.mmlab.be/ns/rml#> PREFIX ql: <http://semweb.mmlab.be/ns/ql#>\n"
)


def _object_map(text):
    reference, _, datatype = text.partition("^^")
    if "{" in text:
        return f'rr:template "http://e.org/{text}"'
    return f'rml:reference """{reference}"""' + f"; rr:datatype xsd:{datatype}" * bool(datatype)


def triples_map(collection="t", subject="t/{_id}", iterator=None, **properties):
    """`collection` may be a query. A property is a reference, perhaps with ^^datatype, or a template."""
    rows = f"{'rml:query' if collection.startswith('db.') else 'rr:tableName'} '''{collection}'''"
    rows += f'; rml:iterator "{iterator}"; rml:referenceFormulation ql:JSONPath' * bool(iterator)
    subject = f'rr:template "http://e.org/{subject}"' if subject else "rr:termType rr:BlankNode"
    pairs = "".join(
        f"; rr:predicateObjectMap [ rr:predicate :{name}; rr:objectMap [ {_object_map(text)} ] ]"
        for name, text in properties.items()
    )
    return f"[] rml:logicalSource [ {rows} ]; rr:subjectMap [ {subject} ] {pairs} .\n"


def config(folder, url, *maps, **settings):
    (mapping := folder / "mapping.ttl").write_text(_PREFIXES + "".join(maps), "utf-8")
    source = SourceConfig("documents", "mongodb", url, mappings=(mapping,), **settings)
    return Config(folder / "mediator.toml", sources={source.name: source})


class Documents(Asker):
    async def terms(self, query):
        """The one column's terms, as datatype and text."""
        answer = await ask(self.engine, PROLOGUE + query)
        return sorted((term.kind.partition("#")[2], term.text) for (term,) in answer.rows)

    async def statements(self, query):
        """Those that were sent. There is more than one where the local engine had a part."""
        lines = (await self.explain(query, analyze=True)).splitlines()
        sent = [line.strip() for line in lines if line.strip().startswith("db")]
        return sent + ["local"] * any("Local engine" in line for line in lines)


@asynccontextmanager
async def mapped(folder, url, *maps, **settings):
    async with opened(config(folder, url, *maps, **settings)) as engine:
        yield Documents(engine)


async def profiled(db, asking):
    """The answer, and the number of documents and index entries that the server looked at."""
    db.system.profile.drop()
    db.command("profile", 2)
    try:
        answer = await asking
    finally:
        db.command("profile", 0)
    entries = list(db.system.profile.find({"appName": "sparql-mediator"}, ["docsExamined", "keysExamined"]))
    assert entries
    return answer, sum(x.get("docsExamined", 0) + x.get("keysExamined", 0) for x in entries)
