"""Logical tables and logical sources."""

from mediator.errors import suggest
from mediator.mapping.model import LogicalTable, TermSource
from mediator.mapping.rml.graph import Node
from mediator.mapping.rml.mongodb import mongodb_table
from mediator.mapping.rml.vocabulary import CORE, RR, local_name, short
from mediator.mapping.tables import as_file, check_delimiter, checked_iterator, stated_encoding

_CSVW = "http://www.w3.org/ns/csvw#"
_LOCATIONS = (_CSVW + "url", "http://www.w3.org/ns/dcat#downloadURL")
_ENDPOINT = "http://www.w3.org/ns/sparql-service-description#endpoint"

_SQL_VERSIONS = """
    SQL2008 Oracle MySQL MSSQLServer HSQLDB PostgreSQL DB2 Informix Ingres Progress SybaseASE
    SybaseSQLAnywhere Virtuoso Firebird
"""
_FORMULATIONS = ("CSV", "JSONPath", "SQL2008", "SQL2008Table", "SQL2008Query", "Cypher")
_TABLE = ("tableName", "sqlQuery", "sqlVersion")
_SOURCE = (*_TABLE, "source", "query", "iterator", "referenceFormulation", "uniqueRef")


def logical_table(triples_map: Node, source: str, subject: TermSource) -> LogicalTable:
    kind = triples_map.choose("a triples map", "logicalTable", "logicalSource")
    if not kind or not (node := triples_map.child(kind)):
        raise triples_map.error("a triples map needs rr:logicalTable or rml:logicalSource")
    _check_sql_version(node)
    if kind == "logicalTable":
        node.allow("a logical table", _TABLE)
        if not node.choose("a logical table", "tableName", "sqlQuery"):
            raise node.error("a logical table needs rr:tableName or rr:sqlQuery")
        return LogicalTable(source, _filled(node, "tableName"), _filled(node, "sqlQuery"))
    node.allow("a logical source", _SOURCE)
    return _logical_source(node, source, subject)


def _logical_source(node: Node, source: str, subject: TermSource) -> LogicalTable:
    formulation = _formulation(node)
    file, encoding = _file(node)
    iterator = (node.text("iterator") or "").strip() or None
    name = _filled(node, "tableName")
    query = _filled(node, node.choose("a logical source", "query", "sqlQuery") or "query")
    if formulation == "SQL2008Table":
        name, iterator = name or iterator, None
    elif formulation in ("SQL2008Query", "Cypher"):
        query, iterator = query or iterator, None
    elif iterator and formulation not in (None, "JSONPath"):
        raise node.error(f"a {formulation} source is read row by row, and takes no iterator", "iterator")
    if iterator:
        checked_iterator(iterator, node.refusal("iterator"))
    if query and query.startswith("db."):
        return mongodb_table(source, query, iterator, subject, node.refusal("query"))
    if query:  # as in RMLMapper, a query outranks a table's name
        return LogicalTable(source, query=query, iterator=iterator)
    if not (name := name or as_file(file)):
        raise node.error("a logical source needs a file, a table or a query")
    return LogicalTable(source, name, iterator=iterator, encoding=encoding)


def _filled(node: Node, name: str) -> str | None:
    text = node.text(name)
    if text is not None and not text.strip():
        raise node.error(f"{node.spelt(name)} is empty", name)
    return text and text.strip()


def _check_sql_version(node: Node) -> None:
    known = _SQL_VERSIONS.split()
    for version in node.iris("sqlVersion"):
        name = local_name(version.text)
        if version.text.startswith((RR, CORE)) and name.lower() not in map(str.lower, known):
            cause = f"{short(version.text)} is not a defined SQL version{suggest(name, known)}"
            raise node.error(cause, "sqlVersion")


def _formulation(node: Node) -> str | None:
    if not (formulation := node.iri("referenceFormulation")):
        return None
    name = local_name(formulation)
    if name not in _FORMULATIONS:
        hint = ": XML sources can't be read" if name == "XPath" else suggest(name, _FORMULATIONS)
        raise node.error(f"the reference formulation {name} is not supported{hint}", "referenceFormulation")
    return name


def _file(logical_source: Node) -> tuple[str | None, str | None]:
    """The file that rml:source names, and its encoding. The details of a database connection are not used."""
    value = logical_source.one("source")
    if value is None or value.is_literal:
        return _filled(logical_source, "source"), None
    if not (node := logical_source.find(value)):
        return None, None
    node.allow("a source", ("path", "root", "encoding", "compression"))
    if _ENDPOINT in node.foreign:
        raise node.error("a mapping can't read a SPARQL endpoint; list the endpoint as a source of its own")
    stated = node.iri("encoding")
    encoding = stated and stated_encoding(local_name(stated), node.refusal("encoding"))
    if (compression := node.iri("compression")) and local_name(compression) not in ("none", "gzip"):
        raise node.error(f"the compression {short(compression)} is not supported", "compression")
    encoding = _csvw_encoding(node) or encoding
    if dialect := _CSVW + "dialect" in node.foreign and node.find(node.foreign[_CSVW + "dialect"]):
        encoding = _csvw_encoding(dialect) or encoding
    locations = (node.foreign[each].text for each in _LOCATIONS if each in node.foreign)
    return _filled(node, "path") or next(locations, None), encoding


def _csvw_encoding(node: Node) -> str | None:
    """Also checks the other options."""
    encoding = None
    for predicate, value in node.foreign.items():
        match predicate.removeprefix(_CSVW), value.text:
            case "delimiter", delimiter:
                check_delimiter(delimiter, node.error)
            case "encoding", stated:
                encoding = stated_encoding(stated, node.error)
            case ("url" | "dialect", _) | ("header", "true" | "1") | ("null", ""):
                pass
            case name, _ if name != predicate:
                raise node.error(f"csvw:{name} is not supported")
    return encoding
