"""The languages that have a folder, and which of them a text is in."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from mediator.errors import ConfigError, QueryError
from mediator.text.lexicon import everyday
from mediator.text.names import pieces
from nl_frontend.languages.language import ENGLISH, FOLDER, Language, english
from nl_frontend.languages.vocabulary import Vocabulary

_FAMILIAR = 3.8
"""On Zipf's scale. English text has many short foreign words a little less often than this."""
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
        vocabulary, grammar = vocabulary or Vocabulary(), english().function_words
        scores = dict.fromkeys((self[ENGLISH], *self._foreign), 0.0)
        for token in self[ENGLISH].script.scan(question):
            word = token.text.lower()
            if token.kind != "word" or (word not in grammar and vocabulary.stores(word)):
                continue
            may_be_name = token.start > 0 and "CAPITAL" in token.tags
            # English words turn up in questions of any language, so only its grammar counts in full.
            as_english = 1.0 if word in grammar else 0.5 * bool(everyday(word))
            scores[self[ENGLISH]] += 0 if may_be_name else as_english
            for language in self._foreign:
                if language.knows(word) and not (may_be_name and as_english):
                    scores[language] += as_english if _is_english(word) else 1
        return max(scores, key=scores.__getitem__)

    def in_english(self, texts: Iterable[str]) -> dict[str, tuple[str, ...]]:
        """The English for a schema's labels or a column's values, likeliest first, if they need any."""
        worded = {text: words for text in texts if 0 < len(words := pieces(text)) <= _LONGEST_TRANSLATED}
        sample = [word for words in list(worded.values())[:_SAMPLE] for word in words if word.isalpha()]
        unknown = [word for word in sample if len(word) > 2 and not _is_english(word)]
        counts = {language: sum(map(language.knows, unknown)) for language in self._foreign}
        language = max(counts, key=counts.__getitem__, default=None)
        if not language or 4 * counts[language] < max(len(sample), 1):
            return {}
        found = {}
        for text, words in worded.items():
            if any(map(language.knows, words)):
                own = (text,) if all(map(_is_english, words)) else ()
                found[text] = tuple(dict.fromkeys((*own, *language.renderings(text.replace("_", " ")))))
        return {text: renderings for text, renderings in found.items() if renderings != (text,)}


def _is_english(word: str) -> bool:
    return everyday(word) >= _FAMILIAR
