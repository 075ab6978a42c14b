"""Relations that a text states, as in "drugs such as aspirin and heparin"."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from mediator.modeling.corpus.phrases import Phrase
from mediator.modeling.extract.vocabulary import BROADER, MEMBER_OF, PART_OF

_ARTICLE = r"(?:(?:an?|the|two|three|four|five|several|many|some) )?"
_WHICH = r"(?:,? (?:which|that))?"
_BE = rf"{_WHICH} (?:is|are|was|were)"


def _between(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{words}) {_ARTICLE}")


# The words between two phrases, their relation, and what the first phrase has to be. After a plural, a kind
# or a whole come its examples or parts. After a list, a subject or a name comes what it is, or belongs to.
_PATTERNS = [
    (_between(words), relation, first)
    for words, relation, first in (
        (r"(?:,| \()? ?(?:such as|including|like|e\.g\. ?,?)|, (?:especially|namely)", BROADER, "plural"),
        (r",? (?:called|named)", BROADER, "kind"),
        (r",? (?:and|or) other", BROADER, "list"),
        (rf"{_BE} an?(?: (?:kind|type|form) of)?", BROADER, "subject"),
        (r", an?", BROADER, "name"),
        (rf"{_BE} (?:an? )?(?:part|component)s? of", PART_OF, "subject"),
        (rf"{_WHICH} (?:consist(?:s|ing)? of|compris(?:es|ing)|contains)", PART_OF, "whole"),
        (rf"(?:{_BE})? (?:composed|made up) of", PART_OF, "whole"),
        (rf"(?:{_BE}|,) (?:a member|members) of|{_WHICH} belongs? to", MEMBER_OF, "subject"),
    )
]
_LISTING = _between(r",|,? (?:and|or)")
_LIST_END = re.compile(r"\b(?:and|or)\b")
_OPENS_CLAUSE = re.compile(r"(?:^|[\n.!?:;,]|\bthat|\band) *(?:(?:an?|the) )?$", re.IGNORECASE)
_PREPOSITION = re.compile(r"\b(?:in|on|at|of|to|for|from|with|by|and|using) (?:the )?$|, $", re.IGNORECASE)
_ASIDE = re.compile(r"^ ?\([^()]*\)")
_LINKING_NOUNS = {"component", "member", "form"}
_LONGEST_GAP, _LONGEST_LIST = 80, 12


class Stated(NamedTuple):
    term: Phrase
    relation: str
    other: Phrase

    def quote(self, text: str) -> str:
        return " ".join(
            text[min(self.term.start, self.other.start) : max(self.term.end, self.other.end)].split()
        )


def _is_aside(text: str, phrase: Phrase) -> bool:
    """As the short form in "support vector machine (SVM)"."""
    return text.endswith("(", 0, phrase.start) and text.startswith(")", phrase.end)


def stated_relations(text: str, phrases: Sequence[Phrase]) -> Iterator[Stated]:
    phrases = [each for each in phrases if each.key not in _LINKING_NOUNS and not _is_aside(text, each)]

    def gap(place: int) -> str:
        """The words between a phrase and the next, less a remark in brackets."""
        if not 0 <= place < len(phrases) - 1 or phrases[place + 1].start - phrases[place].end > _LONGEST_GAP:
            return ""
        between = _ASIDE.sub("", text[phrases[place].end : phrases[place + 1].start])
        return re.sub(r"\s+", " ", between).replace(" ,", ",").replace("( ", "(")

    def listed(place: int, step: int) -> list[Phrase]:
        items = [phrases[place]]
        while len(items) < _LONGEST_LIST and _LISTING.fullmatch(joint := gap(place - (step < 0))):
            items.append(phrases[place := place + step])
            if _LIST_END.search(joint):
                return items
        return items[:1] if step > 0 else items  # without "and", what follows a comma may be a new clause

    def is_cut_short(phrase: Phrase) -> bool:
        return text.startswith(" of ", phrase.end)  # "a mix of" and "denial of service" name other things

    def fits(phrase: Phrase, first: str) -> bool:
        before = text[max(phrase.start - 20, 0) : phrase.start]
        match first:
            case "plural":  # in "kinds of X such as", the examples are not of X
                return phrase.words[-1].endswith("s")
            case "subject":  # not "the use of X is"
                return bool(_OPENS_CLAUSE.search(before))
            case "name":  # not "In Paris, a man"
                return not (
                    phrase.words[-1].islower() or phrase.opens_sentence or _PREPOSITION.search(before)
                )
        return True

    for place, (phrase, following) in enumerate(pairwise(phrases)):
        between = gap(place)
        for pattern, relation, first in _PATTERNS:
            if not (pattern.fullmatch(between) and fits(phrase, first)):
                continue
            if first in ("plural", "kind", "whole"):
                items = [item for item in listed(place + 1, 1) if not is_cut_short(item)]
                yield from (Stated(item, relation, phrase) for item in items)
            elif not is_cut_short(following):
                items = listed(place, -1) if first == "list" else [phrase]
                yield from (Stated(item, relation, following) for item in items)
