"""Vocabularies to reuse for a text, or for the schema of a configuration."""

import os
import threading
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import chain
from pathlib import Path

from mediator.errors import LimitError, QueryError, suggest
from mediator.modeling.corpus.files import Report, read_documents, refuse
from mediator.modeling.recommend.cache import lov_dump
from mediator.modeling.recommend.index import Index
from mediator.modeling.recommend.model import Recommendation, Suggestion, Topic, Use, Word
from mediator.modeling.recommend.needs import needs_of, phrases_in
from mediator.modeling.recommend.ranking import Matches
from mediator.modeling.recommend.topics import find_topics

__all__ = ["Recommendation", "Recommender", "Suggestion", "Topic", "Use", "Word"]

METHODS = ("terms", "lov-es")
LEAST_TOPICS, MOST_TOPICS = 2, 10
MOST_CHARACTERS = 50_000_000
_SAMPLE, _PIECE = 300_000, 1000  # in characters


class Recommender:
    """Loads its catalogue at first use, and can then be shared between threads."""

    def __init__(
        self,
        catalogue: str | os.PathLike[str] | None = None,
        add: Iterable[str | os.PathLike[str]] = (),
        progress: Callable[[str], None] = lambda doing: None,
    ) -> None:
        """`catalogue` stands in for LOV's dump, and `add` lists more ontologies."""
        self._catalogue, self._added, self._progress = catalogue, [Path(path) for path in add], progress
        self._lock = threading.Lock()

    def for_text(
        self, text: str, *, topics: int = 3, method: str = "terms", limit: int = 10
    ) -> Recommendation:
        _check_size(len(text))
        return self._recommend(text, [], topics, method, limit)

    def for_files(
        self,
        paths: Iterable[str | os.PathLike[str]],
        *,
        topics: int = 3,
        method: str = "terms",
        limit: int = 10,
        report: Report = refuse,
    ) -> Recommendation:
        """Documents, folders of them, and configurations (`.toml`). `report` takes what can't be read."""
        texts: list[str] = []
        names: list[list[str]] = []
        size = 0
        for path in map(Path, paths):
            if path.suffix.lower() == ".toml":
                from mediator.modeling.recommend.schema import schema_names

                names += schema_names(path)
                continue
            for document in read_documents([path], report):
                self._progress(f"reading {document.place}")
                _check_size(size := size + len(document.whole))
                texts.append(document.whole)
        return self._recommend("\n\n".join(texts), names, topics, method, limit)

    @cached_property
    def _index(self) -> Index:
        catalogue = Path(self._catalogue) if self._catalogue else lov_dump(self._progress)
        return Index([catalogue, *self._added], self._progress)

    def _recommend(
        self, text: str, names: list[list[str]], count: int, method: str, limit: int
    ) -> Recommendation:
        if method not in METHODS:
            raise QueryError(f"'{method}' is not a method ({', '.join(METHODS)}){suggest(method, METHODS)}")
        if not LEAST_TOPICS <= count <= MOST_TOPICS:
            raise QueryError(f"the number of topics is from {LEAST_TOPICS} to {MOST_TOPICS}")
        if limit < 1:
            raise QueryError("the limit is at least 1")
        text = _sample(text)
        lines = [*text.splitlines(), *map(", ".join, names)]
        phrases = phrases_in(text) + Counter(chain.from_iterable(names))
        if not phrases:
            raise QueryError("the text has no words to recommend vocabularies for")
        with self._lock:
            index = self._index
        topics = find_topics(lines, count)
        if method == "lov-es":
            from mediator.modeling.recommend.lov_es import rank_by_descriptions

            return Recommendation(
                method, topics, rank_by_descriptions(topics, index.vocabularies)[:limit], [], []
            )
        matches = Matches(index, needs_of(phrases, lines))
        return Recommendation(method, topics, matches.ranked(limit), *matches.cover())


def _check_size(characters: int) -> None:
    if characters > MOST_CHARACTERS:
        raise LimitError(f"the text has more than {MOST_CHARACTERS:,} characters; a sample of it will do")


def _sample(text: str) -> str:
    """Pieces taken evenly from a long text, which has the same common phrases and topics as they."""
    if len(text) <= _SAMPLE:
        return text
    pieces = (text[start : start + _PIECE] for start in range(0, len(text), len(text) * _PIECE // _SAMPLE))
    return "\n".join(piece.partition(" ")[2].rpartition(" ")[0] for piece in pieces)  # with no word cut
