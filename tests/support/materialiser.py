"""The graph that mappings and an ontology stand for, made row by row and axiom by axiom.

It shares the readers of files with the mediator, and nothing that plans, reasons or makes terms.
"""

import re
from collections import defaultdict
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from urllib.parse import quote

import pyoxigraph as ox

from mediator.mapping.load import read_mappings
from mediator.mapping.model import Reference
from mediator.mapping.rdf import read_rdf
from mediator.terms import vocabulary as xsd
from mediator.terms.term import BLANK, IRI, Term, iri
from mediator.terms.vocabulary import RDF_TYPE
from tests.support.chase import Facts, chase, is_witness
from tools.datasets.connections import mysql, postgresql, wait
from tools.datasets.loading import as_stored

_CANONICAL_OF = iri("https://w3id.org/obda/vocabulary#isCanonicalIRIOf")
_NATURAL = {
    str: xsd.STRING,
    bool: xsd.BOOLEAN,
    int: xsd.INTEGER,
    Decimal: xsd.DECIMAL,
    float: xsd.DOUBLE,
    date: xsd.DATE,
    datetime: xsd.DATE_TIME,
}
_RESERVED = re.compile(r"[^A-Za-z0-9._~\-\xa0-\U000efffd]")


def _lexical(value, datatype=None):
    """The natural lexical form, or the one that the mapping's datatype needs."""
    if type(value) in (str, int) and datatype != xsd.BOOLEAN:
        return str(value)
    if isinstance(value, bool) or (datatype == xsd.BOOLEAN and value in (0, 1, "0", "1")):
        return "true" if int(value) else "false"
    if isinstance(value, datetime) and datatype == xsd.DATE:
        return value.date().isoformat()
    if type(value) is date and datatype == xsd.DATE_TIME:
        return f"{value}T00:00:00"
    if isinstance(value, date):
        return value.isoformat().replace("+00:00", "Z")
    if isinstance(value, float) and datatype not in (xsd.DECIMAL, *xsd.INTEGER_RANGES):
        digits, _, exponent = f"{Decimal(repr(value)).normalize():E}".partition("E")
        return f"{digits}{'' if '.' in digits else '.0'}E{int(exponent)}"
    return f"{Decimal(str(value)).normalize():f}" if isinstance(value, Decimal | float) else str(value)


@cache
def _iri_safe(text):
    return _RESERVED.sub(lambda found: quote(found[0], safe=""), text)


def _column(reference, table):
    names, rows = table
    wanted = reference.name.rpartition(".")[2].strip('"`').lower()
    if "$." in reference.name and wanted not in names:  # a document may lack any field
        return [None] * len(rows)
    place = [name.lower() for name in names].index(wanted)
    return [row[place] for row in rows]


def _values(source, table):
    """What a term map reads in each row."""
    if isinstance(source.value, Reference):
        return _column(source.value, table)
    parts = source.value.parts
    escape = _iri_safe if source.value.encoded else str
    pattern = "".join("%s" if isinstance(part, Reference) else part.replace("%", "%%") for part in parts)
    columns = [_column(part, table) for part in parts if isinstance(part, Reference)]
    texts = [map({x: escape(_lexical(x)) for x in set(column) - {None}}.get, column) for column in columns]
    keys = zip(*texts, strict=True) if columns else [()] * len(table[1])
    return [None if None in key else pattern % key for key in keys]


def _terms(source, table):
    """The term that a term map makes of each row, or None."""
    if source is None or isinstance(source, Term):
        return [source] * len(table[1])
    kind = {"iri": IRI, "blank": BLANK}.get(source.term_type)
    if source.language or source.datatype:
        kind = "@" + source.language.text.lower() if source.language else source.datatype.text
    values = _values(source, table)
    terms = {x: Term(kind or _NATURAL[type(x)], _lexical(x, kind)) for x in set(values) - {None}}
    return list(map(terms.get, values))


