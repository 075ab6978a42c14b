"""Turns the name of a table, column, class or property into the words that it stands for."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import regex

from mediator.text.abbreviations import BY_SIBLING, CONVENTIONAL, spelled_out
from mediator.text.compounds import separated
from mediator.text.english import STOP_WORDS, singular
from mediator.text.lexicon import commonness, everyday

_LETTERS = r"""
      \p{Lu}{2,}s(?!\p{Ll})               # URLs
    | (?:\p{Lu}\p{M}*+)+(?!\p{Ll})        # the HTTP of HTTPServer
    | \p{Lu}?[\p{Ll}\p{M}]+
    | [\p{Lo}\p{Lm}\p{Lt}\p{M}]+          # scripts without letter case
"""
_PIECE = regex.compile(rf"{_LETTERS} | \p{{N}}+", regex.VERBOSE)
_TOKEN = regex.compile(
    rf"""
      (?<![\p{{L}}\d]) \p{{L}} \d+ (?!\p{{Ll}})                 # q1, B12
    | (?<![\p{{L}}\d]) \p{{L}}{{1,3}} \d \p{{L}} (?![\p{{L}}\d])   # HbA1c, b2b
    | \d+ (?: (?i:st|nd|rd|th) | \p{{L}} ) (?!\p{{L}})          # 2nd, 24h
    | \d+ (?:st|nd|rd|th) (?!\p{{Ll}})
    | (?<=\b|_) (?:[KMGT]i?B|kWh|pH|PhD|mmHg|[mdk][LW]|WiFi|iOS) (?!\p{{Ll}})
    | {_LETTERS} | \p{{N}}+ | [%\#]
    """,
    regex.VERBOSE,
)
_KEYS = ("id", "no", "num", "number", "key", "code")
_AFTER_AN_INITIAL = (*_KEYS, "name", "type", "date")
_PERSONAL = frozenset({"fname", "lname", "mname"})
_A_WORD = 4.2  # anything more common means itself, whatever longer word it begins


def pieces(name: str) -> list[str]:
    """The name in lower case, cut at punctuation, capitals and digits. Needs no dictionary."""
    return [piece.lower() for piece in _PIECE.findall(name)]


def label(name: str, context: Iterable[str] = ()) -> str:
    """The name as lower-case words. See `labels` for `context`."""
    return labels([name], context)[0]


def labels(names: Sequence[str], context: Iterable[str] = ()) -> list[str]:
    """A label for each of some sibling names, such as the columns of one table.

    `context` is the name of what they belong to, and then any others around: their table, then the other
    tables. It spells out short forms, as in `stu_id`. Names in another language are only cut and lowered.
    """
    reader = _Reader(names, list(context))
    return [" ".join(reader.words(name)) or name for name in names]


@functools.lru_cache(maxsize=50_000)
def _tokens(name: str) -> tuple[str, ...]:
    return tuple(token.lower() for token in _TOKEN.findall(name))


@functools.lru_cache(maxsize=50_000)
def _nouns(name: str) -> tuple[str, ...]:
    """The words of a name that a short form elsewhere may stand for."""
    words = chain.from_iterable(map(separated, _tokens(name)))
    words_in_full = (CONVENTIONAL.get(word, word) for word in words)
    return tuple(singular(word) for word in words_in_full if len(word) > 2 and word.isalpha())


class _Reader:
    def __init__(self, names: Sequence[str], context: list[str]) -> None:
        self._first = names[0] if len(names) > 1 else None
        self._owner = _nouns(context[0]) if context else ()
        self._heads = {nouns[0] for nouns in map(_nouns, context) if len(nouns) == 1}
        self._around = set(chain.from_iterable(map(_nouns, context)))
        self._tokens = tokens = {token for name in names for token in _tokens(name)}
        self._siblings = {token for token in tokens if token.isalpha() and everyday(token)}
        self._people = sum("".join(_tokens(name))[-5:] in _PERSONAL for name in names) > 1
        self._english = self._is_english(tokens.union(*map(_tokens, context[:1])))

    def words(self, name: str) -> Iterator[str]:
        tokens = _tokens(name)
        if not self._english:
            yield from tokens
            return
        parts = self._personal([part for token in tokens for part in self._parts(token, name)])
        for place, part in enumerate(parts):
            yield self._in_full(part, parts[:place], parts[place + 1 :])

    def _is_english(self, tokens: set[str]) -> bool:
        telling = [token for token in tokens if len(token) > 3 and token.isalpha()]
        strange = sum(
            not (token in CONVENTIONAL or commonness(token) > 2.3 or len(self._parts(token, "")) > 1)
            for token in telling
        )
        return strange <= len(telling) / 2

    def _parts(self, token: str, name: str) -> tuple[str, ...]:
        if token in CONVENTIONAL or token in self._around:
            return (token,)
        if everyday(token) and not (len(token) == 3 and token.endswith("id")):
            return (token,)
        nearby = frozenset(word for word in self._around if word in token)
        parts = separated(token, nearby)
        if len(parts) == 1 or len(parts) > 2:
            for cut in reversed(range(1, min(len(token) - 1, 7))):
                short, ending = token[:cut], token[cut:]
                if self._is_cut_short(name, short, ending):
                    return short, ending
        return parts

    def _is_cut_short(self, name: str, short: str, ending: str) -> bool:
        """Whether a name such as `custid` or `plocation` is a short form followed by a word."""
        whole = commonness(short + ending)
        if ending not in _AFTER_AN_INITIAL:
            fits = len(short) == 1 and len(ending) > 3 and everyday(ending) > _A_WORD
            return fits and whole < 1.5 and bool(spelled_out(short, self._owner[:1]))
        if whole > 2.3 and len(short) > 2:  # "lipid" in a table of lipoproteins
            return False
        if whole > 3.9:  # "aid" is a key only at the head of a table such as "aircraft"
            return name == self._first and bool(spelled_out(short, self._owner))
        return short in CONVENTIONAL or bool(self._from_context(short, [], [ending]))

    def _personal(self, parts: list[str]) -> list[str]:
        """Reads `FName` as `fname`, and both as "file name" in a table of files that has no `lname`."""
        short = "".join(parts[-2:]) if parts[-1:] == ["name"] else "".join(parts[-1:])
        if short not in _PERSONAL:
            return parts
        before = parts[: -2 if parts[-1] == "name" else -1]
        owner = None if self._people else spelled_out(short[0], self._owner)
        return [*before, owner, "name"] if owner else [*before, short]

    def _in_full(self, part: str, before: list[str], after: list[str]) -> str:
        if part == "#" or (part == "no" and (after[:1] == ["of"] or (before and not after))):
            return "no" if before[-1:] in (["yes"], ["or"]) else "number"
        if part in ("num", "nbr") and not before and after and singular(after[-1]) != after[-1]:
            return "number" if after[0] == "of" else "number of"
        if part in BY_SIBLING and BY_SIBLING[part][0] in self._tokens:
            return BY_SIBLING[part][1]
        if not part.isalpha() or part in _KEYS[:2]:
            return part
        if part in CONVENTIONAL:
            return spelled_out(part, self._owner) or CONVENTIONAL[part]
        return self._from_context(part, before, after) or part

    def _from_context(self, short: str, before: list[str], after: list[str]) -> str | None:
        if short in self._around or (len(short) > 1 and short in STOP_WORDS):
            return None
        keyed = len(after) == 1 and after[0] in _KEYS
        if len(short) < 3:
            if not after or not after[0].isalpha() or (before and not keyed):
                return None
            if not keyed and (short in "exy" or everyday(short + after[0])):  # e_mail, x_axis
                return None
            own = spelled_out(short, self._owner[:1] if keyed else self._owner[-1:], keyed)
            other = spelled_out(short, self._heads, True) if keyed else None
            return (own if len(self._owner) == 1 else other or own) or other
        if everyday(short) >= _A_WORD:
            is_key = keyed and not before and after[0] == "id"
            return spelled_out(short, self._heads) if is_key else None
        if len(short) > 4 and everyday(short):
            return None
        found = spelled_out(short, self._heads) if keyed else None
        found = found or spelled_out(short, self._owner[:1])
        if not found and (keyed or not everyday(short)):
            found = spelled_out(short, self._owner) or spelled_out(short, self._around)
        if not found and not everyday(short):
            found = spelled_out(short, self._siblings)
        return found
