"""Small graphs to ask about."""

import sqlite3
from contextlib import closing

from mediator import Mediator
from nl_frontend.index import build_index

EX = "http://example.org/"
PREFIXES = f"""@prefix : <{EX}> . @prefix rr: <http://www.w3.org/ns/r2rml#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
"""


def triples_map(table, subject, cls=None, **properties):
    """A property is given a column, or else a template."""
    logical = f'rr:sqlQuery "{table}"' if " " in table else f'rr:tableName "{table}"'
    typed = f"; rr:class :{cls}" if cls else ""
    said = "".join(
        f"; rr:predicateObjectMap [ rr:predicate :{name} ; rr:objectMap [ "
        + (f'rr:template "{EX}{value}"' if "{" in value else f'rr:column "{value}"')
        + " ] ]"
        for name, value in properties.items()
    )
    return (
        f'[] rr:logicalTable [ {logical} ] ; rr:subjectMap [ rr:template "{EX}{subject}" {typed} ] {said} .\n'
    )


def write_database(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)
    return path


def write_graph(folder, script, maps, ontology="", settings=""):
    """Returns the configuration's path."""
    write_database(folder / "data.db", script)
    (folder / "map.ttl").write_text(PREFIXES + "".join(maps), "utf-8")
    (folder / "ontology.ttl").write_text(PREFIXES + ontology, "utf-8")
    path = folder / "mediator.toml"
    source = '[sources.data]\nurl = "data.db"\nmappings = ["map.ttl"]'
    path.write_text(f'ontology = ["ontology.ttl"]\n{source}\n{settings}', "utf-8")
    return path


def index_of(config):
    with Mediator(config) as mediator:
        return build_index(mediator)


def attribute(index, label, owner=None):
    (found,) = (
        x for x in index.schema.attributes if x.labels[0] == label and owner in (None, x.owner.labels[0])
    )
    return found
