"""Writes triples maps as R2RML, with RML for the iterators and the anonymous rows that it lacks."""

import re
from collections.abc import Iterator, Mapping, Sequence

from mediator.mapping.model import LogicalTable
from mediator.modeling.bootstrap.maps import Object, Template, TriplesMap, Value
from mediator.modeling.bootstrap.turtle import Document, block, comment, string


def _logical(table: LogicalTable) -> str:
    rows = f"rr:sqlQuery {string(table.query)}" if table.query else f"rr:tableName {string(table.name or '')}"
    if table.iterator:
        return f"rml:logicalSource [ {rows} ; rml:iterator {string(table.iterator)} ]"
    return f"rr:logicalTable [ {rows} ]"


def _template(template: Template | None) -> str:
    if template is None:
        return "rml:termType rml:BlankNode"

    def escaped(text: str) -> str:
        return re.sub(r"[\\{}]", r"\\\g<0>", text)

    text = "".join(
        escaped(x) if isinstance(x, str) else f"{{{escaped(x.reference)}}}" for x in template.parts
    )
    return f"rr:template {string(text)}"


def mapping_text(
    about: str, source: str, maps: Sequence[TriplesMap], base: str, prefixes: Mapping[str, str]
) -> str:
    document = Document(prefixes, ("rml", "rr", "xsd"))

    def address(owner: str) -> str:
        return f"{base}{owner}/mapping"

    def name(triples_map: TriplesMap) -> str:
        owner = triples_map.relation.source
        return f"<{address(owner) * (owner != source)}#{triples_map.name}>"

    def object_map(made: Object) -> str:
        if isinstance(made, Template):
            return _template(made)
        if isinstance(made, Value):
            datatype = made.datatype and f" ; rr:datatype {document.name(made.datatype)}"
            return f"rr:column {string(made.attribute.reference)}{datatype}"
        conditions = (
            f"rr:joinCondition [ rr:child {string(a.reference)} ; rr:parent {string(b.reference)} ]"
            for a, b in made.on
        )
        return " ;\n        ".join((f"rr:parentTriplesMap {name(made.parent)}", *conditions))

    def lines(triples_map: TriplesMap) -> Iterator[str]:
        yield _logical(triples_map.relation.logical)
        classes = "".join(f" ; rr:class {document.name(iri)}" for iri in triples_map.classes)
        yield f"rr:subjectMap [ {_template(triples_map.subject)}{classes} ]"
        for predicate, made in triples_map.properties:
            pair = f"rr:predicate {document.name(predicate)} ; rr:objectMap [ {object_map(made)} ]"
            yield f"rr:predicateObjectMap [ {pair} ]"

    blocks = (comment(x.comment) + block(name(x), lines(x)) for x in maps)
    return document.text(about, blocks, address(source))
