"""The languages that have a folder, and which of them a text is in."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from mediator.errors import ConfigError, QueryError
from mediator.text.english import stem
from mediator.text.names import pieces
from nl_frontend.languages.language import ENGLISH, FOLDER, Language, english
from nl_frontend.languages.vocabulary import Vocabulary

_SAMPLE = 300
_LONGEST_TRANSLATED = 6
"""A stored value of more words is prose, which nobody asks for by its translation."""


class Languages:
    def __init__(self, dictionaries: Mapping[str, Sequence[Path]] | None = None) -> None:
        dictionaries = dictionaries or {}
        self.codes = sorted(path.parent.name for path in FOLDER.glob("*/grammar.toml"))
        foreign = [code for code in self.codes if code != ENGLISH]
        for code in dictionaries:
            if code not in foreign:
                raise ConfigError(f"a dictionary is for '{code}'; expected one of {', '.join(foreign)}")
        self._languages = {code: Language(code, dictionaries.get(code, ())) for code in self.codes}
        self._foreign = [self._languages[code] for code in foreign]

    def __getitem__(self, code: str) -> Language:
        """A region, as in `sw-KE`, is ignored."""
        if language := self._languages.get(code.lower().replace("_", "-").partition("-")[0]):
            return language
        raise QueryError(f"the language '{code}' is not one of {', '.join(self.codes)}")

    def detect(self, question: str, vocabulary: Vocabulary | None = None) -> Language:
        """The language that knows most of the words. Names say nothing, and English wins a tie."""
        tokens = [token for token in self[ENGLISH].script.scan(question) if token.kind == "word"]
        vocabulary = vocabulary or Vocabulary()
        grammar = english().function_words
        words = [token.text.lower() for token in tokens]
        words = [word for word in words if word in grammar or not vocabulary.stores(word)]
        # A schema's words turn up in questions of any language, so English grammar counts for more.
        score = sum(1 if word in grammar else 0.75 * self._is_english(word) for word in words)
        scores = {self[ENGLISH]: score} | {each: 0.75 * sum(map(each.knows, words)) for each in self._foreign}
        return max(scores, key=scores.__getitem__)

    def in_english(self, texts: Iterable[str]) -> dict[str, tuple[str, ...]]:
        """The English for a schema's labels or a column's values, likeliest first, if they need any."""
        worded = {text: words for text in texts if 0 < len(words := pieces(text)) <= _LONGEST_TRANSLATED}
        sample = [word for words in list(worded.values())[:_SAMPLE] for word in words if word.isalpha()]
        unknown = [word for word in sample if len(word) > 2 and not self._is_english(word)]
        counts = {language: sum(map(language.knows, unknown)) for language in self._foreign}
        language = max(counts, key=counts.__getitem__, default=None)
        if not language or 4 * counts[language] < max(len(sample), 1):
            return {}
        found = {}
        for text, words in worded.items():
            if any(map(language.knows, words)):
                own = (text,) if all(map(self._is_english, words)) else ()
                found[text] = tuple(dict.fromkeys((*own, *language.renderings(text.replace("_", " ")))))
        return {text: renderings for text, renderings in found.items() if renderings != (text,)}

    def _is_english(self, word: str) -> bool:
        return word in english().function_words or stem(word) in self._english_stems

    @cached_property
    def _english_stems(self) -> frozenset[str]:
        """The lexicons' other side serves as the list of English words."""
        senses = (
            sense for each in self._foreign for entry in each.morphology.entries for sense in entry.senses
        )
        return frozenset(map(stem, {word for sense in senses for word in sense.split() if word.islower()}))
