"""Makes an inventory of what each dialect's catalogue lists."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from mediator.mapping.model import LogicalTable
from mediator.native.sql.dialect import Dialect
from mediator.sources.inventory import Attribute, Inventory, Link, Relation, Wanted


class Listed(NamedTuple):
    schema: str
    name: str
    visible: bool
    """Whether the name finds the table without its schema."""
    is_view: bool
    comment: str | None


class KeyPart(NamedTuple):
    """A column of a primary key, which has no parent, or of a foreign key."""

    schema: str
    table: str
    constraint: object
    column: str
    parent_schema: str | None
    parent: str | None
    referenced: str | None
    """None for the parent's primary key."""


Columns = dict[Listed, list[Attribute]]


def written(name: str, *, quoted: bool = False) -> str:
    """A name as a mapping has it: in quotes only where it needs them."""
    return name if re.fullmatch(r"\w+", name) and not quoted else Dialect().quote(name)


def columns_by_table(rows: Iterable[Sequence[Any]]) -> Columns:
    """Each row is a `Listed`, then a column's name and comment."""
    columns: Columns = defaultdict(list)
    for *table, name, comment in rows:
        # Quotes around a table's name bring in SQL's rules on letter case for its columns.
        strict = any(written(part) != part for part in table[bool(table[2]) : 2])
        columns[Listed(*table)].append(Attribute(name, written(name, quoted=strict), comment or ""))
    return columns


def assemble(
    source: str,
    wanted: Wanted,
    columns: Columns,
    parts: Iterable[Sequence[Any]],
) -> Inventory:
    """`parts` are `KeyPart`s, in order."""
    relations = {}
    for table, attributes in columns.items():
        path = (table.name,) if table.visible else (table.schema, table.name)
        if not wanted(table.name, f"{table.schema}.{table.name}"):
            continue
        relations[table.schema, table.name] = Relation(
            ".".join(path),
            "view" if table.is_view else "table",
            LogicalTable(source, ".".join(map(written, path))),
            attributes,
            title=table.name,
            comment=table.comment or "",
        )
    _add_keys(relations, [KeyPart(*part) for part in parts])
    return Inventory(list(relations.values()))


def _named(relation: Relation, names: Iterable[str]) -> tuple[Attribute, ...]:
    """Constraints may have names as they were typed."""
    own = {x.name.lower(): x for x in relation.attributes} | {x.name: x for x in relation.attributes}
    return tuple(own.get(name) or own[name.lower()] for name in names)


def _add_keys(relations: dict[tuple[str, str], Relation], parts: list[KeyPart]) -> None:
    by_path = {(schema, name.lower()): x for (schema, name), x in relations.items()} | relations
    constraints: dict[object, list[KeyPart]] = defaultdict(list)
    for part in sorted(parts, key=lambda part: part.parent is not None):
        constraints[part[:3]].append(part)
    for own in constraints.values():
        schema, table, _, _, parent_schema, parent, _ = own[0]
        with suppress(KeyError):  # it names what was not asked for, may not be read, or is not there
            relation = relations[schema, table]
            attributes = _named(relation, (part.column for part in own))
            if parent is None:
                relation.key = attributes
                continue
            place = parent_schema or schema
            target = by_path.get((place, parent)) or by_path[place, parent.lower()]
            referenced = _named(target, filter(None, (part.referenced for part in own))) or target.key
            known = ((link.attributes, link.referenced) for link in relation.links)
            if len(referenced) == len(attributes) and (attributes, referenced) not in known:
                relation.links.append(Link(attributes, target, referenced))
