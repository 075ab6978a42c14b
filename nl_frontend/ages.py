"""People are asked about by age, and databases keep their dates of birth."""

from dataclasses import replace

from mediator.terms.vocabulary import INTEGER, RDF_TYPE
from nl_frontend.construct.shapes import rewritten
from nl_frontend.form import Field, Form, Order, Select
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


def without_needless_ages(form: Form, index: Index) -> Form:
    return rewritten(form, Select, lambda select: _without_ages(select, index))


def _without_ages(select: Select, index: Index) -> Select:
    """An age is not among all that is stored, and dates of birth sort without its ties."""
    outputs = list(select.outputs)
    for age in select.outputs:
        if isinstance(age, Field) and age.attribute.birth:
            own = (x for x in index.schema.attributes_of[age.node.cls] if x.iri != RDF_TYPE)
            if all(Field(age.node, each) in select.outputs for each in own):
                outputs.remove(age)
    order = (
        Order(Field(x.by.node, x.by.attribute.birth), not x.descending)
        if isinstance(x.by, Field) and x.by.attribute.birth and not (select.groups or select.within)
        else x
        for x in select.order
    )
    return replace(select, outputs=tuple(outputs), order=tuple(order))
