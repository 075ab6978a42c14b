"""Equality, order and the logical forms, which may succeed though an argument is an error."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from mediator.sparql.functions.durations import Duration
from mediator.sparql.functions.moments import Moment, compare_durations, compare_moments
from mediator.sparql.functions.numbers import RANKS, promote
from mediator.sparql.functions.values import FALSE, NUMERIC_PARSERS, TRUE, truth, value_of
from mediator.terms.term import Term
from mediator.terms.vocabulary import BOOLEAN, STRING


def equal(left: Term, right: Term) -> bool | None:
    """Values of different known types are unequal. Of a literal with no known value, nothing can be said."""
    a: Any = value_of(left)
    b: Any = value_of(right)
    if a is None or b is None:
        if left == right:
            return True
        return None if all(term.is_literal and not term.language for term in (left, right)) else False
    if type(a) is not type(b):
        if type(a) not in RANKS or type(b) not in RANKS:
            return False
        a, b = promote(a, b)
    elif type(a) is Moment:
        gap = compare_moments(a, b) if a.datatype == b.datatype else 1
        return None if gap is None else gap == 0
    elif type(a) is Duration:
        return (a.months, a.ticks) == (b.months, b.ticks)
    return bool(a == b)


def unequal(left: Term, right: Term) -> Term | None:
    same = equal(left, right)
    return None if same is None else truth(not same)


def ordering(holds: Callable[[Any, Any], bool]) -> Callable[[Term, Term], Term | None]:
    """`<` or one of its kin."""

    def compare(left: Term, right: Term) -> Term | None:
        a: Any = value_of(left)
        b: Any = value_of(right)
        if type(a) in RANKS and type(b) in RANKS:
            a, b = promote(a, b)
        elif type(a) is not type(b):
            return None
        elif type(a) is Moment:
            a, b = compare_moments(a, b) if a.datatype == b.datatype else None, 0
        elif type(a) is Duration:
            a, b = compare_durations(a, b), 0
        elif left.language and left.kind == right.kind:
            a, b = left.text, right.text
        return None if a is None else TRUE if holds(a, b) else FALSE

    return compare


def effective_boolean(term: Term | None) -> bool | None:
    if term is None:
        return None
    kind, text = term
    if kind == BOOLEAN:
        return text in ("true", "1")
    if kind == STRING or term.language:
        return bool(text)
    if kind in NUMERIC_PARSERS:
        value = value_of(term)
        return bool(value) and not (isinstance(value, float) and math.isnan(value))
    return None


def negation(term: Term) -> Term | None:
    value = effective_boolean(term)
    return None if value is None else truth(not value)


def conjunction(operands: Sequence[Term | None]) -> Term | None:
    values = set(map(effective_boolean, operands))
    return FALSE if False in values else None if None in values else TRUE


def disjunction(operands: Sequence[Term | None]) -> Term | None:
    values = set(map(effective_boolean, operands))
    return TRUE if True in values else None if None in values else FALSE


def choice(operands: Sequence[Term | None]) -> Term | None:
    condition = effective_boolean(operands[0]) if len(operands) == 3 else None
    return None if condition is None else operands[1 if condition else 2]


def coalesce(operands: Sequence[Term | None]) -> Term | None:
    return next(filter(None, operands), None)


def bound(operands: Sequence[Term | None]) -> Term | None:
    return truth(operands[0] is not None) if len(operands) == 1 else None


def membership(operands: Sequence[Term | None]) -> Term | None:
    if len(operands) == 1:
        return FALSE
    if not operands or operands[0] is None:
        return None
    needle, members = operands[0], operands[1:]
    if needle.language or not needle.is_literal:  # These equal only themselves, so a long list is quick.
        return TRUE if needle in members else None if None in members else FALSE
    outcome: Term | None = FALSE
    for member in members:
        same = None if member is None else equal(needle, member)
        if same:
            return TRUE
        if same is None:
            outcome = None
    return outcome
