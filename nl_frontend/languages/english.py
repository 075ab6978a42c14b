"""The last step for every language: English endings, dates, and the role of each word."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

import regex
from rapidfuzz import process
from rapidfuzz.distance import OSA

from mediator.text.english import STOP_WORDS
from mediator.text.lexicon import everyday
from nl_frontend.languages.dates import Calendar
from nl_frontend.languages.shorthand import spelt_out
from nl_frontend.languages.tokens import Token, sentence
from nl_frontend.languages.vocabulary import Vocabulary


class English:
    def __init__(self, grammar: Mapping[str, Any]) -> None:
        self._calendar = Calendar(**grammar["dates"])
        self._inflections: Mapping[str, Mapping[str, Any]] = grammar["inflections"]
        self._roles = {
            tuple(phrase.split()): role for role, phrases in grammar["roles"].items() for phrase in phrases
        }
        self._longest_role = max(map(len, self._roles))
        self.function_words = STOP_WORDS | {phrase[0] for phrase in self._roles if len(phrase) == 1}
        self._long_words = sorted(
            word for word in self.function_words if len(word) > 5 and (word,) in self._roles
        )

    def inflected(self, sense: str, tags: frozenset[str]) -> str:
        """A noun phrase inflects its last word before any "of", and a verb phrase its first."""
        for needs, inflection in self._inflections.items():
            if tags.issuperset(needs.split()):
                words = sense.split()
                last = words.index("of", 1) - 1 if "of" in words[1:] else len(words) - 1
                at = last if tags & {"NOUN", "ADJECTIVE"} else 0
                words[at] = _changed(words[at], inflection)
                return " ".join(words)
        return sense

    def finish(self, tokens: Sequence[Token], today: date, vocabulary: Vocabulary) -> tuple[Token, ...]:
        words = list(spelt_out([word for token in tokens for word in self.words(token)], vocabulary))
        words = [self._respelt(word, vocabulary) for word in words]
        named = [self._named(words, at, vocabulary) for at in range(len(words))]
        return tuple(self._with_roles(self._calendar.read(named, today, vocabulary)))

    def _respelt(self, token: Token, vocabulary: Vocabulary) -> Token:
        """`mininum` is one slip from a word that has a role, and is no word itself."""
        word = token.text
        if token.kind != "word" or len(word) < 5 or not word.islower() or everyday(word):
            return token
        near = process.extractOne(word, self._long_words, scorer=OSA.distance, score_cutoff=1)
        return replace(token, text=near[0]) if near and vocabulary.fit(word) < 1 else token

    def _named(self, tokens: Sequence[Token], at: int, vocabulary: Vocabulary) -> Token:
        """The first word of a stored "Will Smith" is no function word."""
        token = tokens[at]
        if at and "CAPITAL" in token.tags and token.text.lower() in self.function_words:
            runs = (tokens[start : start + size] for size in (2, 3) for start in range(at - size + 1, at + 1))
            if any(len(run) > 1 and vocabulary.stores(sentence(run)) for run in runs):
                return replace(token, tags=token.tags | {"NAME"})
        return token

    def words(self, token: Token) -> Iterator[Token]:
        if token.kind != "word" or "WORD" in token.tags:  # as typed
            yield token
        else:
            for word in self.inflected(token.text, token.tags).split():
                yield replace(token, text=word)

    def _with_roles(self, tokens: Sequence[Token]) -> Iterator[Token]:
        texts = [token.text.lower() if token.kind in ("word", "mark") else "" for token in tokens]
        role, role_end = "", 0
        for at, token in enumerate(tokens):
            if at >= role_end:
                phrases = (tuple(texts[at : at + size]) for size in range(self._longest_role, 0, -1))
                phrase = next((phrase for phrase in phrases if phrase in self._roles), ())
                role, role_end = self._roles.get(phrase, ""), at + len(phrase)
            if texts[at] and "NAME" not in token.tags and (role or texts[at] in STOP_WORDS):
                yield replace(token, role=role, kind="mark" if token.kind == "mark" else "function")
            else:
                yield token


def _changed(word: str, inflection: Mapping[str, Any]) -> str:
    if word in inflection["irregular"]:
        return str(inflection["irregular"][word])
    for pattern, replacement in inflection["rules"]:
        changed, count = regex.subn(pattern, replacement, word, count=1)
        if count:
            return changed
    return word
