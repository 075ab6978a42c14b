"""Finds what a question's words may stand for, in one index."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from mediator.terms.vocabulary import RDF_TYPE
from nl_frontend.index import Index
from nl_frontend.languages import Languages, Plain, Token, Vocabulary
from nl_frontend.link import typed
from nl_frontend.link.items import ItemMatcher
from nl_frontend.link.senses import split
from nl_frontend.link.stored import ValueMatcher
from nl_frontend.links import Link, Linked, Value
from nl_frontend.schema import Attribute, Item
from nl_frontend.words import folded, word_lists

SURE = 0.8
"""The score from which a link or a value accounts for its words."""
_LIKELY = 0.6


class Linker:
    def __init__(
        self,
        index: Index,
        synonyms: Mapping[str, Sequence[str]] | None = None,
        codes: Mapping[str, Mapping[str, Sequence[str]]] | None = None,
    ) -> None:
        """`synonyms` are further labels by IRI, and `codes` labels for the stored values of properties."""
        self._items = ItemMatcher(index.schema, synonyms or {}, index.glosses)
        self._values = ValueMatcher(index, codes or {})
        self._affirmative = dict(_flags(index))
        endings = word_lists()["identifier"]
        keys = [x for x in index.schema.attributes if x.unique and x.kind == "number"]
        self._keys: dict[Item, Attribute] = {
            x.owner: x for x in keys[::-1] if x.labels[0].rpartition(" ")[2] in endings
        }
        self.vocabulary = Vocabulary(self._items.labels, self._values)

    def link(self, question: str | Plain) -> Linked:
        """A text is taken to be English."""
        plain = Languages()["en"].read(question, self.vocabulary) if isinstance(question, str) else question
        tokens, words = plain.tokens, split(plain.tokens)
        links = self._items.links(words, tokens)
        values = [*typed.literals(tokens, plain.question), *self._values.whole(words, tokens, plain.question)]
        stored = covered([value for value in values if value.attribute])
        named = covered(links)
        for start, word in enumerate(words):
            token = tokens[word.token]
            emphasised = token.kind == "quoted" or (word.token > 0 and not token.typed.islower())
            if (
                token.kind in ("word", "quoted")
                and (start == 0 or words[start - 1].token != word.token)
                and word.token not in stored
                and (emphasised or word.token not in named)
            ):
                values += self._values.parts(words, tokens, start)
        values += typed.names(tokens, covered([*links, *values], _LIKELY))
        values += self._implied(links)
        for key, value in list(self._keyed(links, values, tokens)):
            links.append(Link(value.start, value.end, key, "synonym", _LIKELY))
            values.append(replace(value, attribute=key))
        links += _wholes(values)
        values.sort(key=lambda value: (value.start, -value.end, -value.score))
        plain = _with_rates(plain, stored - named)
        return Linked(plain, tuple(links), tuple(x for x in values if not _is_within(x, values)))

    def _keyed(
        self, links: Sequence[Link], values: Sequence[Value], tokens: Sequence[Token]
    ) -> Iterator[tuple[Attribute, Value]]:
        """`Patient 17` is the one with that key, unless the number counts or measures something."""
        for link in links:
            key = self._keys.get(link.item) if link.match == "exact" and link.end < len(tokens) else None
            following = tokens[link.end + 1 : link.end + 2]
            if key and not any(token.kind == "word" and token.text.endswith("s") for token in following):
                numbers = (x for x in values if (x.start, x.kind, x.attribute) == (link.end, "number", None))
                yield from ((key, x) for x in numbers if tokens[x.start].typed.isdecimal())

    def _implied(self, links: Sequence[Link]) -> Iterator[Value]:
        """To name a flag is to say that it is set: `patients with angina`."""
        for link in links:
            if isinstance(link.item, Attribute) and link.score > 0.4 and link.item in self._affirmative:
                yield replace(self._affirmative[link.item], start=link.start, end=link.end, score=link.score)


def _with_rates(plain: Plain, stored: Collection[int]) -> Plain:
    """`Over 900 per month` is `900 a month`, and no grouping, where a column stores `month` as a value."""
    tokens = list(plain.tokens)
    for place, token in enumerate(tokens):
        is_amount = any(each.kind == "number" for each in tokens[max(place - 2, 0) : place])
        if token.text.lower() == "per" and is_amount and place + 1 in stored:
            tokens[place] = replace(token, text="a", role="", tags=frozenset())
    return replace(plain, tokens=tuple(tokens))


def _wholes(values: Sequence[Value]) -> Iterator[Link]:
    """To name a subclass is to name its class too: cardiologists are doctors."""
    for value in values:
        if value.attribute and value.attribute.iri == RDF_TYPE and value.score >= SURE:
            yield Link(value.start, value.end, value.attribute.owner, "stem", SURE)


def _flags(index: Index) -> Iterator[tuple[Attribute, Value]]:
    yes, no = (set(word_lists()[answer]) for answer in ("yes", "no"))
    for attribute in index.schema.attributes:
        choices = {folded(value.text): value for value in index.schema.choices.get(attribute, ())}
        if attribute.kind == "boolean":
            yield attribute, Value(0, 0, "boolean", "true", attribute, match="synonym")
        elif len(choices.keys() & yes) == 1 and choices.keys() & no and choices.keys() <= yes | no:
            yield attribute, replace(choices[(choices.keys() & yes).pop()], match="synonym")


def covered(found: Sequence[Link | Value], least: float = SURE) -> set[int]:
    return {place for each in found if each.score >= least for place in range(each.start, each.end)}


def _is_within(value: Value, values: Sequence[Value]) -> bool:
    """Whether a longer, and no worse, value of the same attribute takes in its words."""
    return value.attribute is not None and any(
        other.attribute == value.attribute
        and other.start <= value.start
        and value.end <= other.end
        and other.end - other.start > value.end - value.start
        and other.score >= min(value.score, SURE)
        for other in values
    )
