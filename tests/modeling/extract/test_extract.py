import json
import subprocess
import sys

import pyoxigraph as ox
import pytest
import rdflib

from mediator.errors import ConfigError, DataError
from mediator.mapping.rdf import read_rdf
from mediator.modeling.extract import Document, extract, sorting
from mediator.modeling.extract.vocabulary import PREFIXES
from tests.modeling.corpus.test_files import DUMP

HEART = [
    "Atrial fibrillation raises the risk of stroke. Anticoagulants such as warfarin and apixaban lower it.",
    "The cardiologist found a blocked coronary artery. An artery can be opened with a stent.",
    "Heart failure follows a weak heart muscle, high blood pressure and atrial fibrillation.",
]
BONES = [
    "A hip fracture in old age often needs a hip replacement by an orthopaedic surgeon.",
    "The broken bone of the wrist was set in a plaster cast, and the fracture healed.",
    "Arthritis of the knee joint wears the cartilage down to the bone.",
]
TAXONOMY = """
    @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
    <heart> a skos:Concept ; skos:prefLabel "Kardiologie"@de, "Cardiology"@en ; skos:notation "C" .
    <rhythm> skos:broader <heart> ; skos:prefLabel "Atrial fibrillation and anticoagulants" .
    <bones> a skos:Concept ; skos:prefLabel "Orthopaedics" .
"""
BASE = "https://example.org/text/"


def documents(texts, first=0):
    return [Document(text, id=str(number)) for number, text in enumerate(texts, first)]


def select(path, pattern, variables="?a ?b"):
    """The solutions, with each of the graph's own IRIs cut to what follows the base."""
    store = ox.Store()
    store.load(path=path)
    solutions = store.query(f"SELECT {variables} {{ {pattern} }}", prefixes=dict(PREFIXES))
    return {tuple(term.value.removeprefix(BASE) for term in row) for row in solutions}


def subjects(path):
    return dict(select(path, "?d dcterms:identifier ?a ; dcterms:subject ?b"))


@pytest.fixture
def graph(tmp_path):
    return tmp_path / "graph.ttl"


@pytest.fixture
def taxonomy(tmp_path):
    (tmp_path / "taxonomy.ttl").write_text(TAXONOMY)
    return tmp_path / "taxonomy.ttl"


def test_three_layers_with_provenance(graph, taxonomy):
    made = extract(
        documents([*HEART, *BONES, "The football club sold its stadium."]),
        graph,
        taxonomy=taxonomy,
        domain="Medicine",
    )
    assert (made.documents, made.subjects, made.problems) == (7, 3, [])
    assert select(graph, "?d dcterms:title ?a ; skos:hasTopConcept/skos:prefLabel ?b") == {
        ("Medicine", "Cardiology"),
        ("Medicine", "Orthopaedics"),
    }
    found = subjects(graph)
    assert (found["0"], found["1"], "6" in found) == ("subject/rhythm", "subject/heart", False)
    assert {found[each] for each in "345"} == {"subject/bones"}
    assert ("term/hip-fracture", "subject/bones") in select(graph, "?a text:belongsTo ?b")
    evidence = "[ rdf:subject ?a ; rdf:predicate skos:broader ; rdf:object ?b ; text:method ?c ]"
    assert select(graph, evidence, "?a ?b ?c") >= {
        ("term/warfarin", "term/anticoagulant", "pattern"),
        ("term/hip-fracture", "term/fracture", "head word"),
    }
    assert ("document/0", "Anticoagulants such as warfarin") in select(
        graph, "[ prov:wasDerivedFrom ?a ; text:quote ?b ]"
    )
    links = select(graph, "?a text:mentions|dcterms:subject ?b")
    assert links <= select(graph, "[ rdf:subject ?a ; rdf:object ?b ; text:method [] ]")
    assert not select(graph, "?a skos:broader+ ?b . FILTER(?a = ?b || EXISTS { ?a skos:related ?b })")


