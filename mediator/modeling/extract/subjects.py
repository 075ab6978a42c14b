"""Sorts documents down a taxonomy, by the subjects' names, by examples, and by one another."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import linalg
from scipy.special import logsumexp, softmax

from mediator.modeling.corpus.vectors import unit
from mediator.modeling.extract.agreement import SHARPNESS, agreed
from mediator.modeling.extract.examples import Examples
from mediator.modeling.extract.likeness import Features, Kernel
from mediator.modeling.extract.taxonomy import Taxonomy
from mediator.text.encoder import Vectors, encode

_NEAR_ANY = 0.12  # the cosine with some name that it takes to get a subject
_NEAR_NARROWER, _SURE = 0.35, 0.6  # the cosine and the share that it takes to get a narrower one
_SOFT_MAXIMUM = 60
_WORTH_OF_A_NAME = 20  # in examples
_MANY_EXAMPLES = 50  # for each option; with these, other documents have nothing to add

Array = NDArray[Any]


class Choice(NamedTuple):
    subject: str
    score: float
    method: str


class _Lesson(NamedTuple):
    """How the examples under one subject correct what the names say: kernel ridge regression."""

    kernel: Kernel
    weights: Array
    sizes: Array
    """The number of examples for each option."""
    name_weights: Array


class Sorter:
    """At each subject, a document's options are the narrower subjects, and to stay."""

    def __init__(self, taxonomy: Taxonomy, examples: Examples | None = None) -> None:
        self._tree, self._examples = taxonomy.narrower(), examples
        self._rows = {iri: row for row, iri in enumerate(taxonomy.subjects)}
        self._plain_names = _name_vectors(taxonomy)
        self._names = unit(self._plain_names - self._plain_names.mean(axis=0))
        self._subtrees: dict[str, list[int]] = {}
        self._lessons: dict[str, _Lesson | None] = {}

    def choose(self, documents: Features) -> list[Choice | None]:
        """None for a document that is near no subject."""
        chosen: list[Choice | None] = [None] * len(documents.vectors)
        pending = [("", np.arange(len(chosen)))]
        while pending:
            subject, rows = pending.pop()
            if subject not in self._lessons:
                self._lessons[subject] = self._examples and self._learn(subject, self._examples)
            lesson, options = self._lessons[subject], self._options(subject)
            if not lesson:
                below = self._plain_names[[row for option in self._tree[subject] for row in options[option]]]
                rows = rows[
                    (documents.vectors[rows] @ below.T).max(axis=1)
                    >= (_NEAR_NARROWER if subject else _NEAR_ANY)
                ]
            shares = self._shares(subject, documents.at(rows), lesson)
            best = shares.argmax(axis=1)
            if subject and not lesson:
                alone = softmax(SHARPNESS * self._by_name(subject, documents.vectors[rows]), axis=1)
                best[(shares + alone)[np.arange(len(rows)), best] / 2 < _SURE] = -1
            for place, option in enumerate(self._tree[subject]):
                for row, share in zip(rows[best == place], shares[best == place, place], strict=True):
                    above = chosen[row]
                    score = float(share) * (above.score if above else 1)
                    chosen[row] = Choice(option, score, "examples" if lesson else "names")
                if self._tree[option] and place in best:
                    pending.append((option, rows[best == place]))
        return chosen

    def _options(self, subject: str) -> dict[str, list[int]]:
        """Each with the rows of all the subjects that it leads to."""
        narrower = {option: self._subtree(option) for option in self._tree[subject]}
        return narrower | {subject: [self._rows[subject]]} if subject else narrower

    def _subtree(self, subject: str) -> list[int]:
        if subject not in self._subtrees:
            self._subtrees[subject] = sorted(
                {row for rows in self._options(subject).values() for row in rows}
            )
        return self._subtrees[subject]

    def _by_name(self, subject: str, vectors: Vectors) -> Array:
        """For each option, nearly the greatest cosine with a name under it."""
        columns = [
            logsumexp(_SOFT_MAXIMUM * vectors @ self._names[rows].T, axis=1) - np.log(len(rows)) / 2
            for rows in self._options(subject).values()
        ]
        return np.asarray(np.stack(columns, axis=1) / _SOFT_MAXIMUM)

    def _shares(self, subject: str, documents: Features, lesson: _Lesson | None) -> Array:
        scores = self._by_name(subject, documents.vectors)
        if not lesson:
            return agreed(scores, documents)
        learnt = lesson.kernel(documents) @ lesson.weights
        scores = (
            softmax(SHARPNESS * scores, axis=1) * lesson.name_weights + learnt
        ) / 2  # as large as cosines
        each = lesson.sizes[lesson.sizes > 0].mean()
        if each >= _MANY_EXAMPLES and lesson.sizes[: len(self._tree[subject])].all():
            return np.asarray(softmax(SHARPNESS * scores, axis=1))
        return agreed(scores, documents, 1 + each / _WORTH_OF_A_NAME)

    def _learn(self, subject: str, examples: Examples) -> _Lesson | None:
        options = [set(rows) for rows in self._options(subject).values()]
        labels = [[self._rows[iri] for iri in iris] for iris in examples.subjects]
        wanted = np.array([[not option.isdisjoint(each) for option in options] for each in labels], float)
        if not wanted[:, : len(self._tree[subject])].any():
            return None
        rows = np.flatnonzero(wanted.any(axis=1))
        known, wanted = examples.features.at(rows), wanted[rows] / wanted[rows].sum(axis=1, keepdims=True)
        sizes, named = wanted.sum(axis=0), softmax(SHARPNESS * self._by_name(subject, known.vectors), axis=1)
        # A name counts for less the more examples it has, and for nothing if names do no better than chance
        skill = np.clip(3 * ((named * wanted).sum(axis=1).mean() - 1 / len(options)), 0, 1)
        name_weights = 0.8 * np.where(sizes > 0, skill, 1) / (1 + sizes / _WORTH_OF_A_NAME)
        wanted *= np.sqrt(sizes[sizes > 0].mean() / np.maximum(sizes, 1))  # or the rare ones are never chosen
        wanted -= named * name_weights
        kernel = Kernel(known)
        square = kernel(known)
        square[np.diag_indices_from(square)] += 1
        weights = linalg.solve(square.T, wanted.astype(np.float32), assume_a="pos", overwrite_a=True)
        return _Lesson(kernel, weights, sizes, name_weights)


def _name_vectors(taxonomy: Taxonomy) -> Vectors:
    texts = []
    for subject in taxonomy.subjects.values():
        above = taxonomy.subjects[subject.broader[0]].label if subject.broader else taxonomy.title
        name = ", ".join([subject.label, *subject.other_labels])
        texts.append(f"{name} ({above}) {subject.definition}" if above else f"{name} {subject.definition}")
    return encode(texts)
