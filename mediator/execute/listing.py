"""Terms from a few rows of Python values. It gives what `assembly` does, without Arrow's fixed costs."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import compress, repeat
from operator import add, eq, is_not, itemgetter
from typing import Any, TypeAlias

from mediator.execute.assembly import is_plain, is_valid_iri, may_be_invalid_iri, refusal
from mediator.plan import conversions
from mediator.plan import scalars as s
from mediator.plan.outputs import Output
from mediator.plan.parameters import Arguments, Const, Param
from mediator.plan.recipes import Binding
from mediator.plan.scalars import Column, Scalar
from mediator.terms.columns import TermBatch, TermColumn, Texts, stacked
from mediator.terms.encoding import encode
from mediator.terms.lexical import formatter
from mediator.terms.types import TERM
from mediator.terms.vocabulary import STRING

Rows: TypeAlias = Sequence[Sequence[Any]]
Reader: TypeAlias = Callable[[Rows, Arguments], Iterable[Any]]
Lister: TypeAlias = Callable[[Rows, Arguments], list[TermBatch]]
Maker: TypeAlias = Callable[[Rows, Arguments], TermColumn]

_NONES = repeat(None)
_FUNCTIONS: dict[str, Callable[..., Any]] = {"encode": encode, "resolve": conversions.resolve}


class _NotListedError(Exception):
    """Only the usual recipes have a form here."""


def _reader(scalar: Scalar, places: Mapping[Column, int]) -> Reader:
    """For a condition, or for a value that is NULL in none of the rows. Chains of `map` run in C."""
    if isinstance(scalar, Column):
        pick = itemgetter(places[scalar])
        return lambda rows, _: map(pick, rows)
    if isinstance(scalar, Const):
        return lambda rows, _: repeat(scalar.value, len(rows))
    if isinstance(scalar, Param):
        return lambda rows, arguments: repeat(arguments[scalar], len(rows))
    match scalar.name, scalar.args:
        case "bound", (Column() as column,) if column.type != TERM:
            pick = itemgetter(places[column])
            return lambda rows, _: map(is_not, map(pick, rows), _NONES)
        case "text", (Column() as column,) if column.type != TERM:
            pick, write = itemgetter(places[column]), formatter(column.type)
            return lambda rows, _: map(write, map(pick, rows))
        case "same", (Column(), Const()):
            return _applied(eq, scalar.args, places)
        case "concat", (_, _):
            return _applied(add, scalar.args, places)
        case (("and" | "concat") as name, _):
            parts, combine = [_reader(x, places) for x in scalar.args], all if name == "and" else "".join
            return lambda rows, arguments: map(
                combine, zip(*[x(rows, arguments) for x in parts], strict=True)
            )
        case name, _ if name in _FUNCTIONS:
            return _applied(_FUNCTIONS[name], scalar.args, places)
    raise _NotListedError


def _applied(
    function: Callable[..., Any], operands: Sequence[Scalar], places: Mapping[Column, int]
) -> Reader:
    first, *rest = (_reader(operand, places) for operand in operands)
    if not rest:
        return lambda rows, arguments: map(function, first(rows, arguments))
    return lambda rows, arguments: map(function, first(rows, arguments), rest[0](rows, arguments))


def _maker(variable: str, binding: Binding, places: Mapping[Column, int]) -> Maker:
    if not binding.recipes:
        return lambda rows, _: TermColumn(STRING, Texts([None] * len(rows)), True)
    recipe, *others = binding.recipes
    if others or recipe.general:
        raise _NotListedError
    kind, plain, doubtful = recipe.kind, is_plain(recipe), may_be_invalid_iri(recipe)
    text = _reader(s.text(recipe.value), places)
    when = None if binding.certain else _reader(recipe.when, places)

    def make(rows: Rows, arguments: Arguments) -> TermColumn:
        if when and not all(bound := list(when(rows, arguments))):
            values = iter(text(list(compress(rows, bound)), arguments))
            texts = Texts([next(values) if x else None for x in bound])
        else:
            texts = Texts(text(rows, arguments))
        if doubtful and not all(x is None or is_valid_iri(x) for x in texts):
            raise refusal(variable, "IRI")
        return TermColumn(kind, texts, plain)

    return make


def lister(output: Output, variables: Sequence[str]) -> Lister | None:
    places = {column: place for place, column in enumerate(output.header)}
    try:
        uses = [
            (
                None if use.when == s.TRUE else _reader(use.when, places),
                [
                    _maker(variable, binding, places)
                    for variable, binding in zip(variables, use.terms, strict=True)
                ],
            )
            for use in output.uses
        ]
    except _NotListedError:
        return None

    def solutions(rows: Rows, arguments: Arguments) -> list[TermBatch]:
        batches = [
            TermBatch([maker(kept, arguments) for maker in makers], len(kept))
            for when, makers in uses
            if (kept := list(compress(rows, when(rows, arguments))) if when else rows)
        ]
        return stacked(batches) if len(batches) > 1 else batches

    return solutions
