"""Chooses an object property, and its direction, for each foreign key and each link table."""

from collections.abc import Iterator
from typing import NamedTuple

from mediator.mapping.ontology import Role
from mediator.modeling.align.model import EXACT_MATCH
from mediator.modeling.onto.choice import SURE, Option
from mediator.modeling.onto.references import classes_named, role_of
from mediator.modeling.onto.target import NARROWER
from mediator.modeling.onto.things import Edge, Study, Thing
from mediator.modeling.onto.wording import words
from mediator.terms.vocabulary import OWL
from mediator.text.english import STOP_WORDS

_INVERSE = OWL + "inverseOf"
_BY_ENDS = 0.48  # what the domain and the range alone can give
_TELLING = 0.4  # a likeness of names below this is noise


class Connection(NamedTuple):
    """From the thing itself or from where `start` leads, to where `end` leads."""

    thing: Thing
    start: Edge | None
    end: Edge
    iri: str
    place: str
    texts: list[str]


class Statement(NamedTuple):
    connection: Connection
    role: Role
    is_plausible: bool
    """Whether both ends suit it closely, and nothing in the name speaks against it."""


def choose_relations(study: Study) -> list[Statement]:
    options = (option for connection in _connections(study) for option in _options(study, connection))
    return [option.use for option in study.chooser.choose(options, lambda option: option.use.is_plausible)]


def _connections(study: Study) -> Iterator[Connection]:
    vocabulary = study.vocabulary
    for thing in study.things:
        relation, edges = thing.relation, thing.edges
        for edge in edges if thing.known_classes else ():
            link = edge.link
            concept = vocabulary.attributes[link.attributes[0]] if edge.is_new else vocabulary.links.get(link)
            if concept := concept or vocabulary.shortcuts.get(relation):
                texts = [concept.label, *(role_of(study, x) for x in link.attributes[:1])]
                place = ".".join(filter(None, (relation.name, ", ".join(x.name for x in link.attributes))))
                yield Connection(thing, None, edge, concept.iri, place, list(filter(None, texts)))
        if len(edges) == 2 and (
            not thing.known_classes or not thing.payload or relation.kind == "relationship"
        ):
            iri = vocabulary.shortcuts[relation].iri if relation in vocabulary.shortcuts else thing.iri
            yield Connection(thing, edges[0], edges[1], iri, relation.name, [thing.name])


def _classes(study: Study, edge: Edge) -> list[str]:
    """Those of the edge's target, and a narrower one that the column's name gives, as `surgeon_id` does."""
    known = edge.target.known_classes
    named = (cls for x in edge.link.attributes[:1] for cls in classes_named(study, role_of(study, x)))
    return known + [cls for cls in named if any(study.target.kinship(own, cls) for own in known)]


def _options(study: Study, connection: Connection) -> list[Option[Statement]]:
    target, (thing, start, end, iri, place, texts) = study.target, connection
    ours, theirs = _classes(study, start) if start else thing.known_classes, _classes(study, end)
    near = start.target if start else thing
    implied = study.words_about(near) | study.words_about(end.target) | study.wording.words_of(ours + theirs)
    is_plain = all(word in implied or word in STOP_WORDS for word in words(texts[-1]))
    wanted = study.chooser.wanted(iri, "relation")

    def fit_of(role: Role) -> float:
        return target.fit(ours, role) * target.fit(theirs, role.inverted())

    options = []
    roles = (*target.roles_of(ours), *(role.inverted() for role in target.roles_of(theirs)))
    suiting = (role.property for role in roles if fit_of(role) > SURE)
    for name in dict.fromkeys((*wanted, *suiting, *study.wording.nearest(texts, target.relations))):
        ways = [Role(name), Role(name, True)]
        if not (any(map(fit_of, ways)) or name in wanted):
            continue
        likeness = study.wording.likeness(texts, name, implied)
        likeness *= likeness >= _TELLING
        if start and thing.known_classes and not (likeness or name in wanted):
            continue  # the table is more than a link, so its two ends need not be related
        is_reversible = abs(fit_of(ways[0]) - fit_of(ways[1])) < 0.03
        if not is_reversible:
            role = max(ways, key=fit_of)
        elif name in wanted:
            role = ways[study.chooser.decided[iri, name].predicate == _INVERSE]
        else:  # a `parent` column reads against "parent of"
            role = ways[study.wording.names[name][0].endswith(" of") != texts[-1].endswith(" of")]
        fit = fit_of(role)
        score = fit**0.7 * (_BY_ENDS + (1 - _BY_ENDS) * likeness)
        is_symmetric = role.inverted() in target.twins(role)
        is_directed = not is_reversible or is_symmetric or likeness > 0.85
        # Further columns may qualify the link, as dates do that make it history
        is_clear = is_directed and (not (start and thing.payload) or likeness > 0.85)
        score = score if is_clear else min(score, SURE - 0.01)
        is_plausible = is_clear and fit >= NARROWER and (is_plain or likeness > 0)
        reason = "; ".join(["similar names"] * bool(likeness) + ["domain and range suit"] * (fit > 0.7))
        meaning = min(target.twins(role))
        claim = thing.relation.source, meaning.property, frozenset((near.lineage[-1], end.target.lineage[-1]))
        use, predicate = Statement(connection, role, is_plausible), _INVERSE if role.inverse else EXACT_MATCH
        options.append(
            Option(iri, place, name, score - 0.001 * role.inverse, reason, use, meaning, claim, predicate)
        )
    return [
        x for x in options if x.object in wanted or not any(_covers(study, other, x) for other in options)
    ]


def _covers(study: Study, one: Option[Statement], other: Option[Statement]) -> bool:
    """Of a property and its subproperty the better stays, and at a tie the one that claims less."""
    if one.meaning == other.meaning:
        return False
    if one.use.role in study.target.wider(other.use.role):
        return one.score >= other.score - 0.01
    return other.use.role in study.target.wider(one.use.role) and one.score > other.score + 0.01
