"""A program as text: each native query, and what the local engine does with their rows."""

from collections.abc import Callable, Iterator
from textwrap import indent
from typing import TypeAlias

from mediator.execute.federation import Federation
from mediator.execute.leaves import Leaf
from mediator.execute.program import Program, Stage
from mediator.execute.run import Call
from mediator.plan.estimates import Estimator
from mediator.plan.links import Link
from mediator.plan.nodes import Fragment, Node, Scan

Calls: TypeAlias = dict[Node, list[Call]]

_INDENT = "  "


def render(program: Program, calls: Calls | None) -> str:
    return "".join(f"{line}\n" for line in _program(program, calls))


def outline_of(program: Program, may_name: Callable[[str], bool]) -> str:
    """Only the sources, for a user who may see a part of them."""
    nodes = (node for output in program.plan.outputs for node in output.node.walk())
    sources = sorted({node.source for node in nodes if isinstance(node, Fragment) and may_name(node.source)})
    return f"Sources asked: {', '.join(sources) or 'none'}\nNative queries are not shown to a limited user.\n"


def _nested(lines: Iterator[str]) -> Iterator[str]:
    return (indent(line, _INDENT) for line in lines)


def _program(program: Program, calls: Calls | None) -> Iterator[str]:
    if program.shortcut:
        yield "First, on a sample, which will do if it fills the limit:"
        yield from _nested(_program(program.shortcut, calls))
        yield "Otherwise:"
    if program.hopeful:
        for checks in program.premises:
            yield "If one of these finds no row with a template's separator inside a value:"
            yield from _nested(line for check in checks for line in _program(check, calls))
        yield "Then:"
        yield from _nested(_program(program.hopeful, calls))
        yield "Otherwise:"
    if not program.stages:
        yield "No solution is possible, so no source is asked."
    elif len(program.stages) == 1:
        yield from _stage(program.stages[0], calls)
    else:
        manner = (
            "in turn, as far as the limit needs"
            if program.plan.limit or program.plan.offset
            else "side by side"
        )
        yield f"Union of {len(program.stages):,} parts, read {manner}"
        for stage in program.stages:
            yield from _nested(_stage(stage, calls))


def _stage(stage: Stage, calls: Calls | None) -> Iterator[str]:
    if isinstance(work := stage.work, Leaf):
        yield from _leaf("", work, None, "", calls)
    elif isinstance(work, Federation):
        yield "Local engine"
        yield _INDENT + work.query.text
        yield from _nested(_inputs(work, calls))
    else:
        yield "One solution of constants, so no source is asked."


def _inputs(federation: Federation, calls: Calls | None) -> Iterator[str]:
    names = federation.names
    yield from (
        f"{names[node]}: VALUES, {len(node.rows):,} rows" for node in federation.values if node in names
    )
    waits = federation.scheduler.waits(
        federation.leaves, {node: len(node.rows) for node in federation.values}
    )
    for node, link in waits.items():
        providers = (
            dict.fromkeys(names.get(place.leaf, "the query") for place in link.providers) if link else ()
        )
        yield from _leaf(f"{names[node]}: ", federation.leaves[node], link, ", ".join(providers), calls)


def _leaf(label: str, leaf: Leaf, link: Link | None, providers: str, calls: Calls | None) -> Iterator[str]:
    fragment = leaf.fragment
    scans = [node.table.name for node in fragment.plan.walk() if isinstance(node, Scan)]
    count = "1 scan" if len(scans) == 1 else f"{len(scans)} scans"
    head = f"{label}Source {fragment.source} ({leaf.source.config.kind}), {count}"
    head += f" ({', '.join(dict.fromkeys(scans))})"
    if link:
        head += f", bind join: look-up by the keys of {providers}" + ", and of each step of the path" * bool(
            link.onward
        )
    else:
        head += f", about {Estimator(fragment).rows(fragment):,.0f} rows"
    yield head
    if calls is None:
        yield indent(leaf.query((link.consumer.value,) if link else ()).text, _INDENT)
        return
    for call in calls.get(fragment, ()):
        yield indent(call.query.text, _INDENT)
        keys = "" if call.keys is None else f"{call.keys:,} keys, "
        yield f"{_INDENT}-> {keys}{call.rows:,} rows in {call.seconds * 1000:.1f} ms"
    if fragment not in calls:
        yield f"{_INDENT}-> not needed"
