"""Arithmetic on terms: numbers, and dates and times with durations."""

from collections.abc import Callable

from mediator.sparql.functions import durations, numbers
from mediator.sparql.functions.durations import Duration
from mediator.sparql.functions.moments import Moment, between, shifted
from mediator.sparql.functions.numbers import Number, number_term
from mediator.sparql.functions.values import Value, number_of, term_of, value_of
from mediator.terms.term import Term


def of_number(compute: Callable[[Number], Number]) -> Callable[[Term], Term | None]:
    def function(term: Term) -> Term | None:
        number = number_of(term)
        return None if number is None else number_term(compute(number))

    return function


def of_numbers(
    compute: Callable[[Number, Number], Number | None],
    otherwise: Callable[[Value | None, Value | None], Value | None] = lambda *_: None,
) -> Callable[[Term, Term], Term | None]:
    def function(left: Term, right: Term) -> Term | None:
        a, b = number_of(left), number_of(right)
        if a is None or b is None:
            return term_of(otherwise(value_of(left), value_of(right)))
        return number_term(compute(a, b))

    return function


def _add_duration(left: Value | None, right: Value | None) -> Value | None:
    if not isinstance(right, Duration):
        return None
    if isinstance(left, Moment):
        return shifted(left, right)
    return durations.total(left, right) if isinstance(left, Duration) else None


def _subtract_times(left: Value | None, right: Value | None) -> Value | None:
    if isinstance(right, Duration):
        return _add_duration(left, durations.negated(right))
    return between(left, right) if isinstance(left, Moment) and isinstance(right, Moment) else None


add = of_numbers(numbers.add, _add_duration)
subtract = of_numbers(numbers.subtract, _subtract_times)
_negate_number = of_number(numbers.negate)


def negate(term: Term) -> Term | None:
    value = value_of(term)
    return term_of(durations.negated(value)) if isinstance(value, Duration) else _negate_number(term)


def plus(term: Term) -> Term | None:
    value = value_of(term)
    return term_of(value) if isinstance(value, Duration) else number_term(number_of(term))
