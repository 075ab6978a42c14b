"""Constants of a query that a plan takes as parameters.

Planning reads a parameter only through `observe`, which records what it saw as a guard. A cached plan
serves any query whose constants pass the same guards, so the cache's key cannot miss a dependency.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, ClassVar, TypeAlias

from mediator.terms.types import Type


@dataclass(frozen=True, slots=True)
class Const:
    """A value known when planning. None is NULL, a TERM is packed, and a tuple is an array."""

    value: Any
    type: Type
    columns: ClassVar[frozenset[Any]] = frozenset()


@dataclass(frozen=True, slots=True, eq=False)
class Param:
    """A value, never NULL, that is known when the plan runs: `function` of `inputs`."""

    function: Callable[..., Any] | None
    """None where the value is put into the `Arguments` from outside."""
    inputs: tuple[Any, ...]
    type: Type
    trace: Trace | None = None
    columns: ClassVar[frozenset[Any]] = frozenset()


Fixed: TypeAlias = Const | Param


class Arguments(dict[Param, Any]):
    """The values of parameters in one run, each computed when first asked for."""

    def __missing__(self, param: Param) -> Any:
        assert param.function is not None
        value = self[param] = param.function(*[self[x] if type(x) is Param else x for x in param.inputs])
        return value

    def value(self, fixed: Fixed) -> Any:
        return self[fixed] if isinstance(fixed, Param) else fixed.value


class LateObservationError(Exception):
    """Something was first observed when the plan's guards were already fixed."""


class Trace:
    """What planning has seen of one query's constants."""

    def __init__(self, arguments: Arguments) -> None:
        self.guards: dict[Param, Any] = {}
        self.arguments: Arguments | None = arguments
        self._params: dict[Hashable, Param] = {}

    def param(self, function: Callable[..., Any] | None, inputs: tuple[Any, ...], type: Type) -> Param:
        key = (function, inputs, type)
        if key not in self._params:
            self._params[key] = Param(function, inputs, type, self)
        return self._params[key]

    def close(self) -> None:
        """Forgets the constants. From now on only what was already observed can be observed."""
        self.arguments = None


def derive(function: Callable[..., Any], type: Type, *inputs: Any) -> Fixed:
    """A function of fixed values and of plain, hashable ones."""
    plain = tuple(x.value if isinstance(x, Const) else x for x in inputs)
    trace = next((x.trace for x in plain if isinstance(x, Param)), None)
    return trace.param(function, plain, type) if trace else Const(function(*plain), type)


_OBSERVED = Type("observed")


def observe(function: Callable[..., Any], *inputs: Any) -> Any:
    """The value of a function of fixed values, on which the plan may then depend."""
    seen = derive(function, _OBSERVED, *inputs)
    if isinstance(seen, Const):
        return seen.value
    assert seen.trace is not None
    if seen not in seen.trace.guards:
        if seen.trace.arguments is None:
            raise LateObservationError
        seen.trace.guards[seen] = seen.trace.arguments[seen]
    return seen.trace.guards[seen]


def _is_none(value: object) -> bool:
    return value is None


def attempt(function: Callable[..., Any], type: Type, *inputs: Any) -> Fixed | None:
    """Like `derive`, for a function that gives None where it has no value."""
    derived = derive(function, type, *inputs)
    return None if observe(_is_none, derived) else derived
