"""Finds the columns whose values say which subclass a row is of."""

from collections.abc import Iterator
from typing import NamedTuple

from mediator.mapping.ontology import Role
from mediator.modeling.onto.choice import SURE, Option
from mediator.modeling.onto.references import role_of
from mediator.modeling.onto.things import Study, Thing
from mediator.modeling.onto.views import can_select, can_write
from mediator.sources.inventory import Attribute
from mediator.terms.encoding import encode
from mediator.terms.vocabulary import BOOLEAN, STRING
from mediator.text.names import label

_TYPE_WORDS = frozenset("type kind class category role status subtype dtype discriminator".split())  # noqa: SIM905
_YES, _NO = {"true", "1", "y", "yes", "t"}, {"false", "0", "n", "no", "f"}
_NOT_BEING = ("has", "have", "no", "not", "non", "needs", "was", "wants")
_MOST_VALUES = 50
_OF_SOMETHING_ELSE = 0.68
_CODE = 0.45


class Subclass(NamedTuple):
    thing: Thing
    attribute: Attribute
    value: str
    cls: str


def choose_subclasses(study: Study) -> list[Subclass]:
    options = (
        option
        for thing in study.things
        for attribute in thing.attributes
        if (attribute,) != thing.key and can_select(thing, attribute)
        for option in _options(study, thing, attribute)
    )
    return [option.use for option in study.chooser.choose(options)]


def _is_type(study: Study, attribute: Attribute) -> bool:
    return role_of(study, attribute).rpartition(" ")[2] in _TYPE_WORDS


def _options(study: Study, thing: Thing, attribute: Attribute) -> Iterator[Option[Subclass]]:
    target, column = study.target, study.vocabulary.attributes[attribute].iri
    own = next((each.classes for each in thing.lineage if each.classes), [])
    below = tuple(dict.fromkeys(cls for wider in own for cls in target.under(wider)))
    is_type, implied = _is_type(study, attribute), study.words_about(thing)
    among = below if own else target.classes * is_type
    meanings = _meanings(study, thing, attribute) if among else {}
    study.wording.expect(meanings.values())
    named = {
        value: {
            cls: study.wording.likeness([text], cls, implied) for cls in study.wording.nearest([text], among)
        }
        for value, text in meanings.items()
        if len(text) > 2
    }
    # A `diet` or a `food_type` may name a class too. It is taken for the row's own if nearly each value does.
    naming = sum(max(scores.values()) >= SURE for scores in named.values())
    is_own = role_of(study, attribute).removeprefix(f"{thing.name} ") in _TYPE_WORDS
    weight = 1.0 if is_own or (own and naming >= 0.8 * len(meanings)) else _OF_SOMETHING_ELSE
    for value in dict.fromkeys((*meanings, *study.chooser.values_of(column))):
        subject, place = f"{column}={encode(value)}", f"{thing.relation.name}.{attribute.name} = {value}"
        scores = dict.fromkeys(study.chooser.wanted(subject, "class"), (0.0, ""))
        if value in named:
            scores |= {
                cls: (weight * x, f"'{meanings[value]}' names the class") for cls, x in named[value].items()
            }
        elif is_type:
            scores |= _for_code(study, thing, attribute, value, below)
        for cls, (score, reason) in scores.items() if can_write(attribute, value) else ():
            use = Subclass(thing, attribute, value, cls)
            yield Option(subject, place, cls, score, reason, use, claim=(thing, cls))


def _meanings(study: Study, thing: Thing, attribute: Attribute) -> dict[str, str]:
    """The words for each value that may stand for a class. There are none for a bare code."""
    values, text = set(filter(None, attribute.values)), study.label(attribute)
    is_type = _is_type(study, attribute)
    if attribute.datatype == BOOLEAN or (
        values and {x.lower() for x in values} <= _YES | _NO and not is_type
    ):
        ayes = ["true"] if attribute.datatype == BOOLEAN else sorted(x for x in values if x.lower() in _YES)
        return {} if text.startswith(tuple(f"{word} " for word in _NOT_BEING)) else dict.fromkeys(ayes, text)
    for edge in thing.edges:
        table, texts = (
            edge.link.target,
            [x for x in edge.target.payload if x.datatype == STRING and not x.many],
        )
        is_list = table.is_whole and table.rows <= _MOST_VALUES and not edge.target.known_classes
        if edge.link.attributes == (attribute,) and is_list and texts:
            rows = zip(edge.link.referenced[0].values, texts[0].values, strict=True)
            return {code: label(name) for code, name in rows if code and name}
    is_repeated = len(values) <= min(_MOST_VALUES, len(attribute.values) / 2)
    if (is_type and len(values) <= _MOST_VALUES) or (is_repeated and attribute.datatype == STRING):
        return {value: "" if value.isdigit() else label(value) for value in sorted(values)}
    return {}


def _for_code(
    study: Study, thing: Thing, attribute: Attribute, value: str, below: tuple[str, ...]
) -> dict[str, tuple[float, str]]:
    """Only a person knows what a code means, unless just its rows fill a column that a subclass has."""
    tabled = {
        cls
        for other in study.things
        if other.relation.source == thing.relation.source
        for cls in other.classes
    }
    free = (cls for cls in below if cls not in tabled)
    scores = {cls: (_CODE - 0.001 * len(study.target.above(cls)), "a code in a type column") for cls in free}
    for name, other in thing.values:
        filling = {
            code for code, cell in zip(attribute.values, other.values, strict=False) if cell is not None
        }
        ends = study.target.ends(Role(name))
        if filling == {value} and not other.many and len(set(attribute.values)) > 1 and len(ends) == 1:
            scores |= {cls: (0.8, f"only these rows have {other.name}") for cls in ends if cls in below}
    return scores