def test_topics_and_their_update(graph):
    extract(documents([*HEART, *BONES]), graph, topics=2)
    before, first = set(read_rdf(graph)), subjects(graph)
    assert first["0"] == first["1"] == first["2"] != first["3"] == first["4"] == first["5"]
    new = ["A stress fracture of the shin bone needs a cast.", "Sonnets and ballads are rhyming poems."]
    made = extract(documents([HEART[0]]) + documents(new, 6), graph)
    assert (made.read, made.unchanged, made.documents) == (2, 1, 8)
    assert subjects(graph) == first | {"6": first["3"], "7": "topic/3"}
    assert before <= set(read_rdf(graph))
    assert ("term/stress-fracture", "term/fracture") in select(graph, "?a skos:broader ?b")


def test_an_update_needs_no_taxonomy_again(graph, taxonomy):
    extract(documents([*HEART, *BONES]), graph, taxonomy=taxonomy, base="urn:clinic:")
    extract(documents(["A fracture of the ankle bone."], 9), graph)
    assert subjects(graph)["9"] == "urn:clinic:subject/bones"
    with pytest.raises(ConfigError, match="has the base urn:clinic:"):
        extract(documents(HEART), graph, base="urn:other:")


def test_a_revision_replaces_what_was_read_and_keeps_what_people_added(graph):
    extract(documents(HEART[:2]), graph)
    with graph.open("a") as file:
        file.write(f'<{BASE}document/0> dcterms:creator [ rdfs:label "Ada" ] ; dcterms:subject <urn:mine> .')
        file.write(f'<{BASE}term/stroke> skos:note "Ask Ada" .')
    extract(documents([BONES[0]]), graph)
    text = graph.read_text()
    assert "warfarin" not in text
    assert all(kept in text for kept in ("hip-fracture", "stent", '"Ada"', "Ask Ada", "urn:mine"))


@pytest.mark.parametrize("with_taxonomy", [False, True])
def test_the_same_command_gives_the_same_file(graph, taxonomy, with_taxonomy):
    versions = []
    for _ in range(2):
        extract(documents([*HEART, *BONES]), graph, taxonomy=taxonomy if with_taxonomy else None)
        versions.append(graph.read_text())
    assert versions[0] == versions[1]


def test_examples_teach_subjects_that_their_names_do_not_tell(graph, tmp_path, monkeypatch):
    monkeypatch.setattr(sorting, "_WINDOW", 1)
    for ward, texts in ("Ward 1", HEART), ("Ward 2", BONES):
        (tmp_path / "wards" / ward).mkdir(parents=True)
        for number, text in enumerate(texts):
            (tmp_path / "wards" / ward / f"{number}.txt").write_text(text)
    extract(
        documents(["A broken hip.", "A stent for the heart.", HEART[0]]), graph, examples=tmp_path / "wards"
    )
    pattern = (
        "?d dcterms:identifier ?a ; dcterms:subject ?b . [ rdf:subject ?d ; rdf:object ?b ; text:method ?c ]"
    )
    assert select(graph, pattern, "?a ?b ?c") == {
        ("0", "subject/ward_2", "examples"),
        ("1", "subject/ward_1", "examples"),
        ("2", "subject/ward_1", "given"),
    }


def test_examples_name_subjects_by_code_or_label_and_a_wrong_one_is_reported(graph, taxonomy):
    labels = ["c", "orthopaedics", "Orthopedics"]
    examples = [
        Document(text, labels=(label,)) for text, label in zip([HEART[1], *BONES], labels, strict=False)
    ]
    made = extract(documents([BONES[2]]), graph, taxonomy=taxonomy, examples=examples)
    assert subjects(graph) == {"0": "subject/bones"}
    assert made.problems[0].endswith("no subject 'Orthopedics'; did you mean 'Orthopaedics'?")


