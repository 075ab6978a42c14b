import pytest

from mediator.errors import MappingError
from mediator.modeling.align import read_entities

O = "http://example.org/o#"  # noqa: E741


@pytest.fixture
def read(turtle):
    return lambda text: {x.iri.removeprefix(O): x for x in read_entities(turtle("o", text))}


def test_names_come_from_labels_synonyms_and_iris(read):
    found = read("""
        :X_0001 a owl:Class ; rdfs:label "Herz"@de, "heart"@en-GB ; skos:altLabel "cor" ;
            obo:hasRelatedSynonym [ rdfs:label "ticker" ] ; obo:hasBroadSynonym "organ" .
        :Blood%20Vessel a owl:Class ; rdfs:label " " .
    """)
    assert (found["X_0001"].name, found["X_0001"].synonyms) == ("heart", ("Herz", "cor", "ticker"))
    assert found["Blood%20Vessel"].name == "Blood Vessel"


def test_structure_is_read_through_expressions(read):
    found = read("""
        :Valve a owl:Class ; owl:equivalentClass :Flap, [ owl:intersectionOf (
            :Part [ owl:onProperty :partOf ; owl:someValuesFrom :Heart ] ) ] .
        :Flap a owl:Class . :Heart a owl:Class . :Part a owl:Class ; owl:disjointWith :Heart .
        [] a owl:AllDisjointClasses ; owl:members (:Valve :Heart) .
        :partOf a owl:ObjectProperty ; rdfs:domain [ owl:unionOf (:Valve :Part) ] ; owl:inverseOf :hasPart .
        :hasPart a owl:ObjectProperty .
    """)
    valve = found["Valve"]
    assert (valve.parents, valve.restrictions) == ((O + "Part",), (O + "Heart",))
    assert found["Flap"].equivalents == (O + "Valve",)
    assert set(found["Heart"].disjoints) == {O + "Part", O + "Valve"}
    assert found["partOf"].domain == (O + "Valve", O + "Part")
    assert found["hasPart"].inverses == (O + "partOf",)


def test_rdfs_and_skos_vocabularies_are_read_too(read):
    found = read("""
        :Cat rdfs:subClassOf :Animal .
        :owner a rdf:Property ; rdfs:range :Person .
        :age rdfs:range xsd:int .
        :note a owl:AnnotationProperty ; rdfs:range xsd:string .
        :tom :age 7 .
        :pets a skos:Concept ; skos:narrower :dogs .  :dogs a skos:Concept .
    """)
    assert {name: entity.kind for name, entity in found.items()} == {
        **dict.fromkeys(("Cat", "Animal", "pets", "dogs"), "class"),
        "owner": "relation",
        "age": "attribute",
    }
    assert found["age"].values == ("7",)
    assert found["dogs"].parents == (O + "pets",)


def test_the_three_syntaxes_agree(turtle, tmp_path):
    plain = turtle("o", ':A a owl:Class ; rdfs:label "ward" ; rdfs:subClassOf :B . :B a owl:Class .')
    (rdf_xml := tmp_path / "o.rdf").write_text(f"""
        <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
            xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#" xmlns:owl="http://www.w3.org/2002/07/owl#">
          <owl:Class rdf:about="{O}A"><rdfs:label>ward</rdfs:label>
            <rdfs:subClassOf><owl:Class rdf:about="{O}B"/></rdfs:subClassOf></owl:Class>
        </rdf:RDF>""")
    (owl_xml := tmp_path / "o.owx").write_text(f"""
        <Ontology xmlns="http://www.w3.org/2002/07/owl#">
          <SubClassOf><Class IRI="{O}A"/><Class IRI="{O}B"/></SubClassOf>
          <AnnotationAssertion><AnnotationProperty IRI="http://www.w3.org/2000/01/rdf-schema#label"/>
            <IRI>{O}A</IRI><Literal>ward</Literal></AnnotationAssertion>
        </Ontology>""")
    assert read_entities(plain) == read_entities(rdf_xml) == read_entities(owl_xml)


def test_a_file_of_data_is_refused(read):
    with pytest.raises(MappingError, match=r"o\.ttl: the file declares no class"):
        read(":tom :age 7 .")
