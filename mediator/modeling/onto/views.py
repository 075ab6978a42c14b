"""The rows that have some value in a column, as a view in the source's own language."""

import json
import re
from dataclasses import replace

from mediator.mapping.model import LogicalTable
from mediator.modeling.bootstrap.reading import Reader
from mediator.modeling.onto.things import Thing
from mediator.native.sql.dialect import Dialect, SqlTable
from mediator.native.sql.translator import SqlTranslator
from mediator.sources.inventory import Attribute, Relation
from mediator.terms.vocabulary import BOOLEAN, INTEGER, STRING

# No backslash or control character, which each SQL dialect reads in its own way
_SPELLINGS = {BOOLEAN: "true|false", INTEGER: "-?[0-9]+", STRING: r"[^\\\x00-\x1f]{1,80}"}


def can_select(thing: Thing, attribute: Attribute) -> bool:
    kind, is_named = thing.relation.kind, bool(thing.key) and not any(x.hidden for x in thing.key)
    is_flat = kind in ("table", "view", "file", "label") and not (
        attribute.many or thing.relation.logical.iterator
    )
    return is_named and (is_flat or kind == "collection") and attribute.datatype in _SPELLINGS


def can_write(attribute: Attribute, value: str) -> bool:
    return bool(re.fullmatch(_SPELLINGS[attribute.datatype], value))


def selecting(reader: Reader, thing: Thing, attribute: Attribute, value: str) -> Relation:
    """Its rows have at least the thing's key."""
    relation, is_text = thing.relation, attribute.datatype == STRING or attribute.stated
    literal = json.dumps(value, ensure_ascii=False) if is_text else value
    if relation.kind == "collection":
        name, path = (json.dumps(x.name, ensure_ascii=False) for x in (relation, attribute))
        query = f"db.getCollection({name}).find({{{path}: {literal}}})"
    elif relation.kind == "label":
        returned = ", ".join(f"n.{x.reference} AS {x.reference}" for x in thing.key)
        query = (
            f"MATCH (n:{relation.logical.name}) WHERE n.{attribute.reference} = {literal} RETURN {returned}"
        )
    else:
        query = _sql(reader, thing, attribute, "'" + value.replace("'", "''") + "'" if is_text else value)
    return replace(relation, logical=LogicalTable(relation.source, query=query))


def _sql(reader: Reader, thing: Thing, attribute: Attribute, literal: str) -> str:
    relation = thing.relation
    if relation.kind == "file":
        quote, rows = Dialect().quote, Dialect().quote(relation.name)
        path = [attribute.name] if attribute.stated else attribute.name.split(".")
    else:
        translator, table = (
            reader.runtime.sources[relation.source].translator,
            reader.tables[relation.logical],
        )
        assert isinstance(translator, SqlTranslator) and isinstance(table, SqlTable)
        quote, rows, path = translator.dialect.quote, table.sql, [attribute.name]
    return f"SELECT * FROM {rows} WHERE {'.'.join(map(quote, path))} = {literal}"
