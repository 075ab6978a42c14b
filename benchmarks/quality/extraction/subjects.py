"""Subjects against arXiv's categories and the ACM codes that authors chose."""

import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score, normalized_mutual_info_score
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC

from benchmarks.quality.extraction.word2vec import trained_on
from benchmarks.quality.vocabularies import records
from mediator.modeling.extract import Document, extract
from mediator.modeling.extract.graph import DEFAULT_BASE, open_graph
from mediator.modeling.extract.taxonomy import read_taxonomy
from mediator.modeling.extract.vocabulary import ABOUT
from mediator.terms.vocabulary import SKOS
from tools.datasets.files import public

ARXIV_NAMES = {
    "cs.AI": "Artificial Intelligence",
    "cs.AR": "Hardware Architecture",
    "cs.CC": "Computational Complexity",
    "cs.CL": "Computation and Language",
    "cs.CR": "Cryptography and Security",
    "cs.CV": "Computer Vision and Pattern Recognition",
    "cs.DB": "Databases",
    "cs.DC": "Distributed, Parallel, and Cluster Computing",
    "cs.GR": "Graphics",
    "cs.HC": "Human-Computer Interaction",
    "cs.IR": "Information Retrieval",
    "cs.LO": "Logic in Computer Science",
    "cs.NI": "Networking and Internet Architecture",
    "cs.OS": "Operating Systems",
    "cs.PL": "Programming Languages",
    "cs.SE": "Software Engineering",
}


def _assigned(documents: Sequence[Document], **options: Any) -> list[str]:
    """The code of each document's subject in the graph that `extract` writes, or the IRI of its topic."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "graph.nt")
        extract(documents, path, terms=1, domain="Computer Science", **options)
        graph = open_graph(path, None)
    subjects = (graph.value(graph.mint("document", document.id), ABOUT) for document in documents)
    return [graph.value(subject, SKOS + "notation") or subject for subject in subjects]


def _svm(examples: Sequence[Document], documents: Sequence[Document], features: Any = None) -> list[str]:
    features = features or TfidfVectorizer(
        sublinear_tf=True, ngram_range=(1, 2), min_df=2, stop_words="english"
    )
    model = make_pipeline(features, LinearSVC(class_weight="balanced", random_state=0))
    model.fit([each.whole for each in examples], [each.labels[0] for each in examples])
    return list(model.predict([each.whole for each in documents]))


def _nearest_name(documents: Sequence[Document], names: dict[str, str]) -> list[str]:
    texts = [each.whole for each in documents]
    weights = TfidfVectorizer(sublinear_tf=True, stop_words="english").fit([*texts, *names.values()])
    cosines = (weights.transform(texts) @ weights.transform(names.values()).T).toarray()
    return [list(names)[place] for place in cosines.argmax(axis=1)]


def _macro_f1(wanted: Sequence[str], found: Sequence[str]) -> float:
    return float(f1_score(wanted, found, labels=sorted(set(wanted)), average="macro", zero_division=0))


def arxiv() -> None:
    train, test = (
        [
            Document(row["abstract"], row["title"], row["id"], labels=(row["label"],))
            for row in records(f"documents/arxiv-cs/{split}.jsonl.gz")
        ]
        for split in ("train", "test")
    )
    wanted = [each.labels[0] for each in test]
    test = [Document(each.text, each.title, each.id) for each in test]
    few = [each for code in ARXIV_NAMES for each in [each for each in train if each.labels == (code,)][:20]]

    def show(name: str, found: Sequence[str]) -> None:
        print(f"arxiv-cs, {name}: macro F1 {_macro_f1(wanted, found):.3f}", flush=True)

    with tempfile.TemporaryDirectory() as folder:
        taxonomy = Path(folder, "arxiv.ttl")
        concept = f'<{{0}}> a <{SKOS}Concept> ; <{SKOS}notation> "{{0}}" ; <{SKOS}prefLabel> "{{1}}" .\n'
        taxonomy.write_text("".join(concept.format(*each) for each in ARXIV_NAMES.items()))
        show("untrained", _assigned(test, taxonomy=taxonomy))
        show("20 examples each", _assigned(test, taxonomy=taxonomy, examples=few))
        show("trained", _assigned(test, taxonomy=taxonomy, examples=train))
    show("TF-IDF, nearest name", _nearest_name(test, ARXIV_NAMES))
    show("TF-IDF + SVM, 20 examples each", _svm(few, test))
    show("TF-IDF + SVM", _svm(train, test))
    word2vec = trained_on([each.whole for each in train + test])
    cosines = word2vec([each.whole for each in test]) @ word2vec(list(ARXIV_NAMES.values())).T
    show("word2vec, nearest name", [list(ARXIV_NAMES)[place] for place in cosines.argmax(axis=1)])
    show("word2vec + SVM", _svm(train, test, FunctionTransformer(word2vec)))
    topics = _assigned(test, topics=len(ARXIV_NAMES))
    print(f"arxiv-cs, {len(ARXIV_NAMES)} topics: NMI {normalized_mutual_info_score(wanted, topics):.3f}")


def acm() -> None:
    """A document's class is the top level of its first code."""
    rows, taxonomy = (
        records("documents/acm-abstracts/abstracts.jsonl.gz"),
        public("documents/acm-ccs/ccs1998.nt.gz"),
    )
    documents = [Document(row["abstract"], id=row["id"]) for row in rows]
    labelled = [Document(row["abstract"], id=row["id"], labels=(row["acm1998"][0][0],)) for row in rows]
    names: dict[str, str] = defaultdict(str)
    for subject in read_taxonomy(taxonomy, DEFAULT_BASE).subjects.values():
        names[subject.notation[:1]] += f" {subject.label}"
    untrained = _assigned(documents, taxonomy=taxonomy)
    found = {"untrained": untrained, "TF-IDF, nearest names": _nearest_name(documents, names)}
    ours: dict[int, str] = {}
    theirs: dict[int, str] = {}
    for train, test in KFold(5, shuffle=True, random_state=0).split(rows):
        examples, unknown = [labelled[place] for place in train], [documents[place] for place in test]
        ours.update(zip(test, _assigned(unknown, taxonomy=taxonomy, examples=examples), strict=True))
        theirs.update(zip(test, _svm(examples, unknown), strict=True))
    for name, codes in ("trained, 5 folds", ours), ("TF-IDF + SVM, 5 folds", theirs):
        found[name] = [codes[place] for place in range(len(rows))]
    wanted = [each.labels[0] for each in labelled]
    for name, each in found.items():
        tops = [code[:1] for code in each]
        accuracy = sum(map(str.__eq__, tops, wanted)) / len(rows)
        print(f"acm-abstracts, {name}: macro F1 {_macro_f1(wanted, tops):.3f}, accuracy {accuracy:.3f}")
    for depth in (1, 2, 3):
        reached = [
            (code.split(".")[:depth], row)
            for code, row in zip(untrained, rows, strict=True)
            if code.count(".") >= depth - 1 and code
        ]
        right = sum(
            any(other.split(".")[:depth] == code for other in row["acm1998"]) for code, row in reached
        )
        print(f"acm-abstracts, untrained, level {depth}: {right} of {len(reached)} among the authors' codes")
