"""The Alignment format, which the OAEI campaigns and most matchers use."""

from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from mediator.errors import MappingError
from mediator.mapping.files import open_bytes
from mediator.mapping.xml_check import check_xml
from mediator.modeling.align.model import EXACT_MATCH, Correspondence
from mediator.results.controls import neutralise
from mediator.results.escapes import XML
from mediator.terms.vocabulary import RDF, RDFS, SKOS, XSD

_PREDICATES = {"=": EXACT_MATCH, "<": SKOS + "broadMatch", ">": SKOS + "narrowMatch"}
_RELATIONS = {predicate: relation for relation, predicate in _PREDICATES.items()}

_DOCUMENT = f"""\
<?xml version="1.0" encoding="utf-8"?>
<rdf:RDF xmlns="http://knowledgeweb.semanticweb.org/heterogeneity/alignment#"
         xmlns:rdf="{RDF}"
         xmlns:rdfs="{RDFS}">
<Alignment>
  <xml>yes</xml>
  <level>0</level>
  <type>**</type>
%s</Alignment>
</rdf:RDF>
"""
_CELL = f"""\
  <map>
    <Cell>
      <entity1 rdf:resource="%s"/>
      <entity2 rdf:resource="%s"/>
      <relation>%s</relation>
      <measure rdf:datatype="{XSD}float">%s</measure>
      <rdfs:comment>%s</rdfs:comment>
    </Cell>
  </map>
"""


def cells_text(links: Sequence[Correspondence]) -> str:
    """Only the links that hold, since the format has no word for a proposal or a rejection."""
    return _DOCUMENT % "".join(_cell(link) for link in links if link.holds)


def _cell(link: Correspondence) -> str:
    measure = 1.0 if link.confidence is None else round(link.confidence, 3)
    relation = _RELATIONS.get(link.predicate, link.predicate)
    return _CELL % tuple(
        map(XML.text, (link.subject, link.object, relation, str(measure), neutralise(link.reason)))
    )


def read_cells(path: Path) -> list[Correspondence]:
    """Read as plain XML, because many published files are not quite RDF/XML."""
    check_xml(path)
    with open_bytes(path) as stream:
        root = ElementTree.parse(stream).getroot()
    if root.find(".//{*}Alignment") is None:
        raise MappingError(f"{path}: not in the Alignment format: it has no element Alignment")
    cells = enumerate(root.iterfind(".//{*}Cell"), 1)
    return [_link(cell, f"{path}, cell {number}") for number, cell in cells]


def _link(cell: ElementTree.Element, place: str) -> Correspondence:
    def entity(name: str) -> str:
        element = cell.find("{*}" + name)
        if element is None or not (iri := element.get(f"{{{RDF}}}resource")):
            raise MappingError(f"{place}: {name} does not name a class or property")
        return iri

    relation, measure = cell.findtext("{*}relation", "=").strip(), cell.findtext("{*}measure")
    try:
        confidence = float(measure) if measure else None
    except ValueError:
        raise MappingError(f"{place}: the measure '{measure}' is not a number") from None
    reason, predicate = cell.findtext("{*}comment", ""), _PREDICATES.get(relation, relation)
    return Correspondence(entity("entity1"), entity("entity2"), confidence, reason, predicate=predicate)
