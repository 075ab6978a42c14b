"""JSONPath and dotted paths. Names, indexes and wildcards are followed here, and the rest by a library."""

import re
from collections.abc import Callable, Iterator
from types import EllipsisType
from typing import Any, NamedTuple, TypeAlias

from mediator.errors import MappingError
from mediator.sources.sql.tables import identifier

Step: TypeAlias = str | int | EllipsisType

# Looser than RFC 9535, as older mappings are: `$.[*]`, `$.first name`, `$.first-name`.
_STEP = re.compile(
    r"""\.?\[\s*(?:\*|(?P<index>0|-?[1-9][0-9]{0,14})|(?P<quote>['"])(?P<quoted>[^'"\\]*)(?P=quote))\s*\]"""
    r"""|\.(?:\*|"(?P<delimited>[^"]+)"|(?P<name>[^.\[\]*][^.\[\]]*))"""
)
_NEEDLESS_DOT = re.compile(r"""('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\.\.)|\.(?=\[)""")
_ROOT = re.compile(r"[$@](?=[.\[]|\Z)")


class Path(NamedTuple):
    find: Callable[[Any], list[Any]]
    steps: tuple[Step, ...] | None
    """None for a path that is not simple."""
    is_jsonpath: bool
    """Otherwise arrays are entered wherever they are met."""

    @property
    def is_singular(self) -> bool:
        return self.is_jsonpath and self.steps is not None and ... not in self.steps


def _steps(text: str) -> tuple[Step, ...] | None:
    steps: list[Step] = []
    while text:
        if not (step := _STEP.match(text)):
            return None
        names = [x for x in step.group("quoted", "delimited", "name") if x is not None]
        steps.append(int(step["index"]) if step["index"] else names[0] if names else ...)
        text = text[step.end() :]
    return tuple(steps)


def _selected(values: list[Any], step: Step) -> list[Any]:
    if isinstance(step, str):
        return [x[step] for x in values if isinstance(x, dict) and step in x]
    if isinstance(step, int):
        return [x[step] for x in values if isinstance(x, list) and -len(x) <= step < len(x)]
    return [
        y for x in values if isinstance(x, dict | list) for y in (x.values() if isinstance(x, dict) else x)
    ]


def _elements(values: list[Any]) -> Iterator[Any]:
    for value in values:
        if isinstance(value, list):
            yield from _elements(value)
        else:
            yield value


def _compiled(text: str, written: str) -> Callable[[Any], list[Any]]:
    import jsonpath_rfc9535 as jsonpath

    try:
        query = jsonpath.compile("$" + _NEEDLESS_DOT.sub(lambda match: match[1] or "", text))
    except (jsonpath.JSONPathError, RecursionError, ValueError) as error:
        raise MappingError(f"'{written}' is not a JSONPath: {error}") from None

    def find(value: Any) -> list[Any]:
        try:
            return [node.value for node in query.finditer(value)]
        except jsonpath.JSONPathError as error:
            raise MappingError(f"'{written}' can't be followed: {error}") from None

    return find


def _below_root(written: str) -> str:
    return written[1:] if _ROOT.match(written) else written if written[:1] in ("[", ".") else "." + written


def jsonpath(written: str) -> Path:
    text = _below_root(written)
    if (steps := _steps(text)) is None:
        return Path(_compiled(text, written), None, True)

    def find(value: Any) -> list[Any]:
        values = [value]
        for step in steps:
            values = _selected(values, step)
        return values

    return Path(find, steps, True)


def reference(written: str) -> Path:
    """What does not start with `$` is a key if the row has that very one, and else a path."""
    if _ROOT.match(written):
        return jsonpath(written)
    key = identifier(written)
    steps = (key.text,) if key.quoted else _steps(_below_root(written))
    complex = (
        jsonpath(written).find
        if steps is None and re.search(r"\[\s*\?|\.\.\w|\[[\d:,-]+\]", written)
        else None
    )

    def find(row: Any) -> list[Any]:
        if isinstance(row, dict) and key.text in row:
            values = [row[key.text]]
        elif steps is None:
            values = complex(row) if complex else []
        else:
            values = [row]
            for step in steps:
                values = _selected(list(_elements(values)) if isinstance(step, str) else values, step)
        return values if len(values) == 1 and not isinstance(values[0], list) else list(_elements(values))

    return Path(find, steps, False)
