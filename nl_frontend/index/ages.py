"""People are asked about by age, and databases keep their dates of birth."""

from dataclasses import replace

from mediator.terms.vocabulary import INTEGER
from nl_frontend.index import Index
from nl_frontend.schema import Attribute
from nl_frontend.words import word_lists


def with_ages(index: Index) -> Index:
    """For each class with a date of birth, no age, and no sign that its members may be dead."""
    if index.partial:  # an age or a date of death may be hidden
        return index
    births, others = (set(word_lists()[name]) for name in ("birth", "age_or_death"))
    attributes: list[Attribute] = []
    for own in index.schema.attributes_of.values():
        words = {x: {word for label in x.labels for word in label.split()} for x in own}
        dates = [x for x in own if x.kind == "date" and words[x] & births and not x.many]
        attributes += own
        if len(dates) == 1 and not any(said & others for said in words.values()):
            attributes.append(_age(dates[0]))
    return replace(index, schema=replace(index.schema, attributes=tuple(attributes)))


def _age(birth: Attribute) -> Attribute:
    name, units = f"{birth.iri}-age", frozenset({"year"})
    return Attribute(
        birth.owner, name, ("age",), "number", INTEGER, optional=birth.optional, units=units, birth=birth
    )
