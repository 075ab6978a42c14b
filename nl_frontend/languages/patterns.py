"""Regular expressions over tokens, and the rules that rewrite a question with them.

`(NOUN.PLURAL) ngapi -> how many $1`. The syntax is in docs/languages.md.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from typing import TypeAlias

from nl_frontend.languages.tokens import Token, extent

Groups: TypeAlias = list[Sequence[Token]]
"""The tokens of a whole match, then those of each pair of round brackets."""

_OPEN, _CLOSE, _BETWEEN = "\x02", "\x03", "\x01"
_PART = re.compile(r"\{!(?=\s)|[\[\](){}|?*+^$]|[^\s\[\](){}|?*+^$]+")
_SYNTAX = {"[": "(?:", "]": ")", "{": "(?=", "{!": "(?!", "}": ")"} | {sign: sign for sign in "()|?*+^$"}
_OUTPUT = re.compile(r"(?:\$(?P<group>\d)|(?P<word>.+?))(?P<changes>(?:[+-][A-Z_]+)*)")


def _encoded(tokens: Iterable[Token]) -> str:
    return "".join(_BETWEEN.join((_OPEN, *token.tags, *_english(token), _CLOSE)) for token in tokens)


def _english(token: Token) -> tuple[str, ...]:
    """`=unit_price` is the whole of it, and `~price` its last word."""
    words = token.text.lower().split() if token.text.isprintable() else []
    return ("=" + "_".join(words), "~" + words[-1]) if words else ()


def _item(item: str) -> str:
    tests = ""
    for test in item.split(".") if item != "_" else ():
        choices = "|".join(map(re.escape, test.removeprefix("!").split("/")))
        tests += f"(?{'!' if test[0] == '!' else '='}[^{_CLOSE}]*{_BETWEEN}(?:{choices}){_BETWEEN})"
    return f"(?:{_OPEN}{tests}[^{_CLOSE}]*{_CLOSE})"


class Pattern:
    def __init__(self, source: str, shorthands: Mapping[str, str] | None = None) -> None:
        self._source, self._shorthands = source, shorthands or {}

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self._translated(self._source))

    def _translated(self, source: str) -> str:
        return "".join(
            f"(?:{self._translated(self._shorthands[part[1:]])})"
            if part[0] == "@"
            else _SYNTAX.get(part) or _item(part)
            for part in _PART.findall(source)
        )

    def matches(self, tokens: Sequence[Token]) -> list[Groups]:
        """Overlapping ones too."""
        found: list[Groups] = []
        self.substitute(tokens, found.append)
        return found

    def substitute(
        self, tokens: Sequence[Token], make: Callable[[Groups], Iterable[Token] | None], encoded: str = ""
    ) -> Sequence[Token]:
        """The tokens with each match replaced, unless `make` gives None: the same object if none is."""
        encoded = encoded or _encoded(tokens)
        result: list[Token] = []
        done = position = 0
        while match := self._compiled.search(encoded, position):
            spans = [[encoded.count(_OPEN, 0, max(at, 0)) for at in span] for span in match.regs]
            made = make([tokens[start:end] for start, end in spans])
            position = match.start() + 1 if made is None else match.end()
            if made is not None:
                result += [*tokens[done : spans[0][0]], *made]
                done = spans[0][1]
        return [*result, *tokens[done:]] if done else tokens


class Rule:
    def __init__(self, source: str, shorthands: Mapping[str, str]) -> None:
        pattern, _, output = source.partition("->")
        self.pattern = Pattern(pattern, shorthands)
        self._output = [match for part in output.split() if (match := _OUTPUT.fullmatch(part))]

    def output(self, groups: Groups) -> Iterable[Token]:
        kept = {id(token) for part in self._output if part["group"] for token in groups[int(part["group"])]}
        replaced = [token for token in groups[0] if id(token) not in kept] or groups[0][:1]
        for part in self._output:
            added = frozenset(re.findall(r"\+(\w+)", part["changes"]))
            removed = frozenset(re.findall(r"-(\w+)", part["changes"]))
            if part["word"] and part["word"].isdecimal():
                yield Token(
                    part["word"], "number", *extent(replaced), Decimal(part["word"]), tags=added | {"NUMBER"}
                )
            elif part["word"]:
                word, *senses = part["word"].split("/")
                yield Token(word, "word", *extent(replaced), senses=tuple(senses), tags=added | {"ENGLISH"})
            else:
                for token in groups[int(part["group"])]:
                    yield replace(token, tags=token.tags - removed | added) if part["changes"] else token


def rewrite(tokens: Sequence[Token], rules: Iterable[Rule]) -> Sequence[Token]:
    """Applies each rule once, in order, wherever it matches."""
    encoded = _encoded(tokens)
    for rule in rules:
        rewritten = rule.pattern.substitute(tokens, rule.output, encoded)
        if rewritten is not tokens:
            tokens, encoded = rewritten, _encoded(rewritten)
    return tokens
