"""The noun phrases of English text, found by rule: runs of words between function words, verbs and marks."""

import tomllib
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import regex

from mediator.text.english import STOP_WORDS, singular, stem
from mediator.text.lexicon import commonness

_MOST_WORDS = 5
_LONGEST_RUN, _LONGEST_WORD = 20, 40
_WRAPPED_LINE = 50  # a line this long that goes on in lower case was only wrapped

_TOKEN = regex.compile(
    r"""
      (?:https?://|www\.)\S+ | \$[^\s$](?:[^$\n]{0,80}[^\s$])?\$ | \\[a-zA-Z]+     # addresses and TeX
    | (?P<word>
        [\p{L}\p{N}][\p{L}\p{M}\p{N}]*+
        (?: (?: [-&'\u2019] | \.(?=\d|[eg]\.) ) [\p{L}\p{M}\p{N}]++ )*+  # peer-to-peer, 802.11, e.g.
        (?: \+\+ | \# )?
      )
    | \S | \n
    """,
    regex.VERBOSE,
)
_LISTS = {
    name: frozenset(words.split())
    for name, words in tomllib.loads(Path(__file__).with_name("words.toml").read_text()).items()
}
_PLURAL = regex.compile(r"..[^aiosu']s(?<!ics|series|species|news)$")
_LONG_ENDING = regex.compile(r"ies$|(?<=ss|x|ch|sh)es$")
_STOPS = {"\n", ".", "!", "?", ":", '"', "\u201c", "*", "-"}
_CONTRACTION = regex.compile(r"(?:n't|'(?:re|ve|ll|d|m))$")


class Phrase(NamedTuple):
    start: int
    end: int
    words: tuple[str, ...]
    """As written."""
    key: str
    opens_sentence: bool


def key_of(text: str) -> str:
    """The same for every spelling of one term: lower case, no hyphens, and singular."""
    *modifiers, head = unicodedata.normalize("NFKC", text).casefold().replace("-", " ").split() or [""]
    return " ".join([*modifiers, _singular(head)])


@lru_cache(100_000)
def _singular(noun: str) -> str:
    """Also of technical nouns, which the list of everyday words lacks."""
    if (known := singular(noun)) != noun or not _PLURAL.search(noun):
        return known
    form = max(noun[:-1], _LONG_ENDING.sub(lambda end: "y" * (end[0] == "ies"), noun), key=commonness)
    return form if commonness(form) >= commonness(noun) - 0.7 else noun


def stems_of(text: str) -> tuple[str, ...]:
    return tuple(map(stem, text.replace("-", " ").split()))


def rarity(word: str) -> float:
    """From 0 for the commonest words of general English to 1 for the rare."""
    return min(1.0, max(0.0, (6.5 - commonness(word)) / 4))


def is_empty(word: str) -> bool:
    """Whether the word in lower case names nothing by itself."""
    return len(word) < 2 or word in _LISTS["vague"] or singular(word) in _LISTS["empty"]


class _Token(NamedTuple):
    start: int
    end: int
    text: str
    lower: str
    kind: str


def noun_phrases(text: str) -> Iterator[Phrase]:
    run: list[_Token] = []
    before = "\n"
    for token in _tokens(text):
        if token.kind in ("noun", "ing", "ed"):
            run.append(token)
            continue
        yield from _trimmed(run[-_LONGEST_RUN:], before, token.lower)
        run = []
        before = before if token.kind == "adverb" else token.lower
    yield from _trimmed(run[-_LONGEST_RUN:], before, "")


def content_words(text: str) -> list[str]:
    """In lower case and singular, without function words and numbers."""
    kept = (
        token for token in _tokens(text) if token.kind not in ("mark", "function") and len(token.lower) > 1
    )
    return [_singular(token.lower.removesuffix("'s")) for token in kept]


def _tokens(text: str) -> Iterator[_Token]:
    line_start = 0
    for match in _TOKEN.finditer(text):
        start, end = match.span()
        if word := match["word"]:
            lower = word.lower().replace("\u2019", "'")
            if lower.endswith("'s") and lower[:-2] in STOP_WORDS:
                lower = lower[:-2]
            yield _Token(start, end, word, lower, _kind(lower))
            continue
        if match[0] == "\n":
            is_wrapped = start - line_start >= _WRAPPED_LINE and text[end : end + 1].islower()
            line_start = end
            if is_wrapped:
                continue
        yield _Token(start, end, match[0], match[0], "mark")


@lru_cache(100_000)
def _kind(word: str) -> str:
    if word in STOP_WORDS or word in _LISTS["joining"] or _CONTRACTION.search(word):
        return "function"
    if len(word) > _LONGEST_WORD or not any(map(str.isalpha, word)):
        return "mark"
    if word in _LISTS["verb_forms"] or _is_form(word, ("", ""), ("s", ""), ("es", ""), ("ies", "y")):
        return "verb"
    if word.endswith("ly") and len(word) > 4 and word.rpartition("-")[2] not in _LISTS["not_adverbs"]:
        return "adverb"
    if word.endswith("ed") and not word.endswith("eed") and len(word) > 4 and "-" not in word:
        return "ed"
    if _is_form(word, ("ing", ""), ("ing", "e"), ("ting", "")):
        return "ing"
    return "noun"


def _is_form(word: str, *endings: tuple[str, str]) -> bool:
    """Whether it is a listed verb, with the second of some pair of endings turned into the first."""
    return any(word.endswith(new) and word.removesuffix(new) + old in _LISTS["verbs"] for new, old in endings)


def _trimmed(run: list[_Token], before: str, after: str) -> Iterator[Phrase]:
    """The phrases in a run of words that may be nouns, given the words around the run."""
    first = run[0] if run else None
    if run and (before in _LISTS["before_verbs"] or before.endswith("n't")):
        run = run[1:]
    if run and after in _LISTS["before_nouns"]:  # "the index speeds the search"
        run = run[:-1]
    for place, token in enumerate(run):
        if place and token.kind == "ed" and run[place - 1].lower.endswith("s"):  # "patients visited doctors"
            yield from _trimmed(run[:place], "", "")
            yield from _trimmed(run[place + 1 :], "", "")
            return
        if place and token.lower in _LISTS["vague"] and run[place - 1].lower.endswith(("ing", "ed", "s")):
            yield from _trimmed(run[: place - 1], before, "")  # the verb of "lacks sufficient memory"
            yield from _trimmed(run[place:], "", "")
            return
    while run and (
        run[-1].kind == "ed" or run[-1].lower in _LISTS["vague"] or run[-1].lower.endswith("-based")
    ):
        run = run[:-1]
    if len(run) > 1 and run[0].kind == "ing" and before in _LISTS["before_gerunds"]:
        run = run[1:]
    while run and run[0].lower in _LISTS["vague"]:
        run = run[1:]
    run = run[-_MOST_WORDS:]
    if len(run) > 1 or (run and not is_empty(run[0].lower) and run[0].kind == "noun"):
        words = [token.text for token in run]
        words[-1] = words[-1].removesuffix("'s").removesuffix("\u2019s")
        yield Phrase(
            run[0].start,
            run[-1].end,
            tuple(words),
            key_of(" ".join(words)),
            run[0] is first and before in _STOPS,
        )
