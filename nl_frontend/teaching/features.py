"""What a piece of a query says, as a set of features that can be told from a question's words."""

from collections import Counter
from collections.abc import Iterator
from typing import TypeAlias

from mediator.sparql.algebra import (
    Aggregate,
    Basic,
    Call,
    Minus,
    Query,
    Select,
    Slot,
    Triple,
    Union,
    Values,
    Variable,
)
from mediator.terms.term import Term
from mediator.terms.vocabulary import RDF_TYPE
from nl_frontend.teaching.algebra import predicates, within
from nl_frontend.teaching.pieces import Piece

Feature: TypeAlias = tuple[str, ...]
"""An operation, a property or a constant alone, or an operation with what it applies to."""

GIVES = "gives"


def features(piece: Piece) -> Counter[Feature]:
    """Each counts once, since a superlative repeats its pattern, but for a property joined with itself."""
    found = Counter(dict.fromkeys(_features(piece.body, predicates(piece.body)), 1))
    for group in (piece.body,) if isinstance(piece.body, tuple) else within(piece.body, Basic):
        found |= Counter(x for triple in within(group, Triple) for x in set(_features(triple, {})))
    return found


def is_plain(feature: Feature) -> bool:
    return len(feature) == 1


def weight(feature: Feature) -> float:
    """In the distance between queries. The properties on the way to a value matter least."""
    return 1.5 if feature[0].startswith(GIVES) else 0.5 if is_plain(feature) and ":" in feature[0] else 1.0


def output(piece: Piece) -> Feature:
    """What a frame gives, where it is the whole question's."""
    query = piece.body
    assert isinstance(query, Query)
    properties = predicates(query)
    shown = [properties.get(variable, "") for variable in query.select.variables]
    return (f"{GIVES} {query.form} {' '.join(shown)}",)


def compared(piece: Piece) -> dict[int, str]:
    """The property that each hole's value is compared with, where there is one."""
    properties = predicates(piece.body)
    found: dict[int, str] = {}
    for node in (*within(piece.body, Call), *within(piece.body, Values)):
        subject = next((properties[x] for x in within(node, Variable) if x in properties), "")
        found |= {hole.index: subject for hole in within(node, Slot) if subject}
    return found


def _features(body: object, properties: dict[Variable, str]) -> Iterator[Feature]:
    def applied(operation: str, operand: object) -> Iterator[Feature]:
        yield (operation,)
        yield from ((operation, properties[x]) for x in within(operand, Variable) if x in properties)

    for node in within(body, object):
        match node:
            case Triple(_, Term(_, name), value):
                yield (value.text if name == RDF_TYPE and isinstance(value, Term) else name,)
            case Term(_, text):
                yield (text,)
            case Values(names):
                yield from (("is", properties[name]) for name in names if name in properties)
            case Call(function, arguments) if function != "&&":
                yield from applied(function, arguments)
            case Aggregate(function, argument):
                yield from applied(function, argument)
            case Minus() | Union():
                yield (type(node).__name__,)
            case Select(order=order, limit=limit, offset=offset):
                for key in order:
                    yield from applied("DESC" if key.descending else "ASC", key.expression)
                if limit is not None or offset:
                    yield (f"LIMIT {limit} {offset}",)
    if isinstance(body, Query):
        yield from (("shows", properties[x]) for x in body.select.variables if x in properties)
