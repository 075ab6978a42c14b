"""Puts an owner's definition in place of a term: "elderly patients" are "patients with age over 65"."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from mediator.mapping.yarrrml.tree import Value
from mediator.text.english import singular
from nl_frontend.languages import Plain, Token
from nl_frontend.languages.tokens import extent
from nl_frontend.link import Linker, covered
from nl_frontend.links import Link
from nl_frontend.schema import Class

_KNOWN = 0.5
_LONGEST = 6
_OPENERS = ("with", "whose", "that", "who", "which", "without", "in", "from")
_DEGREES = frozenset({"COMPARATIVE", "SUPERLATIVE"})
_WITH = Token("with", "function", 0, 0, "")


class _Definition(NamedTuple):
    tokens: tuple[Token, ...]
    is_condition: bool
    """Otherwise it names what it is about, and stands where the term stood."""


class Terms:
    def __init__(self, read: Callable[[str], Plain], linker: Linker) -> None:
        self._read, self._linker = read, linker
        self._definitions: dict[tuple[str, ...], _Definition] = {}

    def rename(self, synonym: str, label: str) -> None:
        """The ranker reads the question too, and knows an item only by its label."""
        tokens = tuple(Token(word, "word", 0, 0, word) for word in label.split())
        self._definitions[_key(synonym.split())] = _Definition(tokens, is_condition=False)

    def define(self, names: str, value: Value) -> None:
        """A definition may use the terms before it."""
        definition = self._defined(value, self.expand(self._read(value.text)))
        for name in names.split(","):
            for key in (_key(x.text for x in self._read(name).tokens), _key(name.split())):
                self._definitions[key] = definition

    def expand(self, plain: Plain) -> Plain:
        return replace(plain, tokens=tuple(self._expanded(plain))) if self._definitions else plain

    def _defined(self, value: Value, plain: Plain) -> _Definition:
        linked = self._linker.link(plain)
        constants = [x for x in linked.values if x.attribute or x.kind != "text" or x.quoted]
        known = covered([*linked.links, *constants], _KNOWN)
        words = [at for at, token in enumerate(plain.tokens) if token.kind == "word"]
        if not known:
            raise value.error(f"'{plain.question}' names nothing that the data holds")
        if unknown := [plain.tokens[at] for at in words if at not in known]:
            raise value.error(f"nothing in the data is called '{plain.typed(unknown)[0]}'")
        first = next((at for at, token in enumerate(plain.tokens) if token.text not in ("a", "an", "the")), 0)
        sure = [link for link in linked.links if link.start == first and link.match in ("exact", "stem")]
        longest = max(sure, key=lambda link: (link.end, isinstance(link.item, Class)), default=None)
        tokens = tuple(token for token in plain.tokens[first:] if "STOP" not in token.tags)
        if longest and isinstance(longest.item, Class):
            return _Definition(tokens, is_condition=False)
        return _Definition(tokens if tokens[0].text in _OPENERS else (_WITH, *tokens), is_condition=True)

    def _expanded(self, plain: Plain) -> Iterator[Token]:
        tokens, at = plain.tokens, 0
        waiting: list[Token] = []  # conditions, which follow the noun that their terms stood before
        noun_ends: set[int] | None = None
        while at < len(tokens):
            end, definition = self._term(tokens, at)
            if definition:
                if noun_ends is None:
                    noun_ends = {x.end for x in self._linker.link(plain).links if _names_class(x)}
                start, stop, _ = extent(tokens[at:end])
                placed = [replace(token, start=start, end=stop) for token in definition.tokens]
                run = takewhile(lambda place: tokens[place].kind == "word", range(end, len(tokens)))
                if definition.is_condition and any(place + 1 in noun_ends for place in run):
                    waiting += placed
                else:
                    yield from (*placed, *waiting)
                    waiting = []
            else:
                yield tokens[at]
                if waiting and noun_ends and end in noun_ends:
                    yield from waiting
                    waiting = []
            at = end

    def _term(self, tokens: Sequence[Token], at: int) -> tuple[int, _Definition | None]:
        for end in range(min(len(tokens), at + _LONGEST), at, -1):
            run = tokens[at:end]
            if all(token.kind != "quoted" for token in run):
                keys = [_key(token.text for token in run), _key(token.typed for token in run)]
                keys += [
                    _key([sense]) for sense in run[0].senses if len(run) == 1 and not run[0].tags & _DEGREES
                ]
                if found := next(filter(None, map(self._definitions.get, keys)), None):
                    return end, found
        return at + 1, None


def _key(words: Iterable[str]) -> tuple[str, ...]:
    """Alike in singular and plural, for an owner's new words too. By stems, a medic would be a medication."""
    return tuple(re.sub("(?:ies|e?s|e|y)$", "", singular(word.lower())) or word for word in words)


def _names_class(link: Link) -> bool:
    return isinstance(link.item, Class) and link.score >= _KNOWN
