"""Function calls in their long, short and inline forms."""

from __future__ import annotations

import re
from dataclasses import dataclass

from mediator.mapping.brackets import split_arguments
from mediator.mapping.yarrrml.tree import MAX_DEPTH, Value, keys

_CALL = keys("function fn f", "parameters pms", "mapping")
_PARAMETER = keys("parameter p", "value v", "from")
_INLINE = re.compile(r"\s*([^\s()$\"']+)\s*\((.*)\)\s*", re.DOTALL)
_NAMED = re.compile(r"([\w:.-]+)\s*=\s*(.*)", re.DOTALL)
_SIDES = {"s": "child", "subject": "child", "o": "parent", "object": "parent"}


@dataclass(frozen=True, slots=True)
class Argument:
    name: str
    """Without its prefix. Empty where only the order tells."""
    value: Value | Call
    side: str | None = None
    """In a join, "child" or "parent"."""


@dataclass(frozen=True, slots=True)
class Call:
    function: str
    """As written."""
    arguments: list[Argument]
    written: Value

    @property
    def name(self) -> str:
        return _local(self.function)


def _local(name: str) -> str:
    return re.split(r"[:#/]", name)[-1]


def read_call(value: Value) -> Call:
    fields = value.fields(_CALL) if value.is_mapping else {"function": value}
    if "function" not in fields:
        raise value.error("the key 'function' is missing")
    function = fields["function"]
    if "parameters" not in fields:
        return _inline(function, 0) or Call(function.text, [], function)
    return Call(function.text, [_argument(each) for each in fields["parameters"].items()], function)


def _argument(value: Value) -> Argument:
    if value.is_mapping:
        fields = value.fields(_PARAMETER)
    else:
        fields = dict(zip(("parameter", "value", "from", "more"), value.items(), strict=False))
    if "parameter" not in fields or "value" not in fields or "more" in fields:
        raise value.error("a parameter is [name, value], or [name, value, s] or [name, value, o] in a join")
    side = fields.get("from")
    if side and side.text not in _SIDES:
        raise side.error(f"'{side.text}' is neither s, for this mapping, nor o, for the other")
    inner = fields["value"]
    return Argument(
        _local(fields["parameter"].text),
        read_call(inner) if inner.is_mapping else inner,
        _SIDES[side.text] if side else None,
    )


def _inline(value: Value, depth: int) -> Call | None:
    """Reads `function(name = value, ...)`."""
    if not (call := _INLINE.fullmatch(value.text)):
        return None
    if depth > MAX_DEPTH:
        raise value.error(f"functions are nested more than {MAX_DEPTH} deep")
    arguments = []
    for text in split_arguments(call[2], value.error):
        name, text = named.groups() if (named := _NAMED.fullmatch(text)) else ("", text)
        is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "\"'"
        plain = value.holding(text[1:-1] if is_quoted else text)
        arguments.append(Argument(_local(name), plain if is_quoted else _inline(plain, depth + 1) or plain))
    return Call(call[1], arguments, value)
