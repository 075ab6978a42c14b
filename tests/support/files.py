"""An engine over a file or folder, with a mapping of some columns of one table."""

from contextlib import asynccontextmanager

from mediator.config import Config, SourceConfig
from mediator.terms.vocabulary import XSD
from tests.support.engines import ask, opened
from tests.support.given import PROLOGUE, Asker


def _text(value):
    return '"' + value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def triples_map(rows, *columns, subject="{id}", iterator=None, encoding=None, name="m"):
    """`rows` is a name or a query. The columns' properties are :a, :b... With no subject, a blank node."""
    table = f"rr:{'sqlQuery' if ' FROM ' in rows else 'tableName'} {_text(rows)}"
    table += f"; rml:iterator {_text(iterator)}" if iterator else ""
    table += f'; rml:source [ <http://www.w3.org/ns/csvw#encoding> "{encoding}" ]' if encoding else ""
    node = f"rr:template {_text('urn:' + subject)}" if subject else "rr:termType rr:BlankNode"
    pairs = "".join(
        f"; rr:predicateObjectMap [ rr:predicate :{chr(97 + place)}; rr:objectMap [ rr:column {_text(x)} ] ]"
        for place, x in enumerate(columns)
    )
    return f":{name} rml:logicalSource [ {table} ]; rr:subjectMap [ {node}; rr:class :{name} ] {pairs} .\n"


def config_for(path, *maps, **settings):
    mapping = path.parent / "mapping.ttl"
    mapping.write_text(f"{PROLOGUE}PREFIX rml: <http://w3id.org/rml/>\n{''.join(maps)}", "utf-8")
    kind = "folder" if path.is_dir() else "duckdb"
    source = SourceConfig("files", kind, path=path, mappings=(mapping,), **settings)
    return Config(path.parent / "mediator.toml", sources={"files": source})


class Reader(Asker):
    async def terms(self, property="a"):
        """The property's values, each with the local name of its datatype unless it is a string."""
        table = await ask(self.engine, f"{PROLOGUE}SELECT ?o {{ ?s :{property} ?o }}")
        return sorted(f"{x.text}^{x.kind.removeprefix(XSD)}".removesuffix("^string") for (x,) in table.rows)

    async def pairs(self):
        return [row.removeprefix("urn:") for row in await self("SELECT ?s ?o { ?s :a ?o }")]


@asynccontextmanager
async def reading(path, *maps, **settings):
    async with opened(config_for(path, *maps, **settings)) as engine:
        yield Reader(engine)
