"""Reads `the sum of labour and parts, divided by the number of repairs` as an expression."""

import re
from collections.abc import Iterator
from functools import reduce
from typing import Any, TypeAlias

from nl_frontend.decline.leftovers import is_harmless
from nl_frontend.form import Aggregate, Arithmetic, Field, Node, Sign, is_aggregated
from nl_frontend.links import Link, Linked
from nl_frontend.schema import Attribute, Class, Schema

Quantity: TypeAlias = Field | Arithmetic | Aggregate

_LINKED = 0.45
# Loosest first, as speech has it. Each gives the operands' separator, and what must open the whole.
_OPERATIONS: list[tuple[Sign, str, str]] = [
    ("/", r"divided by|over|per|/", ""),
    ("/", r"to", r"(?:the )?ratio of"),
    ("-", r"minus|less|-", ""),
    ("-", r"and", r"(?:the )?difference (?:between|of)"),
    ("*", r"and", r"(?:the )?product of"),
    ("+", r"plus|\+", ""),
    ("+", r", and|and|,", r"(?:the )?(?:sum|total) of"),
    ("*", r"times|multiplied by|\*", ""),
]


class UnreadError(Exception):
    """The words are no arithmetic on what the schema has."""


def quantity(linked: Linked, places: range, schema: Schema) -> Quantity:
    texts = [token.text.lower() for token in linked.tokens]
    places = _trimmed(texts, places)
    for sign, separator, opening in _OPERATIONS:
        skipped = _length(opening, texts, places)
        operands = list(_split(texts, places[skipped:], separator)) if skipped or not opening else []
        if len(operands) > 1:
            found = [quantity(linked, each, schema) for each in operands]
            return reduce(lambda left, right: _combined(sign, left, right), found)
    return _operand(linked, places, schema)


def _trimmed(texts: list[str], places: range) -> range:
    """Without a trailing comma, or brackets around the whole."""
    inner = [texts[at] for at in places]
    if inner[-1:] == [","]:
        return _trimmed(texts, places[:-1])
    is_bracketed = inner[:1] == ["("] and ")" in inner and inner.index(")") == len(inner) - 1
    return places[1:-1] if is_bracketed else places


def _length(phrase: str, texts: list[str], places: range) -> int:
    """The tokens of the phrase, if the places start with it."""
    match = re.match(f"(?:{phrase})(?: |$)", " ".join(texts[at] for at in places))
    return len(match[0].split()) if match else 0


def _split(texts: list[str], places: range, separator: str) -> Iterator[range]:
    start, depth = places.start, 0
    for at in places:
        depth += (texts[at] == "(") - (texts[at] == ")")
        if at > start and not depth and (length := _length(separator, texts, range(at, places.stop))):
            yield range(start, at)
            start = at + length
    yield range(start, places.stop)


def _combined(sign: Sign, left: Quantity, right: Quantity) -> Arithmetic:
    kinds = {x.attribute.kind if isinstance(x, Field) else "number" for x in (left, right)}
    if kinds != {"number"} and (kinds, sign) != ({"date"}, "-"):
        raise UnreadError
    if is_aggregated(left) != is_aggregated(right):
        left, right = (x if is_aggregated(x) else _sum(x) for x in (left, right))
    return Arithmetic(sign, left, right)


def _sum(of: Any) -> Aggregate:
    return Aggregate("sum", of, once=True)


def _operand(linked: Linked, places: range, schema: Schema) -> Quantity:
    tokens = linked.tokens
    roles = {tokens[at].role for at in places}
    if roles - {"", "filler", "count", "sum", "average"}:
        raise UnreadError
    words = {at for at in places if tokens[at].kind not in ("function", "mark")}
    links = [x for x in linked.links if x.start in places and x.end <= places.stop and x.score > _LINKED]
    for link in sorted(links, key=lambda x: -x.score * len(words.intersection(range(x.start, x.end)))):
        rest = words.difference(range(link.start, link.end))
        if not all(is_harmless(tokens[at].text) for at in rest):
            continue
        if "count" in roles and isinstance(link.item, Class):
            return Aggregate("count", Node(link.item), distinct=True)
        if attribute := _measure(link, schema):
            field = Field(Node(attribute.owner), attribute)
            if "average" in roles and not any(word in attribute.labels[0] for word in ("average", "mean")):
                return Aggregate("avg", field, once=True)
            return _sum(field) if "sum" in roles and "total" not in attribute.labels[0] else field
    raise UnreadError


def _measure(link: Link, schema: Schema) -> Attribute | None:
    if isinstance(link.item, Attribute):
        return link.item if link.item.kind in ("number", "date") and not link.item.unique else None
    return schema.measure_of(link.item) if isinstance(link.item, Class) else None
