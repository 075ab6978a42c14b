"""The words of a question, and the known stems that each may stand for."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from os.path import commonprefix
from typing import NamedTuple, TypeAlias

from rapidfuzz import process
from rapidfuzz.distance import OSA

from mediator.text.english import STOP_WORDS, stem
from mediator.text.lexicon import everyday
from nl_frontend.languages import Token
from nl_frontend.links import Match
from nl_frontend.words import synonym_groups, words_of

Stems: TypeAlias = tuple[str, ...]

COMMON = 3.0
"""On Zipf's scale. A word this frequent is taken to be spelt as meant."""
_LONGEST_SYNONYM = 4


class Word(NamedTuple):
    text: str
    stem: str
    token: int
    stop: bool


class Sense(NamedTuple):
    score: float
    match: Match


SAME = Sense(1.0, "stem")
SYNONYM = Sense(0.7, "synonym")
_TRANSLATION = Sense(0.85, "synonym")
_MISSPELT = Sense(0.8, "spelling")
_RELATED = Sense(0.75, "stem")


def stems_of(words: Iterable[str]) -> Stems:
    return tuple(map(stem, words))


def split(tokens: Sequence[Token]) -> list[Word]:
    return [
        Word(word, stem(word), place, word in STOP_WORDS)
        for place, token in enumerate(tokens)
        for word in words_of(token.typed if token.kind in ("number", "date") else token.text)
    ]


@cache
def _synonyms() -> dict[Stems, list[Stems]]:
    table: dict[Stems, list[Stems]] = defaultdict(list)
    for said, meant in synonym_groups():
        for phrase in dict.fromkeys(stems_of(words_of(phrase)) for phrase in said):
            table[phrase] += (other for x in meant if (other := stems_of(words_of(x))) != phrase)
    return dict(table)


def paraphrases(words: Sequence[Word]) -> list[Stems]:
    """Synonyms of the whole phrase."""
    if len(words) > _LONGEST_SYNONYM:
        return []
    return _synonyms().get(tuple(word.stem for word in words), [])


class Stock:
    """The words that labels or values are made of."""

    def __init__(self, words: Iterable[str], abbreviations: Iterable[str] = ()) -> None:
        self._abbreviations = set(abbreviations)
        self._stems: set[str] = set()
        self._everyday: set[str] = set()
        self._by_initial: dict[str, list[str]] = defaultdict(list)
        self._by_start: dict[str, set[str]] = defaultdict(set)
        for word in sorted(set(words)):
            self._stems.add(root := stem(word))
            if len(word) > 2 and word.isalpha():
                self._by_initial[word[0]].append(word)
                self._by_start[root[:4]].add(root)
                if everyday(word):
                    self._everyday.add(root)

    def senses(self, word: Word, token: Token) -> dict[str, Sense]:
        found = dict.fromkeys((x[0] for x in paraphrases([word]) if len(x) == 1), SYNONYM)
        if word.stem not in self._stems and token.kind in ("word", "quoted") and word.text.isalpha():
            found |= dict.fromkeys(self._related(word.stem), _RELATED)
            found |= dict.fromkeys(self._respellings(word.text), _MISSPELT)
        if word.stem not in self._stems and token.kind in ("word", "quoted"):
            starts = (word.text[:size] for size in range(3, len(word.text) - 1))
            found |= {stem(start): _RELATED for start in starts if start in self._abbreviations}
        found |= {stem(sense): _TRANSLATION for sense in token.senses}
        found[word.stem] = SAME
        return {root: sense for root, sense in found.items() if root in self._stems}

    def _related(self, root: str) -> Iterator[str]:
        """As `director` is to `directed`, and `Asian` to `Asia`."""
        for other in sorted(self._by_start.get(root[:4], ())) if len(root) > 3 else ():
            shared = len(commonprefix([root, other]))  # noqa: RUF071 (words, not paths)
            if len(other) > len(root) and other not in self._everyday:  # `open` is not `OpenGL`
                continue
            shorter, longer = sorted((len(root), len(other)))
            if (shared == shorter and longer - shared <= shared // 2 + 1) or shared >= max(6, longer - 2):
                yield other

    def _respellings(self, word: str) -> Iterator[str]:
        if len(word) < 4 or everyday(word) >= COMMON:
            return
        known = self._by_initial.get(word[0], ())
        near = process.extract(word, known, scorer=OSA.distance, score_cutoff=1 + (len(word) > 6), limit=3)
        yield from (stem(other) for other, distance, _ in near if distance == near[0][1])
