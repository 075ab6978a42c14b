"""What is read from documents before the graph is touched, which is most of the work."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from mediator.modeling.corpus.document import Document
from mediator.modeling.corpus.phrases import Phrase, noun_phrases
from mediator.modeling.corpus.vectors import text_vectors
from mediator.modeling.extract.terms import KeyTerm, key_terms
from mediator.text.encoder import Vectors

_BATCH_DOCUMENTS, _BATCH_CHARACTERS = 100, 300_000
_THREADS = 2  # the encoder frees the interpreter, so one batch is encoded while another is parsed


class Entry(NamedTuple):
    iri: str
    document: Document


class Analysis(NamedTuple):
    """Each field has an item for each document."""

    entries: list[Entry]
    vectors: Vectors
    phrases: list[list[Phrase]]
    terms: list[list[KeyTerm]]


def analyse(entries: Iterable[Entry], terms_each: int) -> Iterator[Analysis]:
    """In order, and only a few batches ahead."""
    pending: deque[Future[Analysis]] = deque()
    pool = ThreadPoolExecutor(_THREADS)
    try:
        for batch in _batches(entries):
            pending.append(pool.submit(_analysis, batch, terms_each))
            if len(pending) > _THREADS:
                yield pending.popleft().result()
        yield from (each.result() for each in pending)
    finally:
        pool.shutdown(cancel_futures=True)


def _batches(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    batch: list[Entry] = []
    characters = 0
    for entry in entries:
        batch.append(entry)
        characters += len(entry.document.text)
        if len(batch) == _BATCH_DOCUMENTS or characters > _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _analysis(entries: list[Entry], terms_each: int) -> Analysis:
    texts = [entry.document.whole for entry in entries]
    vectors, phrases = text_vectors(texts), [list(noun_phrases(text)) for text in texts]
    return Analysis(entries, vectors, phrases, key_terms(phrases, vectors, terms_each))
