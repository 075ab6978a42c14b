"""Links between terms, against TExEval's taxonomies and SciERC's relations."""

import re
from collections import Counter

from benchmarks.quality.vocabularies import records
from mediator.modeling.corpus.phrases import Phrase, key_of, noun_phrases
from mediator.modeling.extract.hierarchy import hierarchy
from mediator.modeling.extract.patterns import stated_relations
from mediator.modeling.extract.similarity import likely_broader
from mediator.modeling.extract.vocabulary import BROADER, PART_OF
from mediator.modeling.extract.wordnet import USUAL_FOLDER, WordNet
from mediator.text.encoder import encode
from tools.datasets.files import public

_RELATIONS = {"HYPONYM-OF": BROADER, "PART-OF": PART_OF}


def _scores(right: int, found: int, wanted: int) -> str:
    precision, f1 = right / max(found, 1), 2 * right / (found + wanted)
    return f"{found} found, precision {precision:.3f}, recall {right / wanted:.3f}, F1 {f1:.3f}"


def texeval() -> None:
    wordnet = WordNet(USUAL_FOLDER)
    for name, use_wordnet in (
        ("science", True),
        ("science", False),
        ("science_eurovoc", True),
        ("science_wordnet", False),
    ):
        edges = [
            line.split("\t")[1:] for line in public(f"documents/texeval/{name}.taxo").read_text().splitlines()
        ]
        gold = {(key_of(term), key_of(broader)) for term, broader in edges}
        terms = {key_of(term): term.lower() for edge in edges for term in edge}
        links = hierarchy(terms, terms, lambda term: f"{term}, science", wordnet if use_wordnet else None)
        broader = {link.term: link.other for link in links if link.relation == BROADER}
        narrower = {term: [each for each, above in broader.items() if above == term] for term in terms}
        vectors = dict(zip(terms, encode(list(terms)), strict=True))
        guesses = likely_broader(
            [term for term in terms if term not in broader], list(terms), vectors, narrower
        )
        sure = set(broader.items())
        for methods, found in ("without", sure), ("with", sure | {guess[:2] for guess in guesses}):
            scores = _scores(len(found & gold), len(found), len(gold))
            print(f"TExEval {name}, WordNet {use_wordnet}, {methods} similarity: {scores}")
        if name == "science":
            unseen = sorted(terms)[1::2]  # the errors on the others were read while tuning
            found, gold = ({edge for edge in edges if edge[0] in unseen} for edges in (found, gold))
            print(f"    its held-out half: {_scores(len(found & gold), len(found), len(gold))}")


def scierc(split: str = "test") -> None:
    """A link is right where each of its phrases overlaps that argument of a relation of its kind."""
    sentences: dict[str, list[tuple[str, range, range]]] = {}
    for row in records(f"documents/scierc/relations-{split}.jsonl.gz"):
        text = row["text"].replace("-LRB-", "(").replace("-RRB-", ")")
        first, second = _span(text, "[[ ", " ]]"), _span(text, "<< ", " >>")
        sentences.setdefault(_unmarked(text), []).append((_RELATIONS.get(row["label"], ""), first, second))
    right, found, wanted = Counter[str](), Counter[str](), Counter[str]()
    for text, relations in sentences.items():
        stated = list(stated_relations(text, list(noun_phrases(text))))
        found.update(each.relation for each in stated)
        for relation, first, second in relations:
            wanted[relation] += 1
            right[relation] += any(
                each.relation == relation and _meets(each.term, first) and _meets(each.other, second)
                for each in stated
            )
    for name, relation in _RELATIONS.items():
        print(f"SciERC {split}, {name}: {_scores(right[relation], found[relation], wanted[relation])}")


def _unmarked(text: str) -> str:
    return re.sub(r"\[\[ | \]\]|<< | >>", "", text)


def _span(text: str, opening: str, closing: str) -> range:
    return range(*(len(_unmarked(text[: text.index(mark)])) for mark in (opening, closing)))


def _meets(phrase: Phrase, span: range) -> bool:
    return phrase.start < span.stop and span.start < phrase.end
