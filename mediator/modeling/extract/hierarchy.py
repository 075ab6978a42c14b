"""Broader terms, wholes and groups, from the terms' own words and from WordNet."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from mediator.modeling.corpus.phrases import key_of, noun_phrases
from mediator.modeling.extract.terms import is_name
from mediator.modeling.extract.vocabulary import BROADER, MEMBER_OF, PART_OF
from mediator.modeling.extract.wordnet import GROUPS, WHOLES, WordNet
from mediator.text.encoder import encode

_AFTER_THE_HEAD = re.compile(r" (?:of|for|in|on|with) .*")
_GENUS = re.compile(
    r"(?:\([^)]*\) )?(?:an?|the|any|that) (?:\w+ )?(?:branch|field|area|kind|type|form) of (.*)"
)
_DENIALS = {"non", "anti", "mis", "dis", "counter", "pseudo"}
_SHORTEST_BASE, _SHORTEST_PREFIX, _NEAR_BASE = 5, 3, 0.45
_NEAR_IN_WORDNET = 0.4
_MOST_SENSES, _USUAL_SENSES, _MOST_STEPS = 6, 2, 3
_LEAST_FIT, _AS_FIT = 0.3, 0.05  # cosines of a sense with the term's context, and their difference


class Link(NamedTuple):
    term: str
    relation: str
    other: str
    method: str


def hierarchy(
    terms: Mapping[str, str], new: Collection[str], context: Callable[[str], str], wordnet: WordNet | None
) -> list[Link]:
    """For each term and relation the surest link, where one end is new. `terms` has labels by key.

    `context` gives words among which a term is used, and so chooses its sense.
    """

    def is_new(link: Link) -> bool:
        return link.term in new or link.other in new

    links: list[Link] = []
    if wordnet:
        links += (link for term in terms for link in _by_wordnet(term, terms, context, wordnet, is_new))
    links += (link for term in terms for link in _by_head(term, terms))
    links += _near([link for term in terms for link in _by_ending(term, terms) if is_new(link)], _NEAR_BASE)
    surest = {link[:2]: link for link in reversed(links)}
    return sorted(filter(is_new, surest.values()))


def _by_head(term: str, terms: Mapping[str, str]) -> Iterator[Link]:
    """A "convolutional neural network" is a "neural network"."""
    words = key_of(_AFTER_THE_HEAD.sub("", terms[term])).split()
    for start in range(len(words)):
        if start and words[start - 1] in (*_DENIALS, "and", "or"):
            continue
        if (head := key_of(" ".join(words[start:]))) != term and head in terms and not is_name(terms[head]):
            yield Link(term, BROADER, head, "head word")


def _by_ending(term: str, terms: Mapping[str, str]) -> Iterator[Link]:
    """So "biochemistry" is "chemistry"."""
    head = term.rpartition(" ")[2]
    for start in range(_SHORTEST_PREFIX, len(head) - _SHORTEST_BASE + 1):
        if head[start:] in terms and head[:start] not in _DENIALS and terms[term][-1].islower():
            yield Link(term, BROADER, head[start:], "word ending")


def _near(links: list[Link], least: float) -> list[Link]:
    """Those whose ends are near in meaning, as "transport" and "sport" are not."""
    vectors = encode([link.term for link in links] + [link.other for link in links])
    cosines = (vectors[: len(links)] * vectors[len(links) :]).sum(axis=1)
    return [link for link, cosine in zip(links, cosines, strict=True) if cosine >= least]


def _by_wordnet(
    term: str,
    terms: Mapping[str, str],
    context: Callable[[str], str],
    wordnet: WordNet,
    is_new: Callable[[Link], bool],
) -> Iterator[Link]:
    senses = (wordnet.senses(terms[term]) or wordnet.senses(term))[:_MOST_SENSES]
    offers = [list(_of_sense(term, sense, terms, wordnet)) for sense in senses]
    near = (
        _near([link for links in offers for link in links], _NEAR_IN_WORDNET)
        if any(is_new(link) for links in offers for link in links)
        else []
    )
    if any(map(is_new, near)):
        around, *meanings = encode(
            [context(term), *(f"{term}: {wordnet.sense(each).gloss}" for each in senses)]
        )
        fits = [float(around @ meaning) for meaning in meanings]
        for fit, links in sorted(zip(fits, offers, strict=True), reverse=True):
            if fit >= max(_LEAST_FIT, max(fits) - _AS_FIT):
                yield from (link for link in links if link in near)


def _of_sense(term: str, sense: int, terms: Mapping[str, str], wordnet: WordNet) -> Iterator[Link]:
    def among_terms(relation: str, keys: Iterable[str]) -> Iterator[Link]:
        return (Link(term, relation, key, "WordNet") for key in keys if key in terms and key != term)

    def names(senses: Iterable[int]) -> Iterator[str]:
        """Only those of which this is a usual sense, as the term may be meant in another."""
        named = ((each, name) for each in senses for name in wordnet.sense(each).names)
        return (key_of(name) for each, name in named if each in wordnet.senses(name)[:_USUAL_SENSES])

    if genus := _GENUS.match(wordnet.sense(sense).gloss):  # "the branch of biology that ..."
        yield from among_terms(BROADER, [phrase.key for phrase in noun_phrases(genus[1])][:1])
    yield from among_terms(BROADER, names(wordnet.ancestors(sense, _MOST_STEPS)))
    yield from among_terms(PART_OF, names(wordnet.linked(sense, WHOLES)))
    yield from among_terms(MEMBER_OF, names(wordnet.linked(sense, GROUPS)))
