"""The words of a question that a query graph does not account for."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise

from mediator.terms.vocabulary import RDF_TYPE
from mediator.text.english import singular, stem
from nl_frontend.decline.operations import operations
from nl_frontend.form import (
    Among,
    Between,
    Combination,
    Comparison,
    Edge,
    Exists,
    Form,
    Missing,
    Select,
    parts,
)
from nl_frontend.index import Index
from nl_frontend.link import SURE, covered
from nl_frontend.links import Link, Linked, Value
from nl_frontend.schema import Attribute, Class, Item, Relation
from nl_frontend.words import folded, unit_of, word_lists

_WEAK = 0.3
_GRADING = ("more", "less", "most", "least")
_COUNTED = {"0", "1"}
"""`At least one` and `none` need no constant."""


def is_harmless(word: str) -> bool:
    return stem(word) in _harmless()


@cache
def _harmless() -> frozenset[str]:
    return frozenset(map(stem, str(word_lists()["harmless"]).split()))


def scores(linked: Linked, found: Sequence[Link | Value]) -> list[float]:
    """For each token, the best of those that take it in."""
    places = range(len(linked.tokens))
    return [max((x.score for x in found if x.start <= place < x.end), default=0) for place in places]


class Leftovers:
    def __init__(self, form: Form, linked: Linked, index: Index) -> None:
        self.linked = linked
        self._index = index
        self.parts = list(parts(form))
        self.items: set[Item] = {x for x in self.parts if isinstance(x, Class | Attribute | Relation)}
        self.values = [part for part in self.parts if isinstance(part, Value)]
        texts = {folded(value.text) for value in self.values}
        texts |= {str(part.limit) for part in self.parts if isinstance(part, Select)}
        # A subclass names its class, but the class alone does not answer for it.
        kinds = covered([x for x in linked.values if x.attribute and x.attribute.iri == RDF_TYPE])
        self._links = [x for x in linked.links if x.score > SURE or x.start not in kinds]
        links = [link for link in self._links if link.item in self.items]
        self.used = scores(
            linked, [*links, *(value for value in linked.values if folded(value.text) in texts)]
        )
        """For each token, how well something in the form is linked to it."""
        for value in self.values:
            if value.attribute is None:
                self.used[value.start : value.end] = [1.0] * (value.end - value.start)
        for link in links:  # `the dose` is the daily dose
            last = linked.tokens[link.end - 1].text.lower()
            if singular(last) in (singular(label.rpartition(" ")[2]) for label in link.item.labels):
                self.used[link.end - 1] = max(self.used[link.end - 1], SURE)
        self._unmet: list[int] = []
        """Units and operations that the form goes against."""
        asked = [x for x in operations(linked.tokens, self.parts) if self.used[x[0]] < _WEAK or x[1]]
        for place, is_met in (*self._units(), *asked):
            if is_met:
                self.used[place] = 1.0
            else:
                self._unmet.append(place)

    def dropped(self) -> list[int]:
        """What the form surely leaves out or gets wrong. Such a form is never run."""
        labelled = covered(self.linked.links, 0.9)
        implied = _COUNTED if any(isinstance(x, Edge | Among | Missing | Exists) for x in self.parts) else ()
        negated = any(map(_negates, self.parts))
        return (
            self._ignored()
            + self._unmet
            + self._vague()
            + [
                place
                for place, token in enumerate(self.linked.tokens)
                if not self.used[place]
                and place not in labelled
                and (
                    (token.kind in ("number", "date", "quoted") and token.text not in implied)
                    or (token.role == "not" and not negated)
                    or (place == 0 and token.text.lower() in word_lists()["not_queries"])
                )
            ]
        )

    def _units(self) -> Iterator[tuple[int, bool]]:
        """The units after a number, and whether its attribute may be in them. None is converted."""
        tokens = self.linked.tokens
        for part in self.parts:
            value = (
                getattr(part, "right", None) if isinstance(part, Comparison) else getattr(part, "high", None)
            )
            if (
                isinstance(part, Comparison | Between)
                and isinstance(value, Value)
                and value.kind == "number"
                and value.end
            ):
                stated = {unit for x in parts(part.left) if isinstance(x, Attribute) for unit in x.units}
                for place in range(value.end, len(tokens)):
                    if unit := unit_of(tokens[place].text):
                        yield place, not stated or unit in stated or self.used[place] > 0.9
                    elif tokens[place].text != "/":
                        break

    def _vague(self) -> list[int]:
        """`High cholesterol`, unless the schema or the owner says what is high."""
        tokens = self.linked.tokens
        found: list[Link | Value] = [*self.linked.links, *self.linked.values]
        spelt = covered([x for x in found if x.match != "synonym"], 0.3)
        return [
            place
            for place, (token, following) in enumerate(pairwise(tokens))
            if token.text.lower() in word_lists()["vague"]
            and place not in spelt
            and following.kind == "word"
            and not (
                place
                and (tokens[place - 1].role in _GRADING or tokens[place - 1].text.lower() in ("how", "to"))
            )
        ]

    def _ignored(self) -> list[int]:
        """Stored values, and names from classes that the form does not reach, which it makes no use of."""
        tokens, links = self.linked.tokens, self._links
        reached = covered([x for x in links if getattr(x.item, "owner", x.item) in self.items], 0.5)
        named = covered([x for x in links if not isinstance(x.item, Relation)], 0.9) - reached
        # `Shipped` need not mean the class of shipments, so the model judges it.
        nouns = covered([x for x in links if x.match == "exact" or isinstance(x.item, Attribute)], 0.9)
        named -= {place for place in named - nouns if tokens[place].text.endswith(("ed", "ing"))}
        # Beside an attribute that is used, a name is part of a longer one: `population density`.
        attributes = covered(
            [x for x in links if isinstance(x.item, Attribute) and x.item in self.items], 0.5
        )
        named -= {place + step for place in attributes for step in (-1, 1)}
        stored = covered([x for x in self.linked.values if x.terms], 0.9) - covered(links, 0.5)
        stored -= {
            place + 1 for place, token in enumerate(tokens) if token.kind == "number" or token.role == "each"
        }
        return [
            place
            for place in sorted(named | stored)
            if not self.used[place] and tokens[place].kind == "word" and not is_harmless(tokens[place].text)
        ]

    def unknown(self) -> Iterator[int]:
        """Words that the form takes for a value, though the data has no such value and nothing says so."""
        named = {link.item for link in self.linked.links if link.score > 0.5 and link.match != "synonym"}
        for part in self.parts:
            if isinstance(part, Comparison) and part.operator in ("=", "!="):
                value, attribute = part.right, getattr(part.left, "attribute", None)
                if not isinstance(value, Value) or value.kind != "text" or value.attribute or value.quoted:
                    continue
                held = self._index.stored.get(attribute) if attribute else None
                held = {} if attribute in self._index.searchable else held  # a look-up would have found it
                if held is not None and folded(value.text) not in held and attribute not in named:
                    yield from range(value.start, value.end)


def _negates(part: object) -> bool:
    """`Not older than` and `not retired` turn an operator or a code round."""
    match part:
        case Among(negated=True) | Missing() | Exists(negated=True) | Combination(operator="except"):
            return True
        case Comparison(operator="=", right=Value() as value):
            return folded(value.text) in word_lists()["no"] or value.start == value.end
    return isinstance(part, Comparison) and part.operator in ("!=", "lacks", "<=", ">=", "<", ">")
