"""The terms that matter most in a document."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from mediator.modeling.corpus.phrases import Phrase, is_empty, rarity, stems_of
from mediator.text.encoder import Vectors, encode

_NEARNESS = 1.8  # the weight of a term's cosine with its document
_ENCODED_PER_TERM = 2


class KeyTerm(NamedTuple):
    phrase: Phrase
    score: float
    vector: Vectors


def key_terms(
    phrases: Sequence[Sequence[Phrase]],
    vectors: Vectors,
    most: int,
    embed: Callable[[list[str]], Vectors] = encode,
) -> list[list[KeyTerm]]:
    """For each document, given its phrases and its vector. The best come first."""
    shortlists = [_candidates(each)[: most * _ENCODED_PER_TERM] for each in phrases]
    embedded = iter(embed([phrase.key for shortlist in shortlists for phrase, _ in shortlist]))
    chosen = []
    for shortlist, vector in zip(shortlists, vectors, strict=True):
        terms = [
            KeyTerm(phrase, 1 / (1 + math.exp(-prior - _NEARNESS * float(own @ vector))), own)
            for (phrase, prior), own in zip(shortlist, embedded, strict=False)
        ]
        chosen.append(sorted(terms, key=lambda term: -term.score)[:most])
    return chosen


def _candidates(phrases: Sequence[Phrase]) -> list[tuple[Phrase, float]]:
    """One phrase for each run of stems, likeliest first."""
    variants = defaultdict(list)
    for phrase in phrases:
        variants[stems_of(phrase.key)].append(phrase)
    scored = ((each[0], _log_odds(each)) for each in variants.values())
    return sorted(scored, key=lambda each: -each[1])


def _log_odds(variants: list[Phrase]) -> float:
    """Rarity is that in general English, so a document's terms do not depend on what else is read."""
    words = variants[0].key.split()
    return (
        0.7 * math.log(len(variants))
        - 0.45 * math.log1p(variants[0].start / 100)
        + 0.7 * max(map(rarity, words))
        + 0.55 * (rarity(words[-1]) - is_empty(words[-1]))
        - 1.5 * (len(words) == 1)
        - 0.4 * (len(words) > 3)
        - 1.65
    )


def is_name(label: str) -> bool:
    return label.rpartition(" ")[2].istitle()


def label_of(spellings: Sequence[Phrase], title_length: int) -> str:
    """A name stays as it is written. Any other term is singular, with only such capitals as in "IoT"."""
    telling = [each for each in spellings if each.start >= title_length and not each.opens_sentence]
    phrase = min(telling or spellings, key=lambda each: sum(word[0].isupper() for word in each.words))
    if (telling or (len(phrase.words) > 1 and phrase.start >= title_length)) and is_name(phrase.words[-1]):
        return " ".join(phrase.words)
    *modifiers, head = (
        word if any(part[1:] != part[1:].lower() for part in word.split("-")) or telling else word.lower()
        for word in phrase.words
    )
    before, hyphen, last = head.rpartition("-")
    single = phrase.key.split()[-1]
    if last.casefold() != single:
        last = last[: len(single)] if last.casefold().startswith(single) else single
    return " ".join([*modifiers, before + hyphen + last])
