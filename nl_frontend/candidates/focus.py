"""Cuts a large schema down to what a question can be about, so that time does not grow with the ontology."""

from collections import defaultdict
from collections.abc import Iterable

from nl_frontend.links import Linked
from nl_frontend.schema import Attribute, Class, Item, Relation, Schema

_MOST_NAMED = 7


def focus(schema: Schema, linked: Linked, most_items: int) -> Schema:
    """The best-linked classes, the paths between them and their neighbours, with their best-linked parts."""
    if len(schema.classes) + len(schema.attributes) + len(schema.relations) <= most_items:
        return schema
    most_classes, most_relations = most_items // 8, most_items // 4
    scores: dict[Item, float] = defaultdict(float)
    evidence: dict[Class, dict[int, float]] = defaultdict(dict)
    found = [(link.item, link.score, range(link.start, link.end)) for link in linked.links]
    found += [(x.attribute, x.score, range(x.start, x.end)) for x in linked.values if x.attribute]
    for item, score, span in found:
        scores[item] = max(scores[item], score)
        for cls in _classes(item):
            for token in span:
                weighed = score if item == cls else 0.7 * score
                evidence[cls][token] = max(evidence[cls].get(token, 0), weighed)

    named = _covering(evidence) or [max(schema.classes, key=lambda cls: len(schema.relations_of[cls]))]
    classes = dict.fromkeys(named[:1])
    for cls in named[1:]:
        path = _path(schema, cls, classes)
        classes |= dict.fromkeys(path if len(classes) + len(path) <= most_classes else ())
    nearby = [end for cls in classes for relation in schema.relations_of[cls] for end in _classes(relation)]
    ranked = sorted(
        dict.fromkeys([*nearby, *evidence]),
        key=lambda cls: -sum(evidence.get(cls, {}).values()) - 0.3 * (cls in nearby),
    )
    rank = {cls: place for place, cls in enumerate(list(classes | dict.fromkeys(ranked))[:most_classes])}

    within = {x: None for cls in rank for x in schema.relations_of[cls] if {*_classes(x)} <= rank.keys()}
    by_need = sorted(within, key=lambda x: (not {*_classes(x)} <= classes.keys(), -scores[x]))
    relations = by_need[:most_relations]
    attributes = sorted(
        (attribute for cls in rank for attribute in schema.attributes_of[cls]),
        key=lambda x: rank[x.owner] / 8 - 2 * scores[x] - x.naming,
    )
    room = most_items - len(rank) - len(relations)
    return part_of(schema, {*rank, *relations, *attributes[:room]})


def part_of(schema: Schema, kept: set[Item]) -> Schema:
    classes = tuple(cls for cls in schema.classes if cls in kept)
    return Schema(
        classes,
        tuple(each for cls in classes for each in schema.attributes_of[cls] if each in kept),
        tuple(each for each in schema.relations if each in kept and {*_classes(each)} <= kept),
        schema.choices,
    )


def _classes(item: Item) -> tuple[Class, ...]:
    if isinstance(item, Relation):
        return item.subject, item.object
    return (item.owner if isinstance(item, Attribute) else item,)


def _covering(evidence: dict[Class, dict[int, float]]) -> list[Class]:
    """Classes, each the best for the words that those before it explain least."""
    chosen: list[Class] = []
    explained: dict[int, float] = defaultdict(float)
    while rest := [cls for cls in evidence if cls not in chosen and len(chosen) < _MOST_NAMED]:
        best = max(
            rest, key=lambda cls: sum(x * x / (1 + 3 * explained[t]) for t, x in evidence[cls].items())
        )
        chosen.append(best)
        for token, score in evidence[best].items():
            explained[token] += score
    return chosen


def _path(schema: Schema, start: Class, goals: Iterable[Class]) -> list[Class]:
    """A shortest path up to the nearest goal, or the start alone if there is none."""
    paths = {start: [start]}
    queue = [start]
    for cls in queue:
        if cls in goals:
            return paths[cls][:-1]
        for end in (end for relation in schema.relations_of[cls] for end in _classes(relation)):
            if end not in paths:
                paths[end] = [*paths[cls], end]
                queue.append(end)
    return [start]
