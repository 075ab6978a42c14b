"""Batches of raw columns become batches of terms."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from mediator.errors import DataError
from mediator.execute.columnar import evaluator, spread, term_parts
from mediator.plan import conversions, skeletons
from mediator.plan import scalars as s
from mediator.plan.outputs import Output
from mediator.plan.parameters import Arguments
from mediator.plan.recipes import Binding, Recipe
from mediator.plan.scalars import Column
from mediator.terms.columns import TermBatch, TermColumn
from mediator.terms.term import IRI
from mediator.terms.types import TEXT
from mediator.terms.vocabulary import STRING

Maker: TypeAlias = Callable[[Sequence[pa.Array], int, Arguments], TermColumn]
Assembler: TypeAlias = Callable[[pa.RecordBatch, Arguments], Iterator[TermBatch]]

_NEEDS_ESCAPE = re.compile(r'[\x00-\x1f\x7f"\\,<>&]')
_IRI = conversions.SCHEME + r'([^\x00-\x20<>"{}|\\^`%\x7f]|%[0-9A-Fa-f]{2})*$'
_IRI_PATTERN = re.compile(_IRI)
_IRI_OPTIONS = pc.MatchSubstringOptions(_IRI)
_KIND = re.compile(rf"<>|_:|@[a-z]+(-[a-z0-9]+)*|{_IRI}")


def refusal(variable: str, what: str) -> DataError:
    return DataError(
        f"a stored value for ?{variable} makes no valid {what}; `mediator check` finds the mapping"
    )


def is_plain(recipe: Recipe) -> bool:
    return not recipe.general and all(
        not _NEEDS_ESCAPE.search(piece) if isinstance(piece, str) else piece.safe or piece.type != TEXT
        for piece in recipe.skeleton
    )


def may_be_invalid_iri(recipe: Recipe) -> bool:
    if recipe.kind != IRI or s.is_fixed(recipe.value):
        return False
    sample = "".join(
        piece if isinstance(piece, str) else "0" if piece.safe else " " for piece in recipe.skeleton
    )
    return not (is_valid_iri(sample) and conversions.is_absolute(skeletons.prefix(recipe.skeleton)))


def is_valid_iri(text: str) -> bool:
    return bool(_IRI_PATTERN.fullmatch(text))


def invalid_iris(texts: pa.Array) -> pa.Array:
    return texts.filter(pc.invert(pc.match_substring_regex(texts, options=_IRI_OPTIONS)))


def _recipe_maker(variable: str, recipe: Recipe, places: Mapping[Column, int]) -> Maker:
    value = evaluator(
        s.only_if(recipe.when, recipe.value if recipe.general else s.text(recipe.value)), places
    )
    kind, plain = recipe.kind, is_plain(recipe)

    def general(arrays: Sequence[pa.Array], rows: int, arguments: Arguments) -> TermColumn:
        kinds, texts = term_parts(spread(value(arrays, arguments), rows))
        distinct = kinds.unique().drop_null().to_pylist()
        if not all(map(_KIND.fullmatch, distinct)):
            raise refusal(variable, "language tag or datatype")
        return TermColumn(distinct[0] if len(distinct) == 1 else kinds, texts)

    def checked(arrays: Sequence[pa.Array], rows: int, arguments: Arguments) -> TermColumn:
        if len(invalid_iris(texts := spread(value(arrays, arguments), rows))):
            raise refusal(variable, "IRI")
        return TermColumn(kind, texts)

    if recipe.general or may_be_invalid_iri(recipe):
        return general if recipe.general else checked
    return lambda arrays, rows, arguments: TermColumn(kind, spread(value(arrays, arguments), rows), plain)


def unbound(rows: int) -> TermColumn:
    return TermColumn(STRING, pa.nulls(rows, pa.string()), True)


def _merge(columns: list[TermColumn], rows: int) -> TermColumn:
    if len(columns) < 2:
        return columns[0] if columns else unbound(rows)
    kind = columns[0].kind
    if not all(isinstance(column.kind, str) and column.kind == kind for column in columns):
        nothing = pa.scalar(None, pa.string())
        kind = pc.coalesce(*(pc.if_else(column.text.is_valid(), column.kind, nothing) for column in columns))
    return TermColumn(kind, pc.coalesce(*(column.text for column in columns)), all(x.plain for x in columns))


def _maker(variable: str, binding: Binding, places: Mapping[Column, int]) -> Maker:
    makers = [_recipe_maker(variable, recipe, places) for recipe in binding.recipes]
    if len(makers) == 1:
        return makers[0]
    guards = [evaluator(recipe.when, places) for recipe in binding.recipes]

    def make(arrays: Sequence[pa.Array], rows: int, arguments: Arguments) -> TermColumn:
        used = (
            x
            for x, when in zip(makers, guards, strict=True)
            if spread(when(arrays, arguments), rows).true_count
        )
        return _merge([maker(arrays, rows, arguments) for maker in used], rows)

    return make


def assembler(output: Output, variables: Sequence[str]) -> Assembler:
    places = {column: place for place, column in enumerate(output.header)}
    uses = [
        (
            None if use.when == s.TRUE else evaluator(use.when, places),
            [
                _maker(variable, binding, places)
                for variable, binding in zip(variables, use.terms, strict=True)
            ],
        )
        for use in output.uses
    ]

    def assemble(batch: pa.RecordBatch, arguments: Arguments) -> Iterator[TermBatch]:
        every = batch.columns
        for when, makers in uses:
            arrays, rows = every, batch.num_rows
            if when and (kept := (mask := spread(when(every, arguments), rows)).true_count) < rows:
                arrays, rows = batch.filter(mask).columns if kept else [], kept
            if rows:
                yield TermBatch([maker(arrays, rows, arguments) for maker in makers], rows)

    return assemble


def take(batch: TermBatch, choose: Callable[[pa.Array], pa.Array], rows: int) -> TermBatch:
    """The batch with `choose` applied to each of its arrays, which leaves that many rows."""
    columns = [
        TermColumn(x.kind if isinstance(x.kind, str) else choose(x.kind), choose(x.text), x.plain)
        for x in batch.columns
    ]
    return TermBatch(columns, rows)
