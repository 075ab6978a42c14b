"""YARRRML's sources as logical tables. Where and how to connect comes from the configuration instead."""

from mediator.errors import suggest
from mediator.mapping.model import LogicalTable
from mediator.mapping.tables import as_file, check_delimiter, checked_iterator, stated_encoding
from mediator.mapping.yarrrml.tree import Value, keys

_SOURCE = keys(
    *("access", "table", "query", "iterator", "referenceFormulation", "delimiter", "encoding"),
    *("type", "credentials", "queryFormulation"),
)
_FORMULATIONS = ("csv", "jsonpath", "json", "sql2008", "cypher")


def logical_tables(value: Value, named: dict[str, Value], source: str) -> list[LogicalTable]:
    items = value.items()
    if items and isinstance(first := items[0].content, str) and "~" in first and first not in named:
        items = [value]  # a lone `[file~format, iterator]`
    if not items:
        raise value.error("the mapping needs a source")
    tables = []
    for item in items:
        if isinstance(name := item.content, str) and (name in named or "~" not in name):
            if name not in named:
                raise item.error(f"no source is called '{name}'{suggest(name, named)}")
            item = named[name]
        tables.append(_table(item, source))
    return tables


def _table(value: Value, source: str) -> LogicalTable:
    fields = value.fields(_SOURCE) if value.is_mapping else _shortcut(value)
    texts = {key: field.text.strip() for key, field in fields.items() if key != "credentials"}
    formulation = texts.get("referenceFormulation", "").lower()
    if formulation and formulation not in _FORMULATIONS:
        hint = (
            ": XML sources can't be read" if formulation == "xpath" else suggest(formulation, _FORMULATIONS)
        )
        raise fields["referenceFormulation"].error(
            f"the reference formulation {formulation} is not supported{hint}"
        )
    if any(texts.get(key, "").lower().startswith("sparql") for key in ("type", "queryFormulation")):
        raise value.error("a mapping can't read a SPARQL endpoint; list the endpoint as a source of its own")
    if delimiter := fields.get("delimiter"):
        check_delimiter(delimiter.text, delimiter.error)
    stated = fields.get("encoding")
    encoding = stated_encoding(stated.text, stated.error) if stated else None
    if iterator := texts.get("iterator") or None:
        if formulation == "csv":
            raise fields["iterator"].error("a CSV source is read row by row, and takes no iterator")
        checked_iterator(iterator, fields["iterator"].error)
    if "query" in fields and "table" in fields:
        raise value.error("a source has a table or a query, not both")
    if query := texts.get("query"):
        return LogicalTable(source, query=query, iterator=iterator)
    is_file = "credentials" not in fields and texts.get("type", "").lower() in ("", "localfile", "remotefile")
    if name := texts.get("table") or (is_file and as_file(texts.get("access"))):
        return LogicalTable(source, name, iterator=iterator, encoding=encoding if is_file else None)
    raise value.error("a source needs a table, a query, or a file as 'access'")


def _shortcut(value: Value) -> dict[str, Value]:
    items = value.items()
    if len(items) not in (1, 2):
        raise value.error("expected [file~format] or [file~format, iterator]")
    access, tilde, formulation = items[0].text.rpartition("~")
    fields = {"access": items[0].holding(access if tilde else formulation)}
    if tilde:
        fields["referenceFormulation"] = items[0].holding(formulation)
    if len(items) == 2:
        fields["iterator"] = items[1]
    return fields
