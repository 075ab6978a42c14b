"""Words that say what the schema says otherwise: `unpaid` is `not paid`, and `dept` is `department`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from itertools import takewhile

import regex

from mediator.text.abbreviations import CONVENTIONAL
from mediator.text.lexicon import everyday
from nl_frontend.languages.dates import around
from nl_frontend.languages.tokens import Token
from nl_frontend.languages.vocabulary import Vocabulary

_NEGATIVE = regex.compile(
    r"""  non-? (?P<rest>\w{3,})
        | un (?!der) (?P<rest>\w{2,} (?:ed|id|en|wn|nt|ld|ad|ble|ive|ful|al|fe|thy))
        | (?:in(?!ter)|ir) (?P<rest>\w{3,} (?:ive|ble|id|ete|ect|ar))""",
    regex.VERBOSE,
)
_RANGE = regex.compile(r"([1-9][0-9]{0,6}k?|0)-([0-9]{1,7}k?)")


def spelt_out(tokens: Sequence[Token], vocabulary: Vocabulary) -> Iterator[Token]:
    """A negation follows its noun, or it would be taken for the noun's: `invoices that are not paid`."""
    at = 0
    while at < len(tokens):
        token, end = tokens[at], at + 1
        words = list(_in_full(token, vocabulary))
        if words[1:] and words[0].text == "not":
            noun = list(takewhile(lambda x: x.kind == "word" and vocabulary.names(x.text), tokens[end:]))
            joint = [replace(token, text=word) for word in ("that", "are") if noun]
            words, end = [*noun, *joint, *words], end + len(noun)
        if (
            token.kind == "word"
            and (bounds := _RANGE.fullmatch(token.text))
            and not vocabulary.stores(token.text)
        ):
            words = _figures(
                token, bounds[1], bounds[2], opened=at > 0 and tokens[at - 1].text.lower() == "between"
            )
        yield from words
        at = end


def _figures(token: Token, first: str, second: str, opened: bool) -> list[Token]:
    """`2025-03` is a month and `20-30` a range. `737-800` is neither."""
    if regex.fullmatch(r"[12][0-9]{3}-(0[1-9]|1[0-2])", token.text):
        start = date(int(first), int(second), 1)
        return [replace(token, kind="date", value=around(start, "month"), tags=frozenset({"DATE"}))]
    low, high = (Decimal(x.replace("k", "000")) for x in (first, second))
    if (
        second[0] == "0"
        or low >= high
        or not all(x < 100 or x % 5 == 0 or 1900 < x < 2100 for x in (low, high))
    ):
        return [token]
    ends = [
        replace(token, text=str(x), kind="number", value=x, tags=frozenset({"NUMBER"})) for x in (low, high)
    ]
    return [replace(token, text="between"), ends[0], replace(token, text="and"), ends[1]][opened:]


def _in_full(token: Token, vocabulary: Vocabulary) -> Iterator[Token]:
    """A word that the schema or the data has stays as it is, and so does a name."""
    word = token.text.lower()
    negative, whole = _NEGATIVE.fullmatch(word), CONVENTIONAL.get(word)
    is_name = token.start > 0 and not token.typed.islower()
    if token.kind != "word" or is_name or not (negative or whole) or vocabulary.fit(word) > 1:
        yield token
    elif negative and (vocabulary.fit(negative["rest"]) or everyday(negative["rest"]) > everyday(word)):
        yield from (replace(token, text="not"), replace(token, text=negative["rest"]))
    elif whole and word != "desc" and vocabulary.names(whole):
        yield from (replace(token, text=each) for each in whole.split())
    else:
        yield token
