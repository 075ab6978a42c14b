"""The end of a plan: the text of each term is built from raw columns, a batch at a time."""

from dataclasses import dataclass
from typing import NamedTuple

from mediator.plan import scalars as s
from mediator.plan.nodes import Extend, Node
from mediator.plan.parameters import Fixed
from mediator.plan.recipes import Binding
from mediator.plan.scalars import Column, Op, Scalar

_COLUMNAR = {
    "and",
    "or",
    "not",
    "bound",
    "is_true",
    "case",
    "hint",
    "text",
    "kind",
    "pack",
    "concat",
    "encode",
    "resolve",
    "tag",
}


def _is_columnar_op(op: Op) -> bool:
    """Whether `execute.columnar` computes it with Arrow's kernels."""
    if op.name == "cast":
        return op.type.is_exact_number
    return op.name in _COLUMNAR or (op.name == "same" and op.args[0].type.name in ("int", "text", "term"))


def is_columnar(scalar: Scalar) -> bool:
    return not isinstance(scalar, Op) or (_is_columnar_op(scalar) and all(map(is_columnar, scalar.args)))


class Use(NamedTuple):
    """A solution that each row gives where `when` is true."""

    when: Scalar
    terms: tuple[Binding, ...]


def compute_in_plan(node: Node, uses: list[Use]) -> tuple[Node, tuple[Use, ...]]:
    """Gives the plan a column for each part of the terms that is more than assembling text."""
    computed: dict[Scalar, Column] = {}

    def lift(scalar: Scalar) -> Scalar:
        if is_columnar(scalar) or not isinstance(scalar, Op):
            return scalar
        if _is_columnar_op(scalar):
            return s.rebuild(scalar, map(lift, scalar.args))
        return computed.setdefault(scalar, Column(scalar.type))

    lifted = tuple(Use(lift(use.when), tuple(binding.map(lift) for binding in use.terms)) for use in uses)
    return Extend(node, {column: value for value, column in computed.items()}) if computed else node, lifted


@dataclass(frozen=True, eq=False)
class Output:
    node: Node
    """One fragment, or a plan for the local engine with fragments as leaves."""
    header: tuple[Column, ...]
    uses: tuple[Use, ...]


@dataclass(frozen=True, eq=False)
class Plan:
    """The rows of the outputs, one after the other, cut to the window."""

    outputs: tuple[Output, ...]
    offset: Fixed | None = None
    limit: Fixed | None = None
    shortcut: "Plan | None" = None
    """A quicker plan that finds only some of the solutions. It will do if it finds `enough`."""
    enough: Fixed | None = None
    hopeful: "Plan | None" = None
    """A cheaper plan that gives the same solutions if all of `premises` hold."""
    premises: tuple[tuple["Plan", ...], ...] = ()
    """A premise holds if one of its plans has no row."""
    check: "Plan | None" = None
    """Runs first, and reads the numeric keys on which the plan rests, unless its one statement does."""
