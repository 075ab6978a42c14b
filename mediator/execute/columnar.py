"""Evaluates, with Arrow's kernels, the scalars that assemble terms from raw columns."""

from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from functools import reduce
from typing import Any, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from mediator.plan import conversions
from mediator.plan.parameters import Arguments, Const, Param
from mediator.plan.scalars import Column, Op, Scalar
from mediator.terms.encoding import encode_array
from mediator.terms.lexical import format_array, format_value
from mediator.terms.types import NUMERIC, TERM, Type

Evaluator: TypeAlias = Callable[[Sequence[pa.Array], Arguments], Any]
"""From a batch's columns to an Arrow array, or to an Arrow scalar where all rows agree."""

_NOTHING, _SPACE, _TRUE, _FALSE = pa.scalar(""), pa.scalar(" "), pa.scalar(True), pa.scalar(False)
_FIRST_SPACE = pc.SplitPatternOptions(" ", max_splits=1)


def arrow_value(value: Any, type: Type) -> Any:
    """A fixed value as Arrow takes it."""
    if value is None or not type.is_exact_number or type.name == "int":
        return value
    return format_value(value, type) if type == NUMERIC else Decimal(value)


def spread(value: Any, rows: int) -> pa.Array:
    return pa.repeat(value, rows) if isinstance(value, pa.Scalar) else value


def term_parts(terms: pa.Array) -> tuple[pa.Array, pa.Array]:
    """The kinds and the texts."""
    parts = pc.split_pattern(terms, options=_FIRST_SPACE)
    return pc.list_element(parts, 0), pc.list_element(parts, 1)


def _concat(*texts: Any) -> Any:
    return pc.call_function("binary_join_element_wise", [*texts, _NOTHING])


def _case(*values: Any) -> Any:
    *arms, result = values
    for when, value in zip(arms[-2::-2], arms[::-2], strict=True):
        result = pc.if_else(pc.coalesce(when, _FALSE), value, result)
    return result


def _resolve(texts: Any, base: Any) -> Any:
    return pc.if_else(pc.match_substring_regex(texts, conversions.SCHEME), texts, _concat(base, texts))


_KERNELS: dict[str, Callable[..., Any]] = {
    "and": lambda *values: reduce(pc.and_kleene, values),
    "or": lambda *values: reduce(pc.or_kleene, values),
    "not": pc.invert,
    "bound": pc.is_valid,
    "is_true": lambda values: pc.coalesce(values, _FALSE),
    "same": pc.equal,
    "case": _case,
    "concat": _concat,
    "pack": lambda kinds, texts: _concat(kinds, _SPACE, texts),
    "kind": lambda terms: term_parts(terms)[0],
    "encode": encode_array,
    "resolve": _resolve,
    "tag": lambda tags: pc.replace_substring(pc.utf8_lower(tags), " ", "_"),
}


def _kernel(op: Op) -> Callable[..., Any]:
    source = op.args[0].type
    if op.name == "text" and source == TERM:
        return lambda terms: term_parts(terms)[1]
    if op.name == "text" or (op.name == "cast" and op.type == NUMERIC):
        return lambda values: format_array(values, source)
    return (lambda values: values.cast(op.type.arrow)) if op.name == "cast" else _KERNELS[op.name]


def evaluator(scalar: Scalar, places: Mapping[Column, int]) -> Evaluator:
    type = scalar.type
    if isinstance(scalar, Column):
        place = places[scalar]
        return lambda arrays, _: arrays[place]
    if isinstance(scalar, Param):
        return lambda _, arguments: pa.scalar(arrow_value(arguments[scalar], type), type.arrow)
    if isinstance(scalar, Const) or scalar.name == "hint":
        value = pa.scalar(arrow_value(scalar.value, type), type.arrow) if isinstance(scalar, Const) else _TRUE
        return lambda _, __: value
    kernel, operands = _kernel(scalar), [evaluator(argument, places) for argument in scalar.args]
    return lambda arrays, arguments: kernel(*[operand(arrays, arguments) for operand in operands])
