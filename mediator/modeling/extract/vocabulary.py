"""The classes and properties of an extracted graph. `ontology.ttl` describes them."""

from mediator.terms.vocabulary import DCTERMS, OWL, RDF, RDFS, SKOS, XSD

FORMAT_VERSION = 1

TEXT = "urn:x-mediator:text#"
PROV = "http://www.w3.org/ns/prov#"
PREFIXES = (
    ("text", TEXT),
    ("skos", SKOS),
    ("dcterms", DCTERMS),
    ("prov", PROV),
    ("owl", OWL),
    ("rdf", RDF),
    ("rdfs", RDFS),
    ("xsd", XSD),
)

DOMAIN, SUBJECT, TERM, DOCUMENT = (TEXT + name for name in ("Domain", "Subject", "Term", "Document"))
LABEL, OTHER_LABEL, TITLE = SKOS + "prefLabel", SKOS + "altLabel", DCTERMS + "title"
ABOUT, MENTIONS, BELONGS_TO = DCTERMS + "subject", TEXT + "mentions", TEXT + "belongsTo"
BROADER, PART_OF, MEMBER_OF, RELATED = (
    SKOS + "broader",
    DCTERMS + "isPartOf",
    TEXT + "memberOf",
    SKOS + "related",
)
TOP_OF = SKOS + "topConceptOf"
METHOD, DERIVED_FROM = TEXT + "method", PROV + "wasDerivedFrom"

INVERSES = {
    BROADER: SKOS + "narrower",
    PART_OF: DCTERMS + "hasPart",
    MEMBER_OF: TEXT + "hasMember",
    RELATED: RELATED,
    TOP_OF: SKOS + "hasTopConcept",
}