def _apply(rule, read, terms):
    """The rule's quads, with None for each term that a NULL leaves out."""
    assert not rule.conditions
    subjects, predicates, graphs = (terms(x, rule.table) for x in (rule.subject, rule.predicate, rule.graph))
    if not rule.parent:
        return zip(subjects, predicates, terms(rule.object, rule.table), graphs, strict=True)
    ours = zip(*(_values(child, read(rule.table)) for child, _ in rule.parent.on), strict=True)
    theirs = zip(*(_values(parent, read(rule.parent.table)) for _, parent in rule.parent.on), strict=True)
    objects = defaultdict(set)
    for key, object in zip(theirs, terms(rule.object, rule.parent.table), strict=True):
        objects[key].add(object)
    children = set(zip(subjects, predicates, graphs, ours, strict=True))
    return ((s, p, o, g) for s, p, g, key in children if None not in key for o in objects[key])


async def _select(url, queries):
    found = []
    if url.startswith("mysql"):
        async with mysql(url) as cursor:
            for query in queries:
                await cursor.execute(query)
                found.append(([column[0] for column in cursor.description], await cursor.fetchall()))
    else:
        async with postgresql(url) as connection:
            for query in queries:
                statement = await connection.prepare(query)
                found.append(
                    ([column.name for column in statement.get_attributes()], await statement.fetch())
                )
    return found


def _from_servers(config, rules):
    """Gives each logical table, as it is written, to its PostgreSQL or MySQL server."""
    tables = {part.table for rule in rules for part in (rule, rule.parent) if part}
    found = {}
    for name, source in config.sources.items():
        own = [table for table in tables if table.source == name]
        queries = [table.query or f"SELECT * FROM {table.name}" for table in own]
        found.update(zip(own, wait(_select(source.url, queries)), strict=True))
    return found.get


def from_tables(tables, kind="postgresql"):
    """Reads a logical table from `TableData`, as a kind of server would hold it."""
    by_name = {table.name.lower(): as_stored(table.rows, kind) for table in tables}

    def read(table):
        rows = by_name[table.name.strip('"').lower()]
        return rows.column_names, list(zip(*rows.to_pydict().values(), strict=True))

    return read


def materialise(config, read=None):
    """The `Facts` of each graph, with None for the default one.

    `read` gives the column names and rows of a logical table. Without it, the configuration's servers do.
    """
    rules = read_mappings({name: source.mappings for name, source in config.sources.items()}, config.base)
    read = cache(read or _from_servers(config, rules))
    terms = cache(lambda source, table: _terms(source, read(table)))
    graphs = defaultdict(Facts)
    aliases = [rule for rule in rules if rule.predicate == _CANONICAL_OF]
    canonical = {o: s for rule in aliases for s, _, o, _ in _apply(rule, read, terms) if s}
    for rule in rules:
        for s, p, o, g in _apply(rule, read, terms) if rule not in aliases else ():
            if s and p and o and (g or not rule.graph):
                graphs[g].add(canonical.get(s, s), p.text, canonical.get(o, o))
    ontology = [quad[:3] for path in config.ontology for quad in read_rdf(path)]
    for s, p, o in ontology:
        graphs[None].add(s, p.text, o)
    for facts in graphs.values():
        chase(facts, ontology)
    return graphs


def quads(graphs, about=None, witnesses=False):
    """The quads of `materialise`. `about` keeps those of some properties and classes only."""
    for graph, facts in graphs.items():
        groups = [(name, name, pairs) for name, pairs in facts.pairs.items()]
        groups += [
            (cls.text, RDF_TYPE, zip(members, [cls] * len(members), strict=True))
            for cls, members in facts.members.items()
        ]
        for name, predicate, pairs in groups:
            predicate = iri(predicate)
            for s, o in pairs if about is None or name in about else ():
                if witnesses or not (is_witness(s) or is_witness(o)):
                    yield s, predicate, o, graph


def store(quads):
    @cache
    def written(term):
        if term is None:
            return ""
        if term.is_iri:
            return f"<{term.text}>"
        if term.is_blank:
            return f"_:b{term.text.encode().hex()}"
        return str(ox.Literal(term.text)) + (term.kind if term.language else f"^^<{term.kind}>")

    found = ox.Store()
    document = "".join(f"{written(s)} {written(p)} {written(o)} {written(g)} .\n" for s, p, o, g in quads)
    found.load(document, ox.RdfFormat.N_QUADS, lenient=True)
    return found
