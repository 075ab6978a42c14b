"""The words for each class and property: the ontology's, or else those of its IRI, put into English."""

import re
from collections import defaultdict
from collections.abc import Iterable
from urllib.parse import unquote

from mediator.execute.outline import Outline, Wording
from mediator.terms.term import Term
from mediator.terms.vocabulary import RDFS
from mediator.text import names
from mediator.text.english import STOP_WORDS
from nl_frontend.languages import Languages
from nl_frontend.words import word_lists

_IDENTIFIER = re.compile(r"\S*(_|[a-z][A-Z])\S*")
_HEAD = re.compile(
    r"(?:[\w ]{,40}? (?:is|are|means) )?(?:an? |the |any )?([a-z, -]+?)"
    r"(?= (?:of|in|on|for|to|by|at|with|that|which|who|whose|where|when|\w{3,}ed)\b| ?[.:;(]|$)"
)


def local_name(iri: str) -> str:
    return unquote(re.split(r"[#/:]", iri.rstrip("#/"))[-1])


def _plain(text: str) -> str:
    """A label may be only the name again."""
    return names.label(text) if _IDENTIFIER.fullmatch(text) else " ".join(text.lower().split())


def _language(label: Term) -> str:
    return (label.language or "").partition("-")[0]


class Labels:
    def __init__(self, outline: Outline, languages: Languages) -> None:
        self._wording = outline.wording
        self._split = self._split_names(outline)
        everything = {text for iri in self._split for text in self._written(iri)}
        self._english = languages.in_english(sorted(everything))

    def of(self, iri: str, others: Iterable[str] = ()) -> tuple[str, ...]:
        """In English and best first, with those of the `others` as synonyms."""
        if iri == RDFS + "label":
            return tuple(word_lists()["label"])
        written = [text for name in (iri, *others) for text in self._written(name)]
        english = [self._english.get(text, (text,)) for text in written]
        return tuple(dict.fromkeys([*(x.lower() for texts in english for x in texts), *written]))

    def by_language(self, iri: str) -> dict[str, str]:
        """The owner's own words. The key is empty for those in an unstated language."""
        labels = self._wording.get(iri, Wording()).labels
        return {"": self._written(iri)[0]} | {_language(x): _plain(x.text) for x in reversed(labels)}

    def glosses(self, iri: str) -> tuple[str, ...]:
        """What its comments say that it is: `A renter or occupant who ...` gives two."""
        comments = (x.text for x in self._wording.get(iri, Wording()).comments if _language(x) in ("", "en"))
        heads = (match[1] for text in comments if (match := _HEAD.match(text.strip().lower())))
        phrases = (x for head in heads for x in re.split(r",? or (?:an? )?|, (?:an? )?", head))
        return tuple(x for x in phrases if 0 < len(x.split()) < 4 and STOP_WORDS.isdisjoint(x.split()))

    def _written(self, iri: str) -> list[str]:
        labels, synonyms, _ = self._wording.get(iri, Wording())
        ranked = sorted(labels, key=lambda label: (_language(label) != "en", _language(label) != ""))
        texts = [_plain(label.text) for label in ranked if label.text.strip()]
        texts.append(self._split.get(iri) or names.label(local_name(iri)))
        return [*texts, *(_plain(synonym.text) for synonym in synonyms)]

    @staticmethod
    def _split_names(outline: Outline) -> dict[str, str]:
        classes = [local_name(iri) for iri in outline.classes]
        split = dict(zip(outline.classes, names.labels(classes), strict=True))
        siblings: dict[str, list[str]] = defaultdict(list)
        for each in outline.properties:
            siblings[each.subject].append(each.iri)
        for owner, iris in siblings.items():
            labels = names.labels([local_name(iri) for iri in iris], [local_name(owner), *classes])
            split = dict(zip(iris, labels, strict=True)) | split
        return split
