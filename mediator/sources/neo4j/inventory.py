"""A graph's labels, how they overlap, and the relationships between them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from mediator.mapping.model import LogicalTable
from mediator.native.cypher.patterns import quote
from mediator.sources.inventory import ELEMENT_ID, Attribute, Inventory, Link, Relation, Wanted
from mediator.sources.neo4j.catalogue import Fetch

_NODES = "MATCH (n) RETURN DISTINCT labels(n)"
_RELATIONSHIPS = "MATCH (a)-[r]->(b) RETURN DISTINCT type(r), labels(a), labels(b)"


def _written(name: str) -> str:
    return name if quote(name) == name else "`" + name.replace("`", "``") + "`"


async def _attributes(fetch: Fetch, pattern: str, reach: str, most: int) -> list[Attribute]:
    """Those of `r` in the pattern, after its element's id."""
    rows = await fetch(
        f"""MATCH {pattern} WITH r LIMIT {most} UNWIND keys(r) AS name
        RETURN name, max(r[name] IS :: LIST<ANY>) ORDER BY name"""
    )
    identity = f"elementId({reach.rstrip('.')})"
    found = (Attribute(name, reach + _written(name), many=is_list) for name, is_list in rows)
    return [Attribute(ELEMENT_ID, identity, hidden=True), *found]


def _lineage(label: Relation) -> list[Relation]:
    return [label, *(_lineage(label.broader) if label.broader else ())]


def _arrange(labels: dict[str, Relation], nodes: list[frozenset[str]]) -> None:
    """`nodes` are the sets of labels that occur."""
    extents = {name: {own for own in nodes if name in own} for name in labels}
    ranked = sorted(labels, key=lambda name: (-len(extents[name]), name))
    for place, name in enumerate(ranked):
        wider = (labels[x] for x in reversed(ranked[:place]) if extents[name] <= extents[x])
        labels[name].broader = next(wider, None)
    for own in nodes:
        if len(roots := {_lineage(labels[name])[-1] for name in own if name in labels}) > 1:
            for root in roots:
                root.overlaps = True


def _ends(labels: dict[str, Relation], seen: Iterable[list[list[str]]]) -> Iterator[tuple[Relation, ...]]:
    """The narrowest labels that cover the pairs of nodes which one type of relationship joins."""
    families = defaultdict(list)
    for pair in seen:
        known = [[labels[name] for name in sorted(end) if name in labels] for end in pair]
        if all(known):
            families[tuple(_lineage(end[0])[-1] for end in known)].append(known)
    for pairs in families.values():
        shared = ([x for x in ends[0] if all(x in end for end in ends)] for ends in zip(*pairs, strict=True))
        yield tuple(max(common, key=lambda label: len(_lineage(label))) for common in shared)


async def read_inventory(fetch: Fetch, source: str, wanted: Wanted, most: int) -> Inventory:
    nodes = [frozenset(names) for (names,) in await fetch(_NODES)]
    labels = {}
    for name in sorted(filter(wanted, frozenset[str]().union(*nodes))):
        attributes = await _attributes(fetch, f"(r:{quote(name)})", "", most)
        labels[name] = Relation(name, "label", LogicalTable(source, _written(name)), attributes)
    _arrange(labels, nodes)
    inventory = Inventory(list(labels.values()))
    if frozenset() in nodes and wanted(""):
        inventory.unread.append("the nodes that have no label, and their relationships")
    by_type = defaultdict(list)
    for name, *pair in sorted(await fetch(_RELATIONSHIPS)):
        by_type[name].append(pair)
    for name, seen in by_type.items():
        for start, end in _ends(labels, seen):
            pattern, cypher = (
                "(a:{})-[r:{}]->(b:{})".format(*map(spell, (start.name, name, end.name)))
                for spell in (_written, quote)
            )
            inventory.relations.append(
                Relation(
                    f"({start.name})-[{name}]->({end.name})",
                    "relationship",
                    LogicalTable(source, pattern),
                    await _attributes(fetch, cypher, "r.", most),
                    title=name,
                    links=[Link((), start, (), "structure", "a."), Link((), end, (), "structure", "b.")],
                )
            )
    return inventory
