"""Answers a question from the owner's examples, if they account for all that it says and for no more."""

from collections import Counter
from collections.abc import Sequence
from math import exp
from typing import NamedTuple

from mediator.sparql.algebra import Query
from mediator.terms.term import Term
from mediator.terms.vocabulary import INTEGER
from mediator.text.english import stem
from nl_frontend.index import Index
from nl_frontend.languages import Plain, Token
from nl_frontend.link import Linker, senses
from nl_frontend.links import Linked
from nl_frontend.teaching.algebra import predicates
from nl_frontend.teaching.assembly import assembled
from nl_frontend.teaching.evidence import Claims, Predictor, Vector
from nl_frontend.teaching.features import is_plain
from nl_frontend.teaching.mentions import Mentions, constants
from nl_frontend.teaching.pieces import Cutter, Piece, Use
from nl_frontend.teaching.search import Found, Search
from nl_frontend.teaching.sorts import Sorts
from nl_frontend.teaching.stock import CONDITION, Known, Place, Stock, Tree, shape
from nl_frontend.teaching.wording import DAY, NUMBER, Mention, Word, Wording, word_of
from nl_frontend.words import folded

_RIVAL = 1.0
"""A combination that costs this much more than the best is not answered in its place."""


class Match(NamedTuple):
    query: Query
    examples: tuple[int, ...]
    """The nearest that teach its parts."""
    values: tuple[str, ...]
    confidence: float


class Examples:
    def __init__(self, examples: Sequence[tuple[Plain, Query]], index: Index, linker: Linker) -> None:
        attributes = index.schema.attributes
        classes = Counter(attribute.iri for attribute in attributes)
        owners = {x.iri: x.owner.iri for x in attributes if classes[x.iri] == 1}
        compared = [x for _, query in examples for x in (constants(query) | predicates(query)).values()]
        sorts = Sorts(index, filter(None, compared))
        self._stored = {attribute.iri: values for attribute, values in index.stored.items()}
        self._mentions = Mentions(sorts, linker)
        self._stock = Stock(sorts)
        self._wordings: list[Wording] = []
        self._verbatim: dict[tuple[Word, ...], tuple[Tree, dict[Place, int]]] = {}
        """Each wording's pieces, and where among its words the value for each hole stands."""
        features = []
        for number, (plain, query) in enumerate(examples):
            mentioned = self._mentions.in_example(plain, query)
            wording = Wording.of(list(map(word_of, plain.tokens)), list(mentioned.values()))
            use = Cutter({term: at for at, term in enumerate(mentioned)}, owners).cut(query)
            tree, values = self._stock.add(number, use, wording, list(mentioned))
            features.append(self._stock.features(tree))
            self._verbatim.setdefault(
                wording.words, (tree, {x: wording.places[at] for x, at in values.items()})
            )
            self._wordings.append(wording)
        self._predictor = Predictor(self._wordings, features)
        self._claims = Claims(self._wordings, features)
        self._search = Search(self._stock, self._predictor)

    def match(self, linked: Linked) -> Match | None:
        words = [self._familiar(token) for token in linked.tokens]
        known = [not (word and word.telling) or word.key in self._claims for word in words]
        options: list[tuple[float, Found, Wording, Vector]] = []
        for cost, mentions in self._mentions.readings(linked, known):
            wording = Wording.of(words, mentions)
            if not options and wording.words in self._verbatim:
                tree, places = self._verbatim[wording.words]
                values = {hole: wording.places.index(place) for hole, place in places.items()}
                return self._match(Found(0, 0, tree, values), wording, linked)
            predicted = self._predictor.predict(wording)
            options += [(cost + x.cost, x, wording, predicted) for x in self._search(wording, predicted)]
        options.sort(key=lambda option: option[0])
        for cost, found, wording, predicted in options:
            if cost < options[0][0] + _RIVAL and self._is_meant(found, wording, predicted):
                return self._match(found, wording, linked)
        return None

    def _match(self, found: Found, wording: Wording, linked: Linked) -> Match:
        values = tuple(_shown(mention, linked) for mention in wording.mentions)
        nearest = tuple(dict.fromkeys(self._nearest(x, wording) for x in self._parts(found)))
        return Match(self._query(found, wording), nearest, values, exp(-found.error / 10))

    def _familiar(self, token: Token) -> Word | None:
        """A word that no example has may be a synonym of one that some have."""
        word = word_of(token)
        if not word or not word.telling or word.key in self._claims:
            return word
        synonyms = senses.paraphrases(senses.split([token]))
        others = [*map(stem, token.senses), *(other[0] for other in synonyms if len(other) == 1)]
        return next((word._replace(key=key) for key in others if key in self._claims), word)

    def _is_meant(self, found: Found, wording: Wording, predicted: Vector) -> bool:
        features = frozenset(filter(is_plain, self._stock.features(found.tree)))
        return (
            self._claims.uses_all(wording, features)
            and self._claims.asks_for(wording, features, self._predictor.expected(predicted))
            and self._claims.keeps_logic(wording, features, self._stock.trees.get(shape(found.tree), ()))
            and self._claims.is_arranged_as(wording, self._parts(found))
        )

    def _parts(self, found: Found) -> list[list[int]]:
        """The examples of the whole combination, or else those of each piece."""
        whole = self._stock.trees.get(shape(found.tree))
        return [whole] if whole else [self._stock.pieces[step.piece].examples for step in found.tree]

    def _nearest(self, examples: Sequence[int], wording: Wording) -> int:
        return min(examples, key=lambda at: len(set(self._wordings[at].telling) ^ set(wording.telling)))

    def _query(self, found: Found, wording: Wording) -> Query:
        def use(at: int) -> Use:
            known = self._stock.pieces[found.tree[at].piece]
            below = [(step.hole, use(child)) for child, step in enumerate(found.tree) if step.parent == at]
            fillers = tuple(dict(below).get(x) or found.values[at, x] for x in range(len(known.holes)))
            return Use(known.piece, fillers, tuple(each for hole, each in below if hole == CONDITION))

        def spellings(piece: Piece, hole: int, mention: int) -> Sequence[Term]:
            return self._spellings(self._stock.known(piece), hole, wording.mentions[mention])

        return assembled(use(0), spellings, set(), taught=shape(found.tree) in self._stock.trees)

    def _spellings(self, known: Known, place: int, mention: Mention) -> Sequence[Term]:
        """As the hole's property stores the value, or as the example wrote its own."""
        term, hole = mention.terms[0], known.holes[place]
        if mention.sort in (NUMBER, DAY):
            return [
                Term(hole.sample.kind, term.text) if hole.sample and hole.sample.kind != INTEGER else term
            ]
        for function, in_case in (("LCASE", str.lower), ("UCASE", str.upper)):
            if (function, hole.property) in known.features:
                return [term._replace(text=in_case(term.text))]
        stored = self._stored.get(hole.property, {}).get(folded(term.text), ())
        return [x for x in mention.terms if x in stored] or stored or mention.terms


def _shown(mention: Mention, linked: Linked) -> str:
    term = mention.terms[0]
    if mention.sort in (NUMBER, DAY):
        return term.text
    typed = linked.plain.typed(linked.tokens[mention.start : mention.end])
    return f'"{term.text if term.is_literal else typed[0]}"'
