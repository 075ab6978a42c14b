import re

import pytest
from pyoxigraph import RdfFormat, Store

from mediator.clinic import example_queries
from mediator.clinic.files import ROOT

FOLDER = ROOT / "mappings" / "clinic"
NAMESPACE = "https://example.org/clinic#"
PREFIXES = {
    "owl": "http://www.w3.org/2002/07/owl#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "rr": "http://www.w3.org/ns/r2rml#",
}


def terms(pattern, *files):
    """The local names of the clinic's terms that `?term` matches in these files."""
    store = Store()
    for file in files:
        store.load(path=file, format=RdfFormat.TURTLE)
    iris = {row["term"].value for row in store.query(f"SELECT ?term {{ {pattern} }}", prefixes=PREFIXES)}
    return {iri.removeprefix(NAMESPACE) for iri in iris if iri.startswith(NAMESPACE)}


def declared(pattern):
    return terms(pattern, FOLDER / "ontology.ttl")


def mapped(pattern):
    return terms(pattern, *FOLDER.glob("*.r2rml.ttl"))


def test_every_term_has_a_label_and_every_property_a_domain_and_range():
    classes = declared("?term a owl:Class ; rdfs:label []")
    properties = declared("?term rdfs:label [] ; rdfs:domain [] ; rdfs:range []")
    assert {"Patient", "Doctor"} < classes
    assert classes | properties == declared("{ ?term ?p ?o } UNION { ?s ?p ?term }")


def test_mappings_and_ontology_have_the_same_terms():
    classes = declared("?term a owl:Class") - {"Person", "ClinicalRecord"}
    properties = declared("?term rdfs:domain []") - {"recordOf", "treatedBy", "hasClinicHours"}
    assert mapped("[] rr:class ?term") == classes
    assert mapped("[] rr:predicate ?term") == properties


@pytest.mark.parametrize("name", example_queries())
def test_example_queries_parse_and_use_declared_terms(name):
    query = example_queries()[name]
    assert Store().query(query).variables
    assert set(re.findall(r" :(\w+)", query)) <= declared("?term rdfs:label []")
