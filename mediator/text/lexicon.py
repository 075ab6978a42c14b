"""How common a word is, from the word lists of `wordfreq`. Each list is read when first needed."""

import functools

# Languages whose words could pass for English ones run together
_OTHER_LANGUAGES = ("de", "es", "fr", "it", "nl", "pt")


def commonness(word: str) -> float:
    """The Zipf value in English: 6 for "time", 4 for "invoice", 2.5 for "creatinine", 0 for no word."""
    return _zipf("en", "small").get(word) or _zipf("en", "large").get(word, 0.0)


def everyday(word: str) -> float:
    """As `commonness`, but 0 below 3, which spares reading the long list."""
    return _zipf("en", "small").get(word, 0.0)


def is_foreign(word: str) -> bool:
    """Whether it is clearly more at home in another European language."""
    return any(
        _zipf(language, "small").get(word, 0.0) > commonness(word) + 1 for language in _OTHER_LANGUAGES
    )


@functools.cache
def _zipf(language: str, size: str) -> dict[str, float]:
    import wordfreq

    found: dict[str, float] = {}
    for centibels, words in enumerate(wordfreq.get_frequency_list(language, size)):
        found.update(dict.fromkeys(words, 9 - centibels / 100))
    return found
