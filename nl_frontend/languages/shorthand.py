"""Words that say what the schema says otherwise: `unpaid` is `not paid`, and `dept` is `department`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

import regex

from mediator.text.abbreviations import CONVENTIONAL
from mediator.text.lexicon import everyday
from nl_frontend.languages.tokens import Token
from nl_frontend.languages.vocabulary import Vocabulary

_NEGATIVE = regex.compile(
    r"""  non-? (?P<rest>\w{3,})
        | un (?!der) (?P<rest>\w{2,} (?:ed|id|en|wn|nt|ld|ad|ble|ive|ful|al|fe|thy))
        | (?:in(?!ter)|ir) (?P<rest>\w{3,} (?:ive|ble|id|ete|ect|ar))""",
    regex.VERBOSE,
)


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
        yield from words
        at = end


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
