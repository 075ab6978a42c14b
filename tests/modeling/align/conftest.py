import pytest

PREFIXES = """
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix obo: <http://www.geneontology.org/formats/oboInOwl#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""
WARD = """
:Person a owl:Class .
:Patient rdfs:subClassOf :Person .
:Doctor rdfs:subClassOf :Person .
:Nurse rdfs:subClassOf :Person .
:Medicine a owl:Class .
:Invoice a owl:Class .
:treats a owl:ObjectProperty ; rdfs:domain :Doctor ; rdfs:range :Patient .
:dateOfBirth a owl:DatatypeProperty ; rdfs:domain :Person ; rdfs:range xsd:date .
"""
PRACTICE = """
:person a owl:Class .
:patients rdfs:subClassOf :person .
:physician rdfs:subClassOf :person .
:C0042 rdfs:subClassOf :person ; rdfs:label "Nurse" .
:drug a owl:Class ; skos:altLabel "medicine" .
:parking_space a owl:Class .
:treats_patient a owl:ObjectProperty ; rdfs:domain :physician ; rdfs:range :patients .
:birth_date a owl:DatatypeProperty ; rdfs:domain :person ; rdfs:range xsd:date .
"""


@pytest.fixture
def turtle(tmp_path):
    """Writes NAME.ttl, in which `:` is http://example.org/NAME#."""

    def write(name, text):
        path = tmp_path / f"{name}.ttl"
        path.write_text(f"{PREFIXES}@prefix : <http://example.org/{name}#> .\n{text}")
        return path

    return write


@pytest.fixture
def ontologies(turtle):
    return turtle("ward", WARD), turtle("practice", PRACTICE)
