"""A plan as people read it: a tree of steps, for text and for the page's picture."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from textwrap import indent
from typing import Literal

_INDENT = "  "


@dataclass(frozen=True, slots=True)
class Statement:
    """A native query. Once it has run, it has its rows and time."""

    text: str
    keys: int | None = None
    rows: int | None = None
    seconds: float | None = None


@dataclass(frozen=True, slots=True)
class Step:
    kind: Literal["source", "local", "trino", "values", "group", "note", "result"]
    title: str
    steps: list["Step"] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    """A source that was not needed has none."""
    input: str | None = None
    """What the local engine's SQL calls its rows."""
    source: str | None = None
    tables: list[str] = field(default_factory=list)
    keys_of: list[str] = field(default_factory=list)
    """In a bind join, the inputs whose keys it is sent."""
    rows: int | None = None
    """For a source, the estimate."""
    seconds: float | None = None


def result_step(rows: int, seconds: float) -> Step:
    return Step("result", f"Result: {rows:,} rows in {seconds * 1000:.1f} ms", rows=rows, seconds=seconds)


def as_text(steps: Iterable[Step]) -> str:
    return "".join(f"{line}\n" for step in steps for line in _lines(step))


def _lines(step: Step) -> Iterator[str]:
    if step.kind == "result":
        yield ""
    yield f"{step.input}: {step.title}" if step.input else step.title
    for statement in step.statements:
        yield indent(statement.text, _INDENT)
        if statement.seconds is not None:
            keys = "" if statement.keys is None else f"{statement.keys:,} keys, "
            yield f"{_INDENT}-> {keys}{statement.rows:,} rows in {statement.seconds * 1000:.1f} ms"
    if step.kind == "source" and not step.statements:
        yield f"{_INDENT}-> not needed"
    yield from (indent(line, _INDENT) for inner in step.steps for line in _lines(inner))
