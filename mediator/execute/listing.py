"""Terms from a few rows of Python values. It gives what `assembly` does, without Arrow's fixed costs."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

from mediator.execute.assembly import is_plain, is_valid_iri, may_be_invalid_iri, refusal
from mediator.plan import conversions
from mediator.plan import scalars as s
from mediator.plan.outputs import Output
from mediator.plan.parameters import Arguments, Const, Param
from mediator.plan.recipes import Binding
from mediator.plan.scalars import Column, Scalar
from mediator.terms.columns import TermBatch, TermColumn, Texts
from mediator.terms.encoding import encode
from mediator.terms.lexical import formatter
from mediator.terms.types import TERM
from mediator.terms.vocabulary import STRING

Row: TypeAlias = Sequence[Any]
Reader: TypeAlias = Callable[[Row, Arguments], Any]
Lister: TypeAlias = Callable[[Sequence[Row], Arguments], list[TermBatch]]
Maker: TypeAlias = Callable[[Sequence[Row], Arguments], TermColumn]


class _NotListedError(Exception):
    """Only the usual recipes have a form here."""


def _reader(scalar: Scalar, places: Mapping[Column, int]) -> Reader:
    """For a condition, or for a value that is not NULL."""
    if isinstance(scalar, Column):
        place = places[scalar]
        return lambda row, _: row[place]
    if isinstance(scalar, Const | Param):
        return lambda _, arguments: arguments.value(scalar)
    if (
        scalar.name in ("bound", "text")
        and isinstance(scalar.args[0], Column)
        and scalar.args[0].type != TERM
    ):
        place, write = places[scalar.args[0]], formatter(scalar.args[0].type)
        return (
            (lambda row, _: row[place] is not None)
            if scalar.name == "bound"
            else lambda row, _: write(row[place])
        )
    first, *rest = operands = [_reader(argument, places) for argument in scalar.args]
    match scalar.name:
        case "and":
            return lambda row, arguments: all(operand(row, arguments) for operand in operands)
        case "same" if isinstance(scalar.args[0], Column) and isinstance(scalar.args[1], Const):
            return lambda row, arguments: first(row, arguments) == rest[0](row, arguments)
        case "concat" if len(rest) == 1 and isinstance(scalar.args[0], Const):
            start, (end,) = scalar.args[0].value, rest
            return lambda row, arguments: start + end(row, arguments)
        case "concat":
            return lambda row, arguments: "".join([operand(row, arguments) for operand in operands])
        case "encode":
            return lambda row, arguments: encode(first(row, arguments))
        case "resolve":
            return lambda row, arguments: conversions.resolve(first(row, arguments), rest[0](row, arguments))
    raise _NotListedError


def _maker(variable: str, binding: Binding, places: Mapping[Column, int]) -> Maker:
    if not binding.recipes:
        return lambda rows, _: TermColumn(STRING, Texts([None] * len(rows)))
    recipe, *others = binding.recipes
    if others or recipe.general:
        raise _NotListedError
    kind, plain, doubtful = recipe.kind, is_plain(recipe), may_be_invalid_iri(recipe)
    text = _reader(s.text(recipe.value), places)
    when = None if binding.certain else _reader(recipe.when, places)

    def make(rows: Sequence[Row], arguments: Arguments) -> TermColumn:
        if when:
            texts = Texts([text(row, arguments) if when(row, arguments) else None for row in rows])
        else:
            texts = Texts([text(row, arguments) for row in rows])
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

    def solutions(rows: Sequence[Row], arguments: Arguments) -> list[TermBatch]:
        return [
            TermBatch([maker(kept, arguments) for maker in makers], len(kept))
            for when, makers in uses
            if (kept := [row for row in rows if when(row, arguments)] if when else rows)
        ]

    return solutions
