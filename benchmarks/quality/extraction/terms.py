"""Key terms against Inspec's indexers."""

from collections.abc import Iterable, Sequence
from statistics import mean

from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.quality.extraction.word2vec import trained_on
from benchmarks.quality.vocabularies import records
from mediator.modeling.corpus.phrases import key_of, noun_phrases, stems_of
from mediator.modeling.corpus.vectors import text_vectors
from mediator.modeling.extract.terms import key_terms


def f1(found: Iterable[str], wanted: Sequence[str]) -> float:
    """Phrases are compared by their stems. Fewer than ten count as ten."""
    gold = {stems_of(key_of(phrase)) for phrase in wanted}
    return 2 * len(gold & {stems_of(phrase) for phrase in found}) / (10 + len(gold))


def inspec() -> None:
    everything = records("documents/inspec/inspec.jsonl.gz")
    rows = everything[1::2]  # the even ones were for tuning
    texts = [row["text"] for row in rows]
    phrases = [list(noun_phrases(text)) for text in texts]
    word2vec = trained_on([row["text"] for row in everything])
    chosen = {
        "sentence encoder": key_terms(phrases, text_vectors(texts), 10),
        "word2vec": key_terms(phrases, word2vec(texts), 10, word2vec),
        "no embedding": key_terms(phrases, 0 * word2vec(texts), 10, word2vec),
    }
    found = {name: [[term.phrase.key for term in terms] for terms in each] for name, each in chosen.items()}
    counter = TfidfVectorizer(analyzer=lambda each: [phrase.key for phrase in each])
    weights, keys = counter.fit_transform(phrases), counter.get_feature_names_out()
    found["TF-IDF over the same phrases"] = [keys[row.indices[(-row.data).argsort()[:10]]] for row in weights]
    for name, lists in found.items():
        score = mean(f1(terms, row["keyphrases"]) for terms, row in zip(lists, rows, strict=True))
        print(f"Inspec, {len(rows):,} abstracts, {name}: F1@10 {score:.3f}")