def test_a_dumps_categories_are_subjects(graph, tmp_path):
    (tmp_path / "wiki.xml").write_text(DUMP)
    extract(tmp_path / "wiki.xml", graph)
    assert select(graph, "?a dcterms:subject/skos:broader/skos:topConceptOf ?b") == {
        ("document/Blue%20whale", "domain")
    }
    assert select(graph, "[ prov:hadPrimarySource ?a ; dcterms:source ?b ]") == {
        ("https://wiki.example/wiki/Blue_whale", "wiki.xml")
    }


def test_two_documents_never_share_an_iri(graph, tmp_path):
    for name, texts in ("a", HEART[:2]), ("b", BONES[:1]):
        (tmp_path / f"{name}.jsonl").write_text(
            "\n".join(json.dumps({"id": 1, "text": text}) for text in texts)
        )
    [twice] = extract(tmp_path / "a.jsonl", graph).problems
    assert twice.endswith(f"a.jsonl, line 2: the same id as {tmp_path / 'a.jsonl'}, line 1")
    [taken] = extract([tmp_path / "b.jsonl", Document("")], graph).problems
    assert taken.endswith("the graph has another document with the id '1', from a.jsonl")
    assert "warfarin" in graph.read_text()


@pytest.mark.parametrize("name", ["g.nt.gz", "g.rdf", "g.jsonld"])
def test_other_formats_and_awkward_text_survive_an_update(tmp_path, name):
    awkward = Document(
        "Zoë's <b>heart</b>", 'A "title" \\ <&\x01>', id="a/b c#>", url="no url", date="1/2/2024"
    )
    first = extract([awkward], tmp_path / name)
    assert extract([awkward], tmp_path / name).triples == first.triples
    texts = {value.text for _, _, value, _ in read_rdf(tmp_path / name)}
    assert texts >= {'A "title" \\ <&\ufffd>', "a/b c#>", "1/2/2024"}


def test_dates_are_read_where_their_spelling_is_clear(graph):
    spellings = ["2024-01-31T10:00:00Z", "2024/01/31", "31.01.2024", "31 Jan 2024", "January 31, 2024"]
    extract([Document("", id=each, date=each) for each in spellings], graph)
    assert len(select(graph, '?a dcterms:date "2024-01-31"^^xsd:date', "?a")) == len(spellings)


def test_another_file_is_never_overwritten(graph, taxonomy):
    with pytest.raises(ConfigError, match="not a graph that `extract` made"):
        extract(documents(HEART), taxonomy)
    assert taxonomy.read_text() == TAXONOMY
    with pytest.raises(ConfigError, match="changed meanwhile"):
        extract(documents(HEART[:1]), graph, progress=lambda doing: graph.write_text("theirs"))
    assert graph.read_text() == "theirs"


def test_a_graph_of_a_later_format_is_refused(graph):
    extract(documents(HEART[:1]), graph)
    graph.write_text(graph.read_text().replace('formatVersion "1"', 'formatVersion "2"'))
    with pytest.raises(ConfigError, match="later release"):
        extract(documents(HEART), graph)


def test_nothing_is_written_without_a_document(graph, tmp_path):
    with pytest.raises(DataError, match=r"no document to read.*absent\.txt"):
        extract(tmp_path / "absent.txt", graph)
    assert not list(tmp_path.iterdir())


def test_the_command_names_an_unreadable_document_and_goes_on(graph, tmp_path):
    (tmp_path / "a.txt").write_text(HEART[0])
    (tmp_path / "b.txt").write_bytes(b"\xff")
    done = subprocess.run(
        [sys.executable, "-m", "mediator", "extract", tmp_path, "-o", graph], capture_output=True, text=True
    )
    assert done.returncode == 1
    assert done.stderr.startswith(f"error: {tmp_path / 'b.txt'}, line 1: the text is not UTF-8")
    assert "(read 1, unchanged 0, unreadable 1)" in done.stdout
    assert (rdflib.URIRef(BASE + "document/a.txt"), None, None) in rdflib.Graph().parse(graph)
