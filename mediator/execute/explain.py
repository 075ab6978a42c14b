"""A program as steps: each native query, and what the local engine does with their rows."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, TypeAlias

from mediator.execute.federation import Federation
from mediator.execute.leaves import Leaf
from mediator.execute.program import Program, Stage
from mediator.execute.run import Call
from mediator.execute.steps import Statement, Step
from mediator.plan.estimates import Estimator
from mediator.plan.links import Link
from mediator.plan.nodes import Fragment, Node, Rows, Scan

if TYPE_CHECKING:
    from mediator.execute.trino.part import Part

Calls: TypeAlias = dict[Node, list[Call]]


def steps_of(program: Program, calls: Calls | None) -> list[Step]:
    steps: list[Step] = []
    if program.check:
        title = "First, a check that these keys are still numbers, which rules out some templates:"
        steps.append(Step("group", title, steps_of(program.check, calls)))
    if program.shortcut:
        title = "First, on a sample, which will do if it fills the limit:"
        steps += Step("group", title, steps_of(program.shortcut, calls)), Step("note", "Otherwise:")
    if program.hopeful:
        for checks in program.premises:
            title = "If one of these finds no row with a template's separator inside a value:"
            steps.append(Step("group", title, [step for check in checks for step in steps_of(check, calls)]))
        steps += Step("group", "Then:", steps_of(program.hopeful, calls)), Step("note", "Otherwise:")
    stages = [_stage(stage, calls) for stage in program.stages]
    if len(stages) > 1:
        sliced = program.plan.limit or program.plan.offset
        manner = "in turn, as far as the limit needs" if sliced else "side by side"
        stages = [Step("group", f"Union of {len(stages):,} parts, read {manner}", stages)]
    return steps + (stages or [Step("note", "No solution is possible, so no source is asked.")])


def outline_of(program: Program, may_name: Callable[[str], bool]) -> list[Step]:
    """Only the sources, for a user who may see a part of them."""
    nodes = (node for output in program.plan.outputs for node in output.node.walk())
    sources = sorted({node.source for node in nodes if isinstance(node, Fragment) and may_name(node.source)})
    return [
        Step("note", f"Sources asked: {', '.join(sources) or 'none'}"),
        Step("note", "Native queries are not shown to a limited user."),
    ]


def _stage(stage: Stage, calls: Calls | None) -> Step:
    if isinstance(work := stage.work, Leaf):
        return _leaf(None, work, None, [], calls)
    if isinstance(work, Federation):
        return _local(work, calls)
    if work:
        return _part(None, work, calls)
    return Step("note", "One solution of constants, so no source is asked.")


def _local(federation: Federation, calls: Calls | None) -> Step:
    return Step("local", "Local engine", list(_inputs(federation, calls)), [Statement(federation.query.text)])


def _values(name: str, values: Rows) -> Step:
    return Step("values", f"VALUES, {len(values.rows):,} rows", input=name, rows=len(values.rows))


def _part(name: str | None, part: "Part", calls: Calls | None) -> Step:
    statement = Statement(part.query.text)
    for call in (calls or {}).get(part.fragment, ()):
        if call.query is not part.query:
            note = Step("note", f"Trino was not used: {call.query.text}")
            return replace(step := _local(part.direct, calls), steps=[note, *step.steps], input=name)
        statement = Statement(part.query.text, None, call.rows, call.seconds)
    inputs = []
    for node, alias in part.names.items():
        if isinstance(node, Rows):
            inputs.append(_values(alias, node))
        elif reading := part.readings.get(node):
            step = _leaf(alias, part.leaves[node], None, [], None)
            inputs.append(
                replace(step, title=f"{step.title}, read by Trino", statements=[Statement(reading.text)])
            )
        else:
            step = _leaf(alias, part.leaves[node], None, [], calls)
            inputs.append(replace(step, title=f"{step.title}, passed to Trino"))
    return Step("trino", "Trino", inputs, [statement], name)


def _inputs(federation: Federation, calls: Calls | None) -> Iterator[Step]:
    names = federation.names
    sizes: dict[Node, float] = {node: len(node.rows) for node in federation.values}
    yield from (_values(names[values], values) for values in federation.values if values in names)
    for node, link in federation.scheduler.waits(federation.leaves, sizes).items():
        providers = [names.get(place.leaf, "the query") for place in link.providers] if link else []
        if isinstance(leaf := federation.leaves[node], Leaf):
            yield _leaf(names[node], leaf, link, list(dict.fromkeys(providers)), calls)
        else:
            yield _part(names[node], leaf, calls)


def _leaf(name: str | None, leaf: Leaf, link: Link | None, providers: list[str], calls: Calls | None) -> Step:
    fragment = leaf.fragment
    scans = [node.table.name for node in fragment.plan.walk() if isinstance(node, Scan)]
    tables = list(dict.fromkeys(scans))
    count = "1 scan" if len(scans) == 1 else f"{len(scans)} scans"
    title = f"Source {fragment.source} ({leaf.source.config.kind}), {count} ({', '.join(tables)})"
    rows = None
    if link:
        title += f", bind join: look-up by the keys of {', '.join(providers)}"
        title += ", and of each step of the path" * bool(link.onward)
    else:
        rows = round(Estimator(fragment).rows(fragment))
        title += f", about {rows:,} rows"
    if calls is None:
        statements = [Statement(leaf.query((link.consumer.value,) if link else ()).text)]
    else:
        statements = [Statement(x.query.text, x.keys, x.rows, x.seconds) for x in calls.get(fragment, ())]
    return Step("source", title, [], statements, name, fragment.source, tables, providers, rows)
