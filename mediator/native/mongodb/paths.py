"""References and iterators: dotted paths, or JSONPath made of names, positions and wildcards."""

import re
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import TypeAlias

from mediator.errors import MappingError


class Wildcard(Enum):
    ELEMENTS = "[*]"
    MEMBERS = "*"


Step: TypeAlias = str | int | Wildcard

_STEP = re.compile(
    r"""\.?\[\s*(?:(?P<elements>\*)|(?P<position>-?[0-9]{1,9})"""
    r"""|(?P<quote>['"])(?P<quoted>(?:\\.|(?!(?P=quote))[^\\\x00])+)(?P=quote))\s*\]"""
    r"""|\.(?:(?P<members>\*)|"(?P<delimited>[^"\x00]+)"|(?P<name>[^.\[\]\x00]+))"""
)
_START = re.compile(r"[$@^](?=[.\[]|\Z)")
_ESCAPE = re.compile(r"\\(.)")
_OWN_NAME = re.compile(r"~(?:[0-9]+|part|odd|none)")
_IN_REFERENCE = ("$id", "$ref", "$db")


def is_plain(step: Step, place: int) -> bool:
    """Whether MongoDB's dotted notation means just this name."""
    if not isinstance(step, str) or step.isdigit() or "." in step:
        return False
    return step[0] != "$" or (place > 0 and step in _IN_REFERENCE)


@dataclass(frozen=True)
class Path:
    """A name enters an array that it meets, and so does the end. Only `[*]` enters an array within that."""

    steps: tuple[Step, ...]

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The longest start that the server can follow."""
        end = next((i for i, step in enumerate(self.steps) if not is_plain(step, i)), len(self.steps))
        return tuple(map(str, self.steps[:end]))

    @cached_property
    def dotted(self) -> str | None:
        """The whole path, if the server can follow it."""
        return ".".join(names) if len(names := self.names) == len(self.steps) > 0 else None

    def __str__(self) -> str:
        return self.dotted or "$" + "".join(
            f"[{step!r}]" if not isinstance(step, Wildcard) else "[*]" if step is Wildcard.ELEMENTS else ".*"
            for step in self.steps
        )


def _steps(written: str) -> list[Step]:
    text = written[1:] if _START.match(written) else written if written[:1] == "[" else "." + written
    steps: list[Step] = []
    position = 0
    while position < len(text):
        if not (step := _STEP.match(text, position)):
            raise MappingError(
                f"'{written}' is not a path of names, positions and *; for anything more, map a pipeline"
            )
        position = step.end()
        if step["elements"] or step["members"]:
            steps.append(Wildcard.ELEMENTS if step["elements"] else Wildcard.MEMBERS)
        elif step["position"]:
            steps.append(int(step["position"]))
        else:
            steps.append(step["delimited"] or step["name"] or _ESCAPE.sub(r"\1", step["quoted"]))
    if steps and _OWN_NAME.fullmatch(str(steps[0])):
        raise MappingError(f"'{written}': pipelines keep such names for their own use")
    return steps


def _without_implied(steps: list[Step]) -> tuple[Step, ...]:
    """`a[*].b` is `a.b`, and `a[*]` is `a`."""
    before, after = ["", *steps], [*steps[1:], ""]
    return tuple(
        step
        for step, previous, following in zip(steps, before, after, strict=False)
        if not (step is Wildcard.ELEMENTS and isinstance(previous, str) and isinstance(following, str))
    )


def iterator_names(written: str) -> tuple[str, ...]:
    """The names that lead to the rows. A collection is the array that `$[*]` enters."""
    names = (path := Path(_without_implied(_steps(written)))).names
    if len(names) < len(path.steps):
        raise MappingError(
            f"the iterator '{written}' is more than field names and [*]; for that, map a pipeline"
        )
    return names


def reference_path(written: str, iterator: tuple[str, ...]) -> Path:
    """The path from the top of a document in which each iterated array has become one of its elements."""
    start = () if written[:1] == "^" and _START.match(written) else iterator
    return Path((*start, *_without_implied(_steps(written))))
