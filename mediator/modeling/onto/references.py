"""Finds what the ontology shows and the schema does not: foreign keys, and things inside a wide table."""

from collections import defaultdict
from collections.abc import Iterator

from mediator.mapping.ontology import Role
from mediator.modeling.bootstrap.reading import Reader
from mediator.modeling.bootstrap.words import without_marks
from mediator.modeling.onto.choice import SURE, Option
from mediator.modeling.onto.identity import counts_up, is_among
from mediator.modeling.onto.target import NARROWER, RELATED
from mediator.modeling.onto.things import Edge, Study, Thing, determines
from mediator.sources.inventory import Attribute, Link
from mediator.text.english import singular

_NAMES_A_CLASS = 0.85


def role_of(study: Study, attribute: Attribute) -> str:
    """`head nurse` from `head_nurse_id`."""
    return " ".join(without_marks(study.label(attribute).split()))


def classes_named(study: Study, text: str) -> list[str]:
    scores = {
        cls: study.wording.likeness([text], cls)
        for cls in study.wording.nearest([text], study.target.classes)
    }
    return [cls for cls, score in scores.items() if text and score >= max(_NAMES_A_CLASS, *scores.values())]


def is_pair(thing: Thing) -> bool:
    """Whether it may be a table that only links two things, even if no foreign key says so."""
    own = [attribute for attribute in thing.attributes if (attribute,) != thing.key]
    if thing.relation.kind == "relationship":
        return not own
    is_linking = len(thing.key) != 1 or not thing.payload
    return len(own) == 2 and thing.is_row and is_linking and thing.relation.kind != "array"


async def find_references(study: Study, reader: Reader) -> None:
    for thing in study.things:
        for attribute in thing.unused if thing.known_classes or is_pair(thing) else ():
            for other in _suspects(study, thing, attribute) if (attribute,) != thing.key else ():
                if await _refers(study, reader, attribute, other):
                    thing.edges.append(
                        Edge(Link((attribute,), other.relation, other.key, "found"), other, True)
                    )
                    break
        thing.edges.sort(key=lambda edge: [thing.attributes.index(x) for x in edge.link.attributes[:1]])


def _suspects(study: Study, thing: Thing, attribute: Attribute) -> list[Thing]:
    """The tables of the classes that the column's name points to, the likeliest first."""
    target, role = study.target, role_of(study, attribute)
    expected = dict.fromkeys(classes_named(study, role), 1.0)
    texts = [role or study.label(attribute), *[thing.name] * is_pair(thing)]
    wanted = study.chooser.wanted(study.vocabulary.attributes[attribute].iri, "relation")
    for name in (*wanted, *study.wording.nearest(texts, target.relations)):
        likeness = 1.0 if name in wanted else study.wording.likeness(texts, name)
        for way in (Role(name), Role(name, True)) if likeness >= SURE else ():
            if is_pair(thing) or target.fit(thing.known_classes, way) > RELATED:
                for end in target.ends(way.inverted()):
                    expected[end] = max(expected.get(end, 0), 0.9 * likeness)
    if not expected:
        return []
    scores = {
        other: max(
            (
                weight * kinship
                for cls in other.classes
                for end, weight in expected.items()
                if (kinship := target.kinship(cls, end)) >= NARROWER
            ),
            default=0,
        )
        for other in study.things
        if other.relation.source == thing.relation.source
    }
    return sorted(filter(scores.get, scores), key=lambda other: (-scores[other], other.relation.rows))


async def _refers(study: Study, reader: Reader, attribute: Attribute, other: Thing) -> bool:
    if len(other.key) != 1 or other.key[0].hidden or other.key[0].datatype != attribute.datatype:
        return False
    # Small numbers under a name such as `beds` are among the keys of any table that counts up
    last = study.label(attribute).rpartition(" ")[2]
    if (singular(last) != last or last == "count") and not attribute.many and counts_up(other.key[0]):
        return False
    if not any(attribute.values):  # with no values to go by, the name has to be a class's
        return bool(classes_named(study, role_of(study, attribute)))
    return await is_among(reader, attribute, other)


def find_parts(study: Study) -> list[Thing]:
    """Adds a thing for each group of columns such as `ward_id` and `ward_name`, if wards have no table."""
    tabled = {(thing.relation.source, cls) for thing in study.things for cls in thing.classes}
    options = (
        option
        for thing in study.things
        for option in _parts(study, thing)
        if (thing.relation.source, option.object) not in tabled
    )
    parts = []
    for option in study.chooser.choose(options):
        whole, part = option.use
        part.classes.append(option.object)
        whole.attributes = [x for x in whole.attributes if x not in part.attributes or x in part.key]
        whole.edges.append(Edge(Link(part.key, whole.relation, part.key, "found"), part, True))
        parts.append(part)
    study.things += parts
    return parts


def _parts(study: Study, thing: Thing) -> Iterator[Option[tuple[Thing, Thing]]]:
    groups: dict[str, list[Attribute]] = defaultdict(list)
    for attribute in thing.unused if thing.known_classes else ():
        words = study.label(attribute).split()
        for size in (1, 2, 3)[: len(words)] if (attribute,) != thing.key else ():
            groups[" ".join(words[:size])].append(attribute)
    for name, members in groups.items():
        bare = [x for x in members if study.label(x) in (name, f"{name} name")]
        marked = [x for x in members if role_of(study, x) == name and x not in bare]
        if not (marked or bare):
            continue
        key = (marked or bare)[0]
        concept = study.vocabulary.attributes[key]
        members = [x for x in members if x is key or determines(key, [x])]
        part = Thing(thing.relation, concept.iri, [name], (key,), members, is_row=False)
        wanted = study.chooser.wanted(concept.iri, "class")
        for cls in (*wanted, *classes_named(study, name)):
            is_apart = not any(study.target.kinship(own, cls) >= NARROWER for own in thing.known_classes)
            if cls in wanted or (is_apart and study.target.are_linked(thing.known_classes, [cls])):
                # Two things may have one name, so only an identifier is sure
                score, by = (0.85, "identifier") if marked else (0.6, "name")
                place = f"{thing.relation.name}.{key.name}"
                yield Option(concept.iri, place, cls, score, f"one individual for each {by}", (thing, part))
