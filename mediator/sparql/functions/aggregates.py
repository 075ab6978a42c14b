"""The set functions (section 18.5.1), but for COUNT."""

from collections.abc import Sequence

from mediator.sparql.functions import numbers
from mediator.sparql.functions.numbers import Number, number_term
from mediator.sparql.functions.order import sort_key
from mediator.sparql.functions.values import number_of
from mediator.terms.term import Term
from mediator.terms.vocabulary import STRING


def aggregate(function: str, values: Sequence[Term], separator: str = " ") -> Term | None:
    match function:
        case "SUM":
            return number_term(_sum(values))
        case "AVG":
            total = _sum(values)
            return number_term(numbers.divide(total, len(values)) if values and total is not None else total)
        case "MIN":
            return min(values, key=sort_key, default=None)
        case "MAX":
            return max(values, key=sort_key, default=None)
        case "SAMPLE":
            return values[0] if values else None
        case "GROUP_CONCAT" if not any(value.is_blank for value in values):
            return Term(STRING, separator.join([value.text for value in values]))
    return None


def _sum(values: Sequence[Term]) -> Number | None:
    total: Number = 0
    for value in values:
        number = number_of(value)
        if number is None:
            return None
        total = numbers.add(total, number)
    return total
