"""Finds the tables that describe the same individuals as a table of a wider class, and so share its IRIs."""

from collections.abc import Mapping, Sequence

from mediator.modeling.bootstrap.reading import Reader
from mediator.modeling.bootstrap.words import name_of
from mediator.modeling.onto.choice import Option
from mediator.modeling.onto.target import NARROWER, RELATED
from mediator.modeling.onto.things import Edge, Study, Thing
from mediator.sources.inventory import Attribute, Relation
from mediator.terms.vocabulary import INTEGER, RDFS

_LOOKED_UP = 200


def parents(thing: Thing) -> list[Edge]:
    """The links from its key to another table's."""
    return [
        edge
        for edge in thing.edges
        if thing.key
        and (edge.link.attributes, edge.link.referenced) == (thing.key, edge.target.key)
        and edge.target is not thing
        and edge.target.is_row
    ]


async def is_among(reader: Reader, attribute: Attribute, thing: Thing) -> bool:
    """Whether the attribute has sampled values, and each identifies one of the things."""
    values = set([value for value in dict.fromkeys(attribute.values) if value is not None][:_LOOKED_UP])
    if (
        not values
        or len(thing.key) != 1
        or thing.key[0].hidden
        or thing.key[0].datatype != attribute.datatype
    ):
        return False
    return values == {row[0] for row in await reader.look_up(thing.relation, thing.key[0], values)}


def counts_up(attribute: Attribute) -> bool:
    """Whether its values look like those of a counter, which any other counter has too."""
    values = set(filter(None, attribute.values))
    if attribute.datatype != INTEGER:
        return all(map(str.isdigit, values))
    numbers = [int(value) for value in values]
    return not numbers or max(numbers) - min(numbers) < 2 * len(numbers)


async def share_identities(study: Study, reader: Reader) -> None:
    declared = {thing: parents(thing) for thing in study.things if not thing.same and thing.iri}
    options = [_declared(study, thing, edges) for thing, edges in declared.items() if edges]
    for thing in (thing for thing, edges in declared.items() if not edges and len(thing.key) == 1):
        if undeclared := await _undeclared(study, reader, thing):
            options.append(undeclared)
    for option in study.chooser.choose(options):
        thing, wider = option.use
        if thing not in wider.lineage:
            thing.same = wider
    for thing in study.things:
        thing.edges = _distinct(thing)


def _distinct(thing: Thing) -> list[Edge]:
    """Without links to itself, and with one link for a column that refers to two tables of one individual."""
    kept: dict[object, Edge] = {}
    for edge in thing.edges:
        link, root = edge.link, edge.target.lineage[-1]
        if root is not thing.lineage[-1] or edge not in parents(thing):
            key = link.attributes, link.reach, root
            kept[key] = max(kept.get(key, edge), edge, key=lambda edge: len(edge.target.lineage))
    return list(kept.values())


def _option(thing: Thing, wider: Thing, score: float, reason: str) -> Option[tuple[Thing, Thing]]:
    reason = f"the same individuals as in {wider.relation.name}: {reason}"
    use = thing, wider
    return Option(
        thing.iri, thing.relation.name, wider.iri, score, reason, use, predicate=RDFS + "subClassOf"
    )


def _declared(study: Study, thing: Thing, edges: list[Edge]) -> Option[tuple[Thing, Thing]]:
    """Only one parent is taken, since the keys of two may be the same for different individuals."""

    def kinship(edge: Edge) -> float:
        above = _classes_above(edge.target, [thing])
        pairs = [(own, other) for own in thing.classes for other in above]
        # A table that has no class is taken for more columns of its parent
        unknown = RELATED if thing.classes else 0.75 * bool(above)
        found = max((study.target.kinship(*pair) for pair in pairs), default=unknown)
        # Under a bare `id`, a sibling class is a subtype. Under `visit_id` it may be about a visit.
        is_subtype = found == RELATED and not name_of(thing.relation, thing.key[0]).core
        return 0.75 if is_subtype else found

    best = max(edges, key=kinship)
    return _option(thing, best.target, kinship(best), "its key refers to that table's")


def _classes_above(thing: Thing, seen: Sequence[Thing]) -> list[str]:
    further = (edge.target for edge in parents(thing) if edge.target not in seen)
    return thing.classes or [cls for wider in further for cls in _classes_above(wider, (*seen, thing))]


async def _undeclared(study: Study, reader: Reader, thing: Thing) -> Option[tuple[Thing, Thing]] | None:
    wider = [
        other
        for other in study.things
        if other is not thing
        and other.is_row
        and other.relation.source == thing.relation.source
        and any(study.target.kinship(own, cls) > NARROWER for own in thing.classes for cls in other.classes)
    ]
    for other in sorted(wider, key=lambda other: other.relation.rows):
        if await is_among(reader, thing.key[0], other):
            if counts_up(thing.key[0]) and counts_up(other.key[0]):
                return _option(thing, other, 0.5, "that table has all its keys, but both count up")
            return _option(thing, other, 0.85, "that table is of a wider class, and has all its sampled keys")
    return None


def with_shared(study: Study, leaders: Mapping[Relation, Relation]) -> dict[Relation, Relation]:
    """Each table that has another's IRIs, with that table. `leaders` has those known before."""
    shared = dict(leaders)
    for thing in study.things:
        root = thing.lineage[-1].relation
        if thing.same and thing.is_row and not thing.relation.broader:
            old, new = (shared.get(relation, relation) for relation in (thing.relation, root))
            shared = {follower: new if leader is old else leader for follower, leader in shared.items()}
            shared[old] = new
    return shared
