"""Numbers in words: "two hundred and five", "mia mbili na tano", "zweihundertfünf", "2.5 million"."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property, partial

import regex

from nl_frontend.languages.scan import spelling, word_token
from nl_frontend.languages.tokens import Token, extent


@dataclass(frozen=True)
class Numerals:
    words: Mapping[str, int | float]
    scales: Mapping[str, int]
    joiners: Sequence[str] = field(default_factory=tuple)
    scale_first: bool = False
    """Whether 200 is "hundred two"."""
    run_together: bool = False
    """Whether a number's words may be written as one."""

    def __contains__(self, word: str) -> bool:
        return word in self.words or word in self.scales

    def read(self, tokens: Iterable[Token]) -> list[Token]:
        found = [self._valued(part) for token in tokens for part in self._parts(token)]
        found = self._merge(found, self._tens_and_units, joined=True)
        for scale in sorted(set(self.scales.values())):
            for scale_first in (True, False) if self.scale_first else (False,):
                found = self._merge(found, partial(_product, scale, scale_first), joined=False)
            found = self._merge(found, partial(_sum, scale), joined=True)
        return found

    @cached_property
    def _compound(self) -> regex.Pattern[str]:
        part = r"(?P<part>\L<parts>)"
        joint = rf"-?(?P<part>{'|'.join(self.joiners)})?" if self.run_together else "-"
        return regex.compile(f"{part}(?:{joint}{part})+", parts=[*self.words, *self.scales])

    def _parts(self, token: Token) -> Iterator[Token]:
        word = spelling(token.typed)
        if token.kind == "word" and word not in self and (match := self._compound.fullmatch(word)):
            for start, end in match.spans("part"):
                yield word_token(word[start:end], token.start + start)
        else:
            yield token

    def _valued(self, token: Token) -> Token:
        word = spelling(token.text)
        if token.kind != "word" or word not in self or "NAME" in token.tags:
            return token
        value = Decimal(str(self.scales.get(word) or self.words[word]))
        tags = token.tags - {"WORD"} | {"NUMBER"} | ({"SCALE"} if word in self.scales else set())
        return replace(token, text=f"{value:f}", kind="number", value=value, tags=tags)

    def _tens_and_units(self, left: Token, right: Token) -> Decimal | None:
        if "FIGURES" in left.tags | right.tags:
            return None
        tens, units = _value(left), _value(right)
        if self.run_together and tens < units and right.start - left.end <= max(map(len, self.joiners)):
            tens, units = units, tens
        return tens + units if tens in range(10, 100, 10) and 0 < units < 10 else None

    def _merge(
        self, tokens: list[Token], combine: Callable[[Token, Token], Decimal | None], *, joined: bool
    ) -> list[Token]:
        merged: list[Token] = []
        for token in tokens:
            back = 2 if joined and len(merged) > 1 and spelling(merged[-1].text) in self.joiners else 1
            left = merged[-back] if merged else None
            if left and left.kind == token.kind == "number" and (value := combine(left, token)):
                tags = frozenset({"NUMBER"} | ({"YEAR"} if value in range(1900, 2100) else set()))
                whole = extent([*merged[-back:], token])
                merged[-back:] = [Token(f"{value.normalize():f}", "number", *whole, value, tags=tags)]
            else:
                merged.append(token)
        return merged


def _value(token: Token) -> Decimal:
    assert isinstance(token.value, Decimal)
    return token.value


def _product(scale: int, scale_first: bool, left: Token, right: Token) -> Decimal | None:
    unit, times = (left, right) if scale_first else (right, left)
    fits = "SCALE" in unit.tags and unit.value == scale and 0 < _value(times) < scale
    return scale * _value(times) if fits else None


def _sum(scale: int, left: Token, right: Token) -> Decimal | None:
    awaits_multiplier = "SCALE" in left.tags and left.value != scale
    fits = "FIGURES" not in left.tags | right.tags and not awaits_multiplier and _value(left) % scale == 0
    return _value(left) + _value(right) if fits and 0 < _value(right) < scale <= _value(left) else None
