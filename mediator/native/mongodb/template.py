"""Pipelines with holes for a query's constants."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import islice
from typing import Any

from mediator.native.mongodb.values import BinaryValue, DateValue, ObjectIdValue
from mediator.plan.parameters import Arguments, Const, Fixed, Param
from mediator.terms.types import Type

NATIVE = Type("native")
"""The type of a parameter whose value is part of a pipeline."""
Filler = Callable[[Arguments, bool], Any]
"""From a run's arguments, and whether lists of keys are to be sent."""


@dataclass(frozen=True, slots=True)
class Hole:
    param: Param
    shown: str = field(default="?", compare=False)
    lists: tuple[Fixed, ...] = field(default=(), compare=False)
    """Where it is a filter by keys, those. They may be too many for one command."""


def hole(fixed: Fixed, shown: str = "?", *, lists: tuple[Fixed, ...] = ()) -> Any:
    return fixed.value if isinstance(fixed, Const) else Hole(fixed, shown, lists)


def filler(template: Any, freeze: Callable[[Any], Any]) -> Filler:
    """Only what is on the way to a hole is made anew for each run. Other documents are frozen now."""
    if isinstance(template, Hole):
        param, is_list = template.param, bool(template.lists)
        return lambda arguments, lists: arguments[param] if lists or not is_list else {}
    fixed, inner = template.copy(), []
    for key, part in template.items() if isinstance(template, dict) else enumerate(template):
        if any(holes(part)):
            inner.append((key, filler(part, freeze)))
        elif isinstance(part, dict):
            fixed[key] = freeze(part)

    def filled(arguments: Arguments, lists: bool) -> Any:
        copy = fixed.copy()
        for key, fill in inner:
            copy[key] = fill(arguments, lists)
        return copy

    return filled


def _parts(template: Any) -> Iterator[Any]:
    pending = [template]
    while pending:
        yield (part := pending.pop())
        if isinstance(part, dict | list):
            pending += part.values() if isinstance(part, dict) else part


def holes(template: Any) -> Iterator[Hole]:
    return (part for part in _parts(template) if isinstance(part, Hole))


def is_larger(template: Any, most: int) -> bool:
    """Whether it has more parts than that, counting one that is shared each time."""
    return any(True for _ in islice(_parts(template), most, None))


def render(template: Any) -> str:
    """In the shell's syntax."""
    match template:
        case Hole():
            return template.shown
        case dict():
            return "{" + ", ".join(f"{render(key)}: {render(part)}" for key, part in template.items()) + "}"
        case list():
            return f"[{', '.join(map(render, template))}]"
        case Decimal():
            return f'Decimal128("{template}")'
        case DateValue():
            return f"new Date({template.milliseconds})"
        case ObjectIdValue():
            return f'ObjectId("{template.hex}")'
        case BinaryValue():
            return f'HexData({template.subtype}, "{template.data.hex()}")'
        case str() | int() | float() | None:
            return json.dumps(template, ensure_ascii=False)
    return repr(template)
