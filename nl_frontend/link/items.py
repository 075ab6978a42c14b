"""Links words to classes, attributes and relations by their labels."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from mediator.text.english import STOP_WORDS, stem
from mediator.text.lexicon import everyday
from nl_frontend.languages import Token
from nl_frontend.link.senses import SYNONYM, Sense, Stems, Stock, Word, paraphrases, stems_of
from nl_frontend.links import Link, Match
from nl_frontend.schema import Attribute, Item, Relation, Schema
from nl_frontend.words import words_of

_MOST_AT_A_WORD = 24
_MOST_SKIPPED = 2
"""Words such as `of the`, between two of a label's."""
_LONGEST_COMPOUND = 4
_GLOSSED = 0.8
_MOST_GLOSSED = 2
"""A gloss of more items than this, such as `entity`, tells none of them."""
_ABBREVIATED = 4.3
"""On Zipf's scale. A rarer word of a label, such as `exp`, may be the start of a longer one."""


class _Label(NamedTuple):
    item: Item
    words: tuple[str, ...]
    stems: frozenset[str]
    implied: frozenset[str]
    """Those that only repeat the class's name, as in a singer's `singer name`."""


class ItemMatcher:
    def __init__(
        self, schema: Schema, taught: Mapping[str, Sequence[str]], glosses: Mapping[str, Sequence[str]]
    ) -> None:
        self._by_gloss: dict[Stems, list[Item]] = defaultdict(list)
        self._by_stem: dict[str, list[_Label]] = defaultdict(list)
        self._by_compound: dict[str, list[_Label]] = defaultdict(list)
        self.labels = [text for item in schema.items for text in (*item.labels, *taught.get(item.iri, ()))]
        words = {word for text in self.labels for word in words_of(text)}
        self._stock = Stock(words, (word for word in words if everyday(word) < _ABBREVIATED))
        for item in schema.items:
            for gloss in glosses.get(item.iri, ()):
                if not words.issuperset(words_of(gloss)):
                    self._by_gloss[stems_of(words_of(gloss))].append(item)
            for text in (*item.labels, *taught.get(item.iri, ())):
                label = _label(item, words_of(text))
                self._by_compound[stem("".join(label.words))].append(label)
                for root in label.stems:
                    self._by_stem[root].append(label)

    def links(self, words: Sequence[Word], tokens: Sequence[Token]) -> list[Link]:
        senses = [self._stock.senses(word, tokens[word.token]) for word in words]
        found: dict[Item, list[Link]] = defaultdict(list)
        for start in range(len(words)):
            labels = dict.fromkeys(label for root in senses[start] for label in self._by_stem.get(root, ()))
            links = [x for label in labels if (x := _match(label, words, senses, start, tokens))]
            links += self._compounds(words, start)
            for link in sorted(links, key=lambda link: -link.score)[:_MOST_AT_A_WORD]:
                found[link.item].append(link)
        return sorted(
            (x for links in found.values() for x in _best(links)), key=lambda x: (x.start, -x.score)
        )

    def _compounds(self, words: Sequence[Word], start: int) -> Iterator[Link]:
        """Words that the label runs together, splits, abbreviates or says otherwise."""
        for end in range(start + 1, min(start + _LONGEST_COMPOUND, len(words)) + 1):
            span = words[start:end]
            if span[0].stop or span[-1].stop:
                continue
            glossed = self._by_gloss.get(tuple(word.stem for word in span), [])
            for item in glossed if len(glossed) <= _MOST_GLOSSED else ():
                yield Link(span[0].token, span[-1].token + 1, item, "stem", _GLOSSED)
            keys = {stem("".join(phrase)): SYNONYM for phrase in paraphrases(span)}
            if len(span) > 2:
                keys["".join(word.text[0] for word in span)] = Sense(0.6, "synonym")
            keys[stem("".join(word.text for word in span))] = Sense(0.9, "stem")
            for key, (score, match) in keys.items():
                for label in self._by_compound.get(key, ()):
                    yield Link(span[0].token, span[-1].token + 1, label.item, match, score)


def _label(item: Item, words: tuple[str, ...]) -> _Label:
    stems = frozenset(stems_of([word for word in words if word not in STOP_WORDS] or words))
    owner = (
        item.owner if isinstance(item, Attribute) else item.subject if isinstance(item, Relation) else None
    )
    implied = stems.intersection(stems_of(words_of(owner.labels[0])) if owner else ())
    return _Label(item, words, stems, implied if implied != stems else frozenset())


def _match(
    label: _Label,
    words: Sequence[Word],
    senses: Sequence[Mapping[str, Sense]],
    start: int,
    tokens: Sequence[Token],
) -> Link | None:
    """The longest run from `start` of the label's words, in any order."""
    matched: dict[str, Sense] = {}
    last = start
    for place in range(start, len(words)):
        options = [
            (senses[place][root], root) for root in label.stems - matched.keys() if root in senses[place]
        ]
        if options:
            sense, root = max(options)
            matched[root], last = sense, place
        elif not words[place].stop or words[place].text in ("and", "or") or place - last > _MOST_SKIPPED:
            break
    span = words[start : last + 1]
    weakest = min(matched.values())
    match: Match = weakest.match
    if len(matched) == len(label.stems):
        exact = weakest.score == 1 and tuple(word.text for word in span) == label.words
        match, score = ("exact", 1.0) if exact else (match, 0.95 * weakest.score)
        if all(word.stop for word in span):
            score /= 2
    elif all(tokens[word.token].kind != "word" for word in span):
        return None
    elif matched.keys() >= label.stems - label.implied:
        score = 0.85 * weakest.score
    else:
        named = len(matched.keys() - label.implied) / len(label.stems - label.implied)
        match, score = "part", (0.2 + 0.6 * named) * weakest.score
    return Link(span[0].token, span[-1].token + 1, label.item, match, round(score, 3))


def _best(links: list[Link]) -> list[Link]:
    """Of one item's links, the best at each place."""
    kept: list[Link] = []
    for link in sorted(links, key=lambda link: (-link.score, link.start - link.end)):
        if all(link.end <= other.start or other.end <= link.start for other in kept):
            kept.append(link)
    return kept
