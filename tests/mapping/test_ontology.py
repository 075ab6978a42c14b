import pytest
import rdflib
from rdflib.compare import isomorphic

from mediator.errors import MappingError
from mediator.mapping.ontology import Role, read_ontology
from mediator.terms.vocabulary import DATE, OWL
from tests.mapping.support import EX, SAMPLES, write
from tests.support.data import public, unpacked

PREFIXES = "".join(
    (SAMPLES / "clinic-ontology.ttl").read_text(encoding="utf-8").splitlines(keepends=True)[:4]
)


@pytest.fixture
def ontology(tmp_path):
    return lambda text: read_ontology([write(tmp_path, "o.ttl", PREFIXES + text)])


def names(*locals_):
    return {EX + name for name in locals_}


def role(name, inverse=False):
    return Role(EX + name, inverse)


def test_the_empty_ontology():
    empty = read_ontology([])
    assert (empty.triples, empty.unused, empty.classes, empty.properties) == ([], [], set(), set())
    assert empty.subconcepts("urn:C") == empty.superclasses("urn:C") == {"urn:C"}
    assert empty.subroles("urn:p") == empty.superroles("urn:p") == {Role("urn:p", False)}
    assert empty.superclasses(Role("urn:p", True)) == set()


def test_closures():
    clinic = read_ontology([SAMPLES / "clinic-ontology.ttl"])
    assert clinic.subconcepts(EX + "Client") == names("Client", "Patient") | {role("sees")}
    assert clinic.subconcepts(EX + "Staff") == names("Staff", "Doctor", "Nurse") | {role("sees", True)}
    assert clinic.superclasses(EX + "Patient") == names("Patient", "Person", "Client")
    assert clinic.subroles(EX + "treats") == {role("treats"), role("sees", True)}
    assert clinic.superroles(EX + "sees") == {
        role("sees"),
        role("treats", True),
        role("knows"),
        role("knows", True),
    }
    assert clinic.superclasses(role("born", True)) == set()
    assert clinic.ranges == {EX + "born": DATE}
    assert (clinic.object_properties, clinic.data_properties) == (names("sees", "knows"), names("born"))
    assert clinic.properties == names("sees", "treats", "knows", "born")


def test_unused_axioms_are_in_words():
    unused = read_ontology([SAMPLES / "clinic-ontology.ttl"]).unused
    assert sorted(each.split(": ")[0] for each in unused) == [
        "Patient disjointWith Ward is not used",
        "Patient subClassOf (Person and (sees some Doctor)) is used only in part",
        "Patient subClassOf (born max 1) is not used",
        "Staff equivalentClass (Doctor or Nurse) is used only in part",
        "knows is a TransitiveProperty is not used",
        "knows propertyChainAxiom (sees, treats) is not used",
        "the import of <http://ex.org/other> is not used",
    ]


def test_an_import_that_is_listed_is_not_reported(tmp_path):
    other = write(tmp_path, "other.ttl", PREFIXES + "<http://ex.org/other#> a owl:Ontology .")
    assert not any(
        "import" in each for each in read_ontology([SAMPLES / "clinic-ontology.ttl", other]).unused
    )


def test_owl_xml_gives_the_triples_of_its_turtle():
    def graph(name):
        result = rdflib.Graph()
        for triple in read_ontology([SAMPLES / name]).triples:
            result.add(
                tuple(
                    (rdflib.BNode if term.is_blank else rdflib.URIRef)(term.pack().encode().hex())
                    for term in triple
                )
            )
        return result

    assert isomorphic(graph("clinic-ontology.owl"), graph("clinic-ontology.ttl"))


def test_a_misspelt_owl_xml_axiom_is_refused(tmp_path):
    text = (
        (SAMPLES / "clinic-ontology.owl")
        .read_text(encoding="utf-8")
        .replace("DisjointClasses", "DisjointClases")
    )
    with pytest.raises(MappingError, match=r"line 10: .*did you mean 'DisjointClasses'"):
        read_ontology([write(tmp_path, "o.owl", text)])


def test_datatypes_never_make_classes(ontology):
    result = ontology(
        ":a rdfs:range xsd:date . :b a owl:DatatypeProperty ; rdfs:range :Wkt . :c rdfs:subPropertyOf :a ."
        ":d rdfs:range :Code . :Code a rdfs:Datatype . :e rdfs:range rdfs:Literal ."
    )
    assert result.classes == set()
    assert result.ranges == {EX + "a": DATE, EX + "b": EX + "Wkt", EX + "c": DATE, EX + "d": EX + "Code"}


def test_a_qualified_existential_on_the_left_gives_nothing(ontology):
    result = ontology(":A owl:equivalentClass [ owl:onProperty :p ; owl:someValuesFrom :B ] .")
    assert result.subconcepts(EX + "A") == names("A")
    assert "membership by (p some B) is outside OWL 2 QL" in result.unused[0]


def test_reflexive_properties_reach_every_individual(ontology):
    result = ontology(":p a owl:ReflexiveProperty ; owl:inverseOf :q . :q rdfs:domain :A . :B a owl:Class .")
    assert result.reflexive == names("p", "q")
    assert {EX + "B", OWL + "Thing"} <= result.subconcepts(EX + "A")
    assert result.superclasses(EX + "B") == names("A", "B")


def test_cycles_and_long_chains_end(ontology):
    chain = " ".join(f":C{n} rdfs:subClassOf :C{(n + 1) % 3000} ." for n in range(3000))
    loops = """_:x owl:unionOf ( _:x :D ) ; rdfs:subClassOf :E . :F rdfs:subClassOf _:x .
        _:l <http://www.w3.org/1999/02/22-rdf-syntax-ns#first> :G ;
            <http://www.w3.org/1999/02/22-rdf-syntax-ns#rest> _:l . :H owl:unionOf _:l ."""
    result = ontology(chain + loops)
    assert len(result.subconcepts(EX + "C0")) == 3000
    assert result.subconcepts(EX + "E") == names("D", "E")
    assert len(result.unused) == 2


def test_npd():
    npd = read_ontology([unpacked("obda-examples/npd/npd-spec.tar.gz") / "npd-spec/npd-v2-ql.owl"])
    assert (len(npd.classes), len(npd.object_properties), len(npd.data_properties)) == (342, 142, 238)
    assert all(cls in npd.superclasses(concept) for cls in npd.classes for concept in npd.subconcepts(cls))


def test_public_owl_xml():
    patients = read_ontology([public("obda-examples/patients/PatientOnto.owl")])
    namespace = "http://www.semanticweb.org/mrezk#"
    assert namespace + "Neoplasm" in patients.superclasses(namespace + "NSCLC")
