"""The rows that have some value in a column, as a view in the source's own language."""

import json
from collections.abc import Sequence
from dataclasses import replace

from mediator.mapping.model import LogicalTable
from mediator.modeling.onto.things import Thing
from mediator.sources.inventory import Attribute, Relation
from mediator.terms.vocabulary import BOOLEAN, INTEGER, STRING

_IN_SQL = ("table", "view", "file")


def can_select(thing: Thing, attribute: Attribute) -> bool:
    kind, is_named = thing.relation.kind, bool(thing.key) and not any(x.hidden for x in thing.key)
    has_views = kind == "collection" or (kind in (*_IN_SQL, "label") and not attribute.many)
    return is_named and has_views and attribute.datatype in (BOOLEAN, INTEGER, STRING)


def selecting(relation: Relation, key: Sequence[Attribute], attribute: Attribute, value: str) -> Relation:
    """Its rows have at least the key."""
    is_text = attribute.datatype == STRING or attribute.stated
    literal, name = json.dumps(value, ensure_ascii=False) if is_text else value, relation.logical.name
    if relation.kind == "collection":
        query = (
            f"db.getCollection({json.dumps(relation.name)}).find({{{json.dumps(attribute.name)}: {literal}}})"
        )
    elif relation.kind == "label":
        returned = ", ".join(f"n.{x.reference} AS {x.reference}" for x in key)
        query = f"MATCH (n:{name}) WHERE n.{attribute.reference} = {literal} RETURN {returned}"
    else:
        literal = "'" + value.replace("'", "''") + "'" if is_text else value
        query = f"SELECT {', '.join(x.reference for x in key)} FROM {name} WHERE {attribute.reference} = {literal}"
    return replace(relation, logical=LogicalTable(relation.source, query=query))
