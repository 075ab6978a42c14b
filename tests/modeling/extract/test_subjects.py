import gzip
import json

import pytest

from mediator.errors import DataError, MappingError
from mediator.modeling.corpus.vectors import text_vectors
from mediator.modeling.extract.likeness import features
from mediator.modeling.extract.subjects import Sorter
from mediator.modeling.extract.taxonomy import Subject, Taxonomy, read_taxonomy
from tests.support.data import public


def test_acms_two_schemes():
    recent = read_taxonomy(public("documents/acm-ccs/ccs2012.skos.xml.gz"), "https://example.org/")
    assert (len(recent.subjects), len(recent.narrower()[""])) == (2113, 13)
    assert recent.named("security and privacy", "here") == "https://example.org/10002978"
    old = read_taxonomy(public("documents/acm-ccs/ccs1998.nt.gz"), "https://example.org/")
    assert (len(old.subjects), len(old.narrower()[""])) == (1469, 11)
    assert old.subjects[old.named("I.2.7", "here")].label == "Natural Language Processing"
    with pytest.raises(DataError, match=r"here: \d+ subjects are called 'General'"):
        old.named("General", "here")


def test_a_cycle_loses_no_subject():
    taxonomy = Taxonomy("", {"a": Subject("A", ["b"]), "b": Subject("B", ["a"])})
    assert taxonomy.narrower() == {"": ["a"], "a": ["b"], "b": []}


def test_a_file_that_is_no_taxonomy(tmp_path):
    (tmp_path / "t.nt").write_text("<urn:a> <urn:b> <urn:c> .")
    with pytest.raises(MappingError, match="needs SKOS concepts"):
        read_taxonomy(tmp_path / "t.nt", "urn:x:")


def test_documents_help_one_another_and_a_narrow_collection_stays_narrow():
    names = {"cs.CC": "Computational Complexity", "cs.DB": "Databases", "cs.GR": "Graphics", "cs.LO": "Logic"}
    sorter = Sorter(Taxonomy("Computer Science", {code: Subject(name) for code, name in names.items()}))
    with gzip.open(public("documents/arxiv-cs/train.jsonl.gz")) as lines:
        texts = [row["title"] for row in map(json.loads, lines) if row["label"] == "cs.CC"][:150]
    documents = features(texts, text_vectors(texts))

    def right(choices):
        return sum(choice.subject == "cs.CC" for choice in choices if choice)

    alone = sum(right(sorter.choose(documents.at([row]))) for row in range(len(texts)))
    assert right(sorter.choose(documents)) > alone + 10
