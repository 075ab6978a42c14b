"""Chooses a data property for each column."""

from collections.abc import Iterator, Sequence
from itertools import chain

from mediator.mapping.ontology import Role
from mediator.modeling.onto.choice import DOUBTFUL, Option
from mediator.modeling.onto.target import COMMENT, LABEL, NARROWER, RELATED, SAME, UNSTATED
from mediator.modeling.onto.things import Study, Thing
from mediator.sources.inventory import Attribute
from mediator.sparql.functions.values import value_of
from mediator.terms import vocabulary as xsd
from mediator.terms.term import Term

_TEXTS = (xsd.STRING, xsd.XSD + "anyURI")
_MOMENTS = {xsd.DATE, xsd.DATE_TIME, xsd.XSD + "dateTimeStamp"}
_CHECKED = 200
_REWORDED = 0.94


def choose_attributes(study: Study, things: Sequence[Thing]) -> None:
    options = (option for thing in things for option in _options(study, thing))
    for option in study.chooser.choose(options):
        thing, attribute = option.use
        thing.values.append((option.object, attribute))


def owner_of_values(thing: Thing) -> Thing | None:
    """For a table that only lists values, such as a person's phone numbers, the thing that has them."""
    is_list = not thing.known_classes and len(thing.edges) == 1 and len(thing.payload) == 1
    return thing.edges[0].target if is_list else None


def stated_datatype(attribute: Attribute, range: str) -> str:
    """The datatype to give the attribute's values: the range if they are spelt for it, else their own."""
    own = attribute.datatype if attribute.stated else ""
    if range != attribute.datatype and _is_spelt_for(attribute, range):
        return range
    return "" if own == xsd.STRING else own


def _is_spelt_for(attribute: Attribute, range: str) -> bool:
    if range in _TEXTS:
        return range == xsd.STRING or attribute.datatype == xsd.STRING
    values = list(filter(None, dict.fromkeys(attribute.values)))[:_CHECKED]
    return bool(values) and all(value_of(Term(range, value)) is not None for value in values)


def _datatype_fit(attribute: Attribute, range: str) -> float:
    if not range.startswith(xsd.XSD) or range == attribute.datatype or not any(attribute.values):
        return 1.0
    if range == xsd.STRING:
        return 0.9
    # A double may be written with an exponent, which no decimal has
    is_fraction = range == xsd.DECIMAL and attribute.datatype == xsd.DOUBLE
    if _is_spelt_for(attribute, range) or is_fraction or {range, attribute.datatype} <= _MOMENTS:
        return 0.98
    return 0.65


def _options(study: Study, thing: Thing) -> Iterator[Option[tuple[Thing, Attribute]]]:
    target, owner = study.target, owner_of_values(thing) or thing
    implied, suiting = study.words_about(owner), target.attributes_of(owner.known_classes)
    for attribute in thing.attributes:
        concept = study.vocabulary.attributes[attribute]
        wanted = study.chooser.wanted(concept.iri, "attribute")
        is_open = owner.known_classes and attribute in (thing.unlinked if owner is thing else thing.payload)
        is_open = is_open and not (thing.same and attribute in thing.key)
        texts = _texts(study, thing, attribute, owner)
        nearest = (study.wording.nearest(texts, among) for among in (suiting, target.attributes) if is_open)
        for name in dict.fromkeys(chain(wanted, *nearest)):
            fit = target.fit(owner.known_classes, Role(name))
            if not fit and name not in wanted:
                continue
            if fit == NARROWER and attribute.values and None not in attribute.values:
                fit = RELATED  # it would make each row one of the subclass
            if name in (LABEL, COMMENT):
                fit = 0.72 * (attribute.datatype == xsd.STRING)
            if fit <= UNSTATED and not thing.classes:  # it may well be about something else
                fit *= 0.7
            as_it_is, reworded = (
                study.wording.likeness(some, name, implied) for some in (texts[:1], texts[1:])
            )
            score = max(as_it_is, _REWORDED * reworded) * fit**0.7
            score *= _datatype_fit(attribute, target.datatype(name))
            if (
                fit == SAME
                and (range := target.datatype(name)) in _MOMENTS
                and _is_spelt_for(attribute, range)
            ):
                score = max(score, DOUBTFUL)  # a class has few dates, whatever they are called
            reason = "similar names" + "; the domain suits the table" * (fit > UNSTATED)
            place, claim = f"{thing.relation.name}.{attribute.name}", (thing, name)
            meaning = min(target.twins(Role(name)))
            yield Option(concept.iri, place, name, score, reason, (thing, attribute), meaning, claim)


def _texts(study: Study, thing: Thing, attribute: Attribute, owner: Thing) -> list[str]:
    if owner is thing:
        return study.texts(thing, attribute)
    text, is_the_point = study.label(attribute), not thing.key or attribute in thing.key
    return [thing.name, f"{thing.name} {text}", *[text] * is_the_point]
