"""The constants of one query, as planning sees them."""

from collections.abc import Sequence
from dataclasses import fields, is_dataclass, replace
from datetime import UTC, datetime
from operator import getitem
from typing import Any

from mediator.errors import QueryError
from mediator.plan.parameters import Arguments, Const, Fixed, Param, Trace, derive, observe
from mediator.plan.recipes import Recipe, constant
from mediator.sparql.algebra import Constant, Query, Select, Slot
from mediator.sparql.shape import token_term
from mediator.terms.term import IRI, Term
from mediator.terms.types import INSTANT, INT, TEXT, Type

MOST_ROWS = 2**62
_OBJECT = Type("object")


class Constants:
    """Hands out a query's slots as parameters. A later query of the shape puts its own tokens in `tokens`."""

    def __init__(
        self, query: Query, tokens: Sequence[str] = (), claimed: frozenset[int] = frozenset()
    ) -> None:
        self.arguments = Arguments()
        self.trace = Trace(self.arguments)
        self.tokens = self.trace.param(None, (), _OBJECT)
        self.base = query.base
        self.pinned = set(range(len(tokens))) - claimed
        """The tokens whose very text the plan depends on."""
        self.reads_clock = False
        self.arguments[self.tokens] = tokens
        self._slots = sorted(claimed)
        self._place = {index: place for place, index in enumerate(self._slots)}
        reader = _Reader(dict(query.prefixes), query.base, self._slots)
        self._terms = self.trace.param(reader.read, (self.tokens,), _OBJECT)
        self._kinds: tuple[str, ...] = observe(_kinds, self._terms) if claimed else ()

    def recipe(self, node: Constant, *, shared: bool = False) -> Recipe:
        """With `shared`, an IRI that the query repeats is one parameter, so that it can be joined away."""
        if isinstance(node, Term):
            return constant(node)
        place = self._place[node.index]
        if shared and self._kinds[place] == IRI:
            place = observe(_first_place, self._terms, place)
        return Recipe(self._kinds[place], derive(_text_at, TEXT, self._terms, place))

    def pin(self, node: Constant) -> Term:
        """The term itself. The plan then serves only queries with the same token."""
        if isinstance(node, Term):
            return node
        self.pinned.add(node.index)
        term: Term = self.arguments[self._terms][self._place[node.index]]
        return term

    def pin_all(self, part: Any) -> Any:
        """A part of the algebra with each of its slots pinned."""
        if isinstance(part, Slot):
            return self.pin(part)
        if type(part) is tuple:
            return tuple(map(self.pin_all, part))
        if not is_dataclass(part):
            return part
        parts = {field.name: self.pin_all(getattr(part, field.name)) for field in fields(part)}
        if isinstance(part, Select):
            parts |= {x: _count(parts[x].text) for x in ("offset", "limit") if isinstance(parts[x], Term)}
        return replace(part, **parts)  # type: ignore[type-var]

    def count(self, value: int | Slot) -> Fixed:
        """A LIMIT or an OFFSET."""
        if isinstance(value, int):
            return Const(min(value, MOST_ROWS - 1), INT)
        token = derive(getitem, TEXT, self.tokens, value.index)
        if not observe(str.isdigit, token):
            raise QueryError("LIMIT and OFFSET take a number with no sign")
        return derive(_count, INT, token)

    def now(self) -> Param:
        self.reads_clock = True
        moment = self.trace.param(datetime.now, (UTC,), INSTANT)
        observe(bool, moment)  # as a guard it is computed first, and so once for all fragments
        return moment


class _Reader:
    def __init__(self, prefixes: dict[str, str], base: str | None, slots: list[int]) -> None:
        self._prefixes = prefixes
        self._base = base
        self._slots = slots

    def read(self, tokens: Sequence[str]) -> list[Term]:
        return [token_term(tokens[index], self._prefixes, self._base) for index in self._slots]


def _kinds(terms: list[Term]) -> tuple[str, ...]:
    return tuple([term.kind for term in terms])


def _first_place(terms: list[Term], place: int) -> int:
    return terms.index(terms[place])


def _text_at(terms: list[Term], place: int) -> str:
    return terms[place].text


def _count(digits: str) -> int:
    return min(int(digits.lstrip("0")[:20] or "0"), MOST_ROWS - 1)
