"""Gives foreign words and phrases their English, in the sense that the schema has."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import regex

from nl_frontend.languages.english import English
from nl_frontend.languages.lexicon import MAX_PHRASE
from nl_frontend.languages.morphology import Analysis, Morphology
from nl_frontend.languages.scan import spelling, word_token
from nl_frontend.languages.tokens import Token, extent
from nl_frontend.languages.vocabulary import Vocabulary

_LONGEST_NAME = 10
_MOST_SENSES = 12
_RARER = 0.6
"""How much better than a word's first sense another must fit the schema."""
_DERIVED = frozenset({"AGENT", "ACTION"})
_CAPITALISED = frozenset({"NOUN", "MEASURE", "NAME"})


class Lookup:
    """For one question, since senses depend on the vocabulary."""

    def __init__(
        self, morphology: Morphology, english: English, vocabulary: Vocabulary, *, capital_nouns: bool
    ) -> None:
        self._morphology, self._english, self._vocabulary = morphology, english, vocabulary
        self._capital_nouns = capital_nouns

    def names(self, tokens: Sequence[Token]) -> Iterator[Token]:
        """Marks the stored values, which stay as typed."""
        at = 0
        while at < len(tokens):
            runs = (tokens[at:end] for end in range(min(len(tokens), at + _LONGEST_NAME), at, -1))
            name = next((run for run in runs if self._is_name(run, first=at == 0)), ())
            for token in name:
                senses = tuple(self._senses(self._analyses([token]))) if len(name) == 1 else ()
                yield replace(token, senses=senses, tags=frozenset({"NAME", "WORD"}))
            if not name:
                yield tokens[at]
            at += len(name) or 1

    def words(self, tokens: Sequence[Token]) -> Iterator[Token]:
        at = 0
        while at < len(tokens):
            for end in range(min(len(tokens), at + MAX_PHRASE), at, -1):
                if analyses := self._analyses(tokens[at:end]):
                    yield self._translated(tokens[at:end], analyses, first=at == 0)
                    break
            else:
                yield from self._unlisted(tokens[at])
            at = end

    def _analyses(self, tokens: Sequence[Token]) -> list[Analysis]:
        if any(token.kind not in ("word", "number") or "NAME" in token.tags for token in tokens):
            return []
        if len(tokens) == 1 and tokens[0].kind == "number":
            return []
        return self._morphology.analyses([spelling(token.typed) for token in tokens])

    def _is_name(self, run: Sequence[Token], *, first: bool) -> bool:
        if not any(token.kind == "word" for token in run) or not self._vocabulary.stores(extent(run)[2]):
            return False
        each = [self._analyses([token]) for token in run]
        if all(analyses and "FUNCTION" in analyses[0].tags for analyses in each):
            return not first and run[0].typed.isupper()
        if "CAPITAL" in run[0].tags and not first and not self._capital_nouns:
            return True
        whole = self._analyses(run)
        return not any(self._vocabulary.names(sense) for sense in self._senses(whole))

    def _fit(self, sense: str, tags: frozenset[str]) -> float:
        forms = {sense, self._english.inflected(sense, tags)}
        if "NOUN" in tags:
            forms.add(self._english.inflected(sense, tags | {"PLURAL"}))
        if "VERB" in tags:
            forms.add(self._english.inflected(sense, tags | {"PARTICIPLE"}))
        return max(map(self._vocabulary.fit, forms))

    def _senses(self, analyses: Sequence[Analysis]) -> dict[str, Analysis]:
        senses: dict[str, Analysis] = {}
        for analysis in analyses:
            for sense in analysis.entry.senses:
                senses.setdefault(self._english.inflected(sense, analysis.tags & _DERIVED), analysis)
        return senses

    def _translated(self, tokens: Sequence[Token], analyses: list[Analysis], *, first: bool) -> Token:
        if self._capital_nouns and not first:
            capital = "CAPITAL" in tokens[-1].tags
            analyses = [each for each in analyses if bool(each.tags & _CAPITALISED) == capital] or analyses
        senses = self._senses(analyses)
        best, known = next(iter(senses)), False
        if analyses[0].tags.isdisjoint({"FUNCTION", "MEASURE"}):
            likely = [sense for sense, each in senses.items() if each.cost == analyses[0].cost]
            fits = {sense: self._fit(sense, senses[sense].tags) for sense in likely}
            best = max(likely, key=lambda sense: fits[sense] - _RARER * (sense != likely[0]))
            known = fits[best] > 1
        chosen = senses[best]
        others = tuple(sense for sense in senses if sense != best)[:_MOST_SENSES]
        start, end, typed = extent(tokens)
        tags = chosen.tags - _DERIVED | {
            chosen.entry.word.replace(" ", "_"),
            spelling(typed).replace(" ", "_"),
        }
        return Token(best, "word", start, end, typed, senses=others, tags=tags | {"KNOWN"} if known else tags)

    def _unlisted(self, token: Token) -> Sequence[Token]:
        """A compound's parts, or else the token as typed."""
        if token.kind != "word" or "NAME" in token.tags or self._vocabulary.names(token.text):
            return [token]
        for word, tags in self._morphology.guesses(spelling(token.typed)):
            if self._vocabulary.label(word):  # a form of a word that the schema has and the lexicon lacks
                return [replace(token, text=word, tags=token.tags | tags)]
        if "-" in token.typed and not any(map(str.isdigit, token.typed)):
            pieces = regex.finditer("[^-]+", token.typed)
            parts = list(self.words([word_token(piece[0], token.start + piece.start()) for piece in pieces]))
            for at, part in enumerate(parts[:-1]):
                if "WORD" in part.tags and (analyses := self._morphology.modifier(spelling(part.typed))):
                    parts[at] = self._translated([part], analyses, first=True)
        else:
            *modifiers, head = self._morphology.parts(spelling(token.typed)) or [""]
            found = [*map(self._morphology.modifier, modifiers), self._morphology.analyses([head])]
            parts = [self._translated([token], each, first=True) for each in found if each]
        if all("WORD" in part.tags for part in parts):
            is_name = "CAPITAL" in token.tags and token.start > 0 and not self._capital_nouns
            cognate = None if is_name else self._vocabulary.cognate(token.text)
            return [replace(token, text=cognate or token.text)]
        return [
            *(replace(part, tags=part.tags - {"PLURAL"} | {"MODIFIER"}) for part in parts[:-1]),
            parts[-1],
        ]
