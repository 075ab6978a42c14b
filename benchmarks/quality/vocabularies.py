"""How well `recommend` ranks vocabularies: `python -m benchmarks.quality.vocabularies`."""

import csv
import gzip
import json
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any

import pyoxigraph as ox
from sklearn.metrics import dcg_score

from mediator.modeling.recommend import METHODS, Recommender
from mediator.terms.vocabulary import OWL, RDF, RDF_TYPE, RDFS
from tools.datasets.files import public

TUNING_QUERIES = ("address", "author", "event", "location", "music")


def records(name: str) -> list[dict[str, Any]]:
    """The rows of a public file of compressed JSON Lines."""
    with gzip.open(public(name)) as lines:
        return [json.loads(line) for line in lines]


def full_dump(folder: Path) -> Path:
    """A stand-in for LOV's full dump: its metadata, with its terms' IRIs and those labels that are known."""
    path = folder / "lov.nq"
    with gzip.open(public("vocabularies/lov/lov.n3.gz")) as metadata, path.open("wb") as file:
        triples = (
            quad.triple
            for quad in ox.parse(metadata.read(), ox.RdfFormat.TURTLE, base_iri="http://lov.example/")
        )
        ox.serialize((each for each in triples if "_:" not in str(each)), file, ox.RdfFormat.N_TRIPLES)
        file.writelines(line.encode() for line in _definitions())
    return path


def _definitions() -> Iterator[str]:
    with gzip.open(public("vocabularies/lov/terms-2019.tsv.gz"), "rt") as lines:
        for row in csv.DictReader(lines, delimiter="\t"):
            is_class = row["term"].replace("#", "/").rpartition("/")[2][:1].isupper()
            yield f"<{row['term']}> <{RDF_TYPE}> <{OWL + 'Class' if is_class else RDF + 'Property'}> .\n"
    for row in records("vocabularies/terms/terms.jsonl.gz"):
        if row.get("label"):
            yield f"<{row['term']}> <{RDFS}label> {ox.Literal(row['label'])} .\n"


def grades() -> dict[str, dict[str, int]]:
    """For each query, the grade of the best term of each vocabulary that the catalogue lists."""
    listed = {row["prefix"] for row in records("vocabularies/lov/catalogue.jsonl.gz")}
    best: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    with public("vocabularies/cbrbench/judgements.tsv").open() as lines:
        for row in csv.DictReader(lines, delimiter="\t"):
            for prefix in listed.intersection(row["prefixes"].replace(",", " ").split()):
                best[row["query"]][prefix] = max(best[row["query"]][prefix], int(row["grade"]))
    return best


def ndcg(ranked: list[str], graded: dict[str, int]) -> float:
    def gain(found: list[int]) -> float:
        return float(dcg_score([[*found, *[0] * 10][:10]], [range(10, 0, -1)]))

    return gain([graded.get(prefix, 0) for prefix in ranked]) / gain(sorted(graded.values(), reverse=True))


def comment_texts() -> list[tuple[str, str]]:
    """A prefix, and a text made of the comments on up to 12 of its terms, which the index never reads."""
    comments = defaultdict(list)
    for row in records("vocabularies/terms/terms.jsonl.gz"):
        if len((row.get("comment") or "").split()) > 3:
            comments[row["prefix"]].append(row["comment"])
    return [
        (prefix, "\n".join(each[:: len(each) // 12 + 1]))
        for prefix, each in sorted(comments.items())
        if len(each) >= 8
    ]


def ranking(recommender: Recommender, text: str, method: str) -> list[str]:
    return [each.prefix for each in recommender.for_text(text, method=method).vocabularies]


def _seconds(text: str, catalogue: Path) -> float:
    start = time.perf_counter()
    command = [sys.executable, "-m", "mediator", "recommend", "-", "--catalogue", str(catalogue)]
    subprocess.run(command, input=text, text=True, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def main() -> None:
    graded, texts = grades(), comment_texts()[1::2]  # the even ones were for tuning
    with tempfile.TemporaryDirectory() as folder:
        catalogues = {
            "with terms": full_dump(Path(folder)),
            "metadata only": public("vocabularies/lov/lov.n3.gz"),
        }
        for name, catalogue in catalogues.items():
            recommender = Recommender(catalogue)
            for method in METHODS:
                scores = {query: ndcg(ranking(recommender, query, method), graded[query]) for query in graded}
                held_out = mean(score for query, score in scores.items() if query not in TUNING_QUERIES)
                found = [(prefix, ranking(recommender, text, method)) for prefix, text in texts]
                reciprocal = mean(
                    1 / (ranked.index(prefix) + 1) if prefix in ranked else 0 for prefix, ranked in found
                )
                print(
                    f"{name:14} {method:7} nDCG@10 {mean(scores.values()):.3f}, held out {held_out:.3f}; "
                    f"MRR@10 on {len(texts)} texts {reciprocal:.3f}"
                )
        abstracts = [row["abstract"] for row in records("documents/arxiv-cs/train.jsonl.gz")]
        for count in (1, 100, 1000):
            seconds = min(_seconds("\n".join(abstracts[:count]), catalogues["with terms"]) for _ in range(3))
            print(f"the command on {count} abstracts: {seconds:.2f} s")


if __name__ == "__main__":
    main()
