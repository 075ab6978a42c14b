"""A plan's fixed values as SPARQL terms. The protocol has no parameters, so each is quoted into the text."""

from collections.abc import Callable
from typing import Any

import pyoxigraph as ox

from mediator.native.query import UnsupportedError
from mediator.plan.parameters import Arguments, Const, Fixed, Param, observe
from mediator.sparql.functions import sort_key
from mediator.sparql.writer import write_term
from mediator.terms.lexical import format_value
from mediator.terms.term import BLANK, IRI, Term, unpack
from mediator.terms.types import TERM, Type
from mediator.terms.vocabulary import STRING, XSD

MOST_VALUES = 1000
"""In one VALUES or IN. Virtuoso, for one, refuses a few thousand."""
LITERAL = "literal"


def _term(value: Any, type: Type) -> Term:
    return unpack(value) if type == TERM else Term(type.datatype, format_value(value, type))


def _sort_of(value: Any, type: Type) -> str | None:
    """IRI, BLANK or LITERAL. None if an endpoint might refuse the query for the term's syntax."""
    term = _term(value, type)
    try:
        if term.is_iri:
            ox.NamedNode(term.text)
        elif term.language:
            ox.Literal(term.text, language=term.language)
        elif term.is_literal:
            ox.Literal(term.text, datatype=ox.NamedNode(term.kind))
    except ValueError:
        return None
    return LITERAL if term.is_literal else term.kind


def without_blank_nodes(values: tuple[Any, ...], type: Type) -> tuple[Any, ...]:
    """No query can name a blank node, and no other source's is the endpoint's."""
    return tuple(dict.fromkeys(x for x in values if type != TERM or not x.startswith(BLANK)))


def can_be_keys(values: tuple[Any, ...], type: Type) -> bool:
    """Many stores match numbers and dates by value, and would give a row for both 1 and 01."""
    typed = [x for value in values if (x := _term(value, type)).kind.startswith(XSD) and x.kind != STRING]
    return all(_sort_of(value, type) for value in values) and len(set(map(sort_key, typed))) == len(typed)


def _sort_of_list(values: tuple[Any, ...], type: Type) -> str | None:
    if len(values := without_blank_nodes(values, type)) > MOST_VALUES or not can_be_keys(values, type):
        return None
    return IRI if type == TERM and all(value.startswith(IRI) for value in values) else LITERAL


class Constants:
    """With no arguments it writes placeholders, and while `planning` it tells the plan what it relies on."""

    def __init__(self, arguments: Arguments | None = None, *, planning: bool = False) -> None:
        self._arguments = arguments
        self._planning = planning
        self._placeholders: dict[Param, str] = {}

    def _judge(self, function: Callable[[Any, Type], str | None], fixed: Fixed) -> str:
        if isinstance(fixed, Const) or self._planning:
            sort: str | None = observe(function, fixed, fixed.type)
        else:
            sort = IRI if self._arguments is None else function(self._arguments[fixed], fixed.type)
        if sort is None:
            raise UnsupportedError
        return sort

    def sort(self, fixed: Fixed) -> str:
        """IRI, BLANK or LITERAL."""
        return self._judge(_sort_of, fixed)

    def are_iris(self, array: Fixed) -> bool:
        return self._judge(_sort_of_list, array) == IRI

    def one(self, fixed: Fixed) -> str:
        if self.sort(fixed) == BLANK:
            raise UnsupportedError
        return self._write(fixed, lambda value: (value,))[0]

    def each(self, array: Fixed) -> list[str]:
        """The elements that the endpoint can hold."""
        self._judge(_sort_of_list, array)
        return self._write(array, lambda values: without_blank_nodes(values, array.type))

    def _write(self, fixed: Fixed, spread: Callable[[Any], tuple[Any, ...]]) -> list[str]:
        if isinstance(fixed, Param) and self._arguments is None:
            return [self._placeholders.setdefault(fixed, f"${len(self._placeholders) + 1}")]
        value = (Arguments() if self._arguments is None else self._arguments).value(fixed)
        return [write_term(_term(x, fixed.type)) for x in spread(value)]
