"""Every function by its name in the algebra."""

import operator
import sys
from collections.abc import Callable, Sequence
from random import random

from mediator.sparql.functions import arithmetic, comparison, dates, numbers, rdf_terms, strings
from mediator.sparql.functions.casts import CASTS
from mediator.sparql.functions.values import truth
from mediator.sparql.syntax.signatures import ARITIES
from mediator.terms.term import Term

_LENIENT: dict[str, Callable[[Sequence[Term | None]], Term | None]] = {
    "&&": comparison.conjunction,
    "||": comparison.disjunction,
    "IF": comparison.choice,
    "COALESCE": comparison.coalesce,
    "IN": comparison.membership,
    "BOUND": comparison.bound,
}
_UNARY: dict[str, Callable[[Term], Term | None]] = {
    "!": comparison.negation,
    "EBV": lambda term: truth(comparison.effective_boolean(term)),
    "NEGATE": arithmetic.negate,
    "PLUS": arithmetic.plus,
    "ABS": arithmetic.of_number(numbers.absolute),
    "CEIL": arithmetic.of_number(numbers.ceiling),
    "FLOOR": arithmetic.of_number(numbers.floor),
    "ROUND": arithmetic.of_number(numbers.nearest),
    **CASTS,
}
_BINARY: dict[str, Callable[[Term, Term], Term | None]] = {
    "=": lambda left, right: truth(comparison.equal(left, right)),
    "!=": comparison.unequal,
    "<": comparison.ordering(operator.lt),
    "<=": comparison.ordering(operator.le),
    ">": comparison.ordering(operator.gt),
    ">=": comparison.ordering(operator.ge),
    "+": arithmetic.add,
    "-": arithmetic.subtract,
    "*": arithmetic.of_numbers(numbers.multiply),
    "/": arithmetic.of_numbers(numbers.divide),
}
_NAMED: dict[str, Callable[..., Term | None]] = {
    "RAND": lambda: numbers.number_term(random()),
    **dates.FUNCTIONS,
    **rdf_terms.FUNCTIONS,
    **strings.FUNCTIONS,
}
# Beyond what a query can write, IRI takes the base, and BNODE the identity of the row.
_ARITIES = ARITIES | {"IRI": (1, 2), "BNODE": (0, 2)}


def _counts(name: str) -> range:
    least, most = _ARITIES[name]
    return range(least, sys.maxsize if most is None else most + 1)


_STRICT: dict[str, tuple[Callable[..., Term | None], range]] = {
    **{name: (function, range(1, 2)) for name, function in _UNARY.items()},
    **{name: (function, range(2, 3)) for name, function in _BINARY.items()},
    **{name: (function, _counts(name)) for name, function in _NAMED.items()},
}


def is_known(function: str) -> bool:
    return function in _STRICT or function in _LENIENT


def apply(function: str, arguments: Sequence[Term | None]) -> Term | None:
    """An unknown function, like a wrong number of arguments, gives an error."""
    if strict := _STRICT.get(function):
        compute, counts = strict
        return compute(*arguments) if len(arguments) in counts and all(arguments) else None
    lenient = _LENIENT.get(function)
    return lenient(arguments) if lenient else None
