"""One language, as its folder describes it."""

import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import cache, cached_property
from itertools import chain, islice, product
from pathlib import Path
from typing import Any

import regex

from mediator.text.english import STOP_WORDS, singular
from nl_frontend.languages.concepts import with_concepts
from nl_frontend.languages.english import English
from nl_frontend.languages.lexicon import Entry, read_dictionary
from nl_frontend.languages.lookup import Lookup
from nl_frontend.languages.morphology import Compounds, Form, Morphology
from nl_frontend.languages.numerals import Numerals
from nl_frontend.languages.patterns import Rule, rewrite
from nl_frontend.languages.scan import Script, spelling
from nl_frontend.languages.tokens import Plain, Token, sentence
from nl_frontend.languages.vocabulary import Vocabulary

FOLDER = Path(__file__).parent
ENGLISH = "en"

_MOST_RENDERINGS = 12
_NOUNS = ("NOUN", "MEASURE", "ANY")
_NO_VOCABULARY = Vocabulary()


@cache
def _table(code: str, name: str) -> dict[str, Any]:
    return tomllib.loads((FOLDER / code / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def english() -> English:
    return English(_table(ENGLISH, "grammar"))


def _key(words: str) -> frozenset[str]:
    """Stems would not do: a booking is no book."""
    return frozenset(singular(word) for word in words.lower().split() if word not in STOP_WORDS)


class Language:
    def __init__(self, code: str, dictionaries: Sequence[Path] = ()) -> None:
        self.code = code
        self._grammar = _table(code, "grammar")
        self._added = [entry for path in dictionaries for entry in read_dictionary(path, code)]
        self.script = Script(**self._grammar["script"])
        self._numerals = Numerals(**self._grammar["numerals"])
        patterns = self._grammar["patterns"]
        self._rules = {
            use: [Rule(rule, patterns.get("shorthands", {})) for rule in patterns.get(use, ())]
            for use in ("labels", "questions")
        }

    def read(self, question: str, vocabulary: Vocabulary | None = None, today: date | None = None) -> Plain:
        vocabulary = vocabulary or _NO_VOCABULARY
        tokens = self._tokens(question, vocabulary, "questions")
        return Plain(question, self.code, english().finish(tokens, today or date.today(), vocabulary))

    def renderings(self, text: str) -> tuple[str, ...]:
        """The English for a label or a stored value, likeliest first."""
        tokens = self._tokens(text, _NO_VOCABULARY, "labels")
        choices = [list(enumerate((token.text, *token.senses))) for token in tokens]
        combinations = sorted(islice(product(*choices), 2000), key=lambda each: sum(rank for rank, _ in each))
        rendered = (
            sentence(
                word
                for token, (_, sense) in zip(tokens, combination, strict=True)
                for word in english().words(replace(token, text=sense))
            )
            for combination in combinations[:_MOST_RENDERINGS]
        )
        return tuple(dict.fromkeys(rendered))

    def knows(self, word: str) -> bool:
        word = spelling(word)
        return word in self._numerals or bool(self.morphology.analyses([word]) or self.morphology.parts(word))

    def say(self, key: str, **parts: object) -> str:
        """A phrase of a reading or of a reason."""
        phrase: str = _table(self.code, "reading").get(key) or _table(ENGLISH, "reading")[key]
        return phrase.format(**parts)

    def name(self, label: str, original: str = "") -> str:
        """An English label in this language. `original` is the schema's own wording, if that is another."""
        if self.code == ENGLISH:
            return label
        if original and original != label and any(x.startswith(label) for x in self.renderings(original)):
            return original
        if whole := self._from_english.get(_key(label)):
            return self._written(whole)
        modifier, _, last = label.rpartition(" ")
        head = self._from_english.get(_key(last))
        if not modifier or not head or head.tag not in _NOUNS or modifier.split()[-1] in STOP_WORDS:
            return label
        phrase: str = next(text for nouns, text in self._grammar["modified"] if regex.match(nouns, head.word))
        return phrase.format(head=self._written(head), modifier=self.name(modifier))

    def _written(self, entry: Entry) -> str:
        return entry.word.title() if self.script.capital_nouns and entry.tag in _NOUNS else entry.word

    @cached_property
    def morphology(self) -> Morphology:
        grammar, lexicon = self._grammar, FOLDER / self.code / "lexicon.tsv"
        shipped = read_dictionary(lexicon, self.code) if lexicon.exists() else ()
        forms = [Form(**form) for form in grammar.get("forms", ())]
        compounds = Compounds(**grammar["compounds"]) if "compounds" in grammar else None
        entries = chain(self._function_words(), shipped, self._added)
        return Morphology(entries, grammar.get("affixes", {}), forms, compounds)

    @cached_property
    def _from_english(self) -> dict[frozenset[str], Entry]:
        """Nouns before other words, first senses before later ones, and then in the lexicon's order."""
        senses = [
            (entry.tag not in _NOUNS, rank, _key(sense), entry)
            for entry in self.morphology.entries
            for rank, sense in enumerate(entry.senses)
            if "FUNCTION" not in entry.tag
        ]
        senses.sort(key=lambda sense: sense[:2])
        return {key: entry for _, _, key, entry in reversed(senses) if key}

    def _function_words(self) -> Iterator[Entry]:
        for tags, table in self._grammar.get("words", {}).items():
            tag = tags if tags == "MEASURE" else f"{tags} FUNCTION"
            for senses, words in table.items():
                for word in words.split(", "):
                    listed, *spellings = word.split("/")
                    yield Entry(listed, tag, tuple(senses.split(", ")), spellings=tuple(spellings))

    def _tokens(self, text: str, vocabulary: Vocabulary, use: str) -> Sequence[Token]:
        tokens: Sequence[Token] = list(self.script.scan(text))
        if self.code == ENGLISH:
            return rewrite(self._numerals.read(tokens), self._rules[use])
        lookup = Lookup(self.morphology, english(), vocabulary, capital_nouns=self.script.capital_nouns)
        tokens = list(lookup.words(self._numerals.read(lookup.names(tokens))))
        return rewrite(with_concepts(tokens, vocabulary), self._rules[use])
