"""Plans as Cypher statements, whose records are lists of rows."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from mediator.native.cypher import stored as t
from mediator.native.cypher.access import access
from mediator.native.cypher.patterns import OWN_VARIABLE
from mediator.native.cypher.pipeline import Pipeline, subquery
from mediator.native.cypher.statement import Cause, Manner, Parameter, Statement, Surprise, probes
from mediator.native.cypher.stored import Reading
from mediator.native.cypher.tables import Index, Property
from mediator.native.cypher.values import ENCODED, Value, lexical, respelt, switch, typed
from mediator.native.cypher.writer import arms, either, write
from mediator.native.query import UnsupportedError
from mediator.plan import nodes as n
from mediator.plan.estimates import Estimator
from mediator.plan.scalars import Column, in_order
from mediator.terms.types import Type

CHUNK_ROWS = 4096
_MANY_ROWS = 50_000
"""From here on, the server collects a page of rows at a time."""
_CAREFUL = Manner(hopeful=False)


@dataclass(frozen=True, slots=True)
class Output:
    type: Type
    pending: bool
    """Whether a list stands for a row for each distinct element."""
    encoded: bool
    stored: Property | None
    reading: Reading | None
    spelt_as: str = ""
    """A datatype. A string is then the lexical form of such a literal, and any other value is in a list."""


@dataclass(frozen=True, slots=True)
class Cypher:
    """A record holds a list of rows or, before any such, the place in `guards` of an index that changed."""

    text: str
    parameters: dict[str, Parameter]
    outputs: tuple[Output, ...]
    """The columns asked for, then any whose lists only multiply the rows."""
    guards: tuple[Index, ...]
    surprises: tuple[Surprise, ...]


@dataclass(eq=False)
class CypherQuery:
    node: n.Node
    columns: tuple[Column, ...]
    manner: Manner = field(default_factory=Manner)
    """The one to try first."""
    _written: dict[Manner, Cypher] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return self.written(self.manner).text

    def written(self, manner: Manner) -> Cypher:
        if manner not in self._written:
            found = _statement(self.node, self.columns, manner)
            self._written[manner] = found or self.written(replace(manner, hopeful=False))
        return self._written[manner]


class CypherTranslator:
    def supports(self, node: n.Node) -> bool:
        try:
            statement = Statement(_CAREFUL, choosy=True)
            write(Pipeline(statement), node)
        except UnsupportedError:
            return False
        return True

    def translate(self, node: n.Node, columns: tuple[Column, ...]) -> CypherQuery:
        query = CypherQuery(node, columns)
        query.written(query.manner)
        return query


def _output(column: Column, value: Value, *, may_spell: bool) -> tuple[Value, Output]:
    """The driver takes many times longer over a date or a time than over its text."""
    output = Output(column.type, value.pending, bool(value.types & ENCODED), value.stored, value.reading)
    usual = value.stored.usual if value.stored and may_spell and not output.encoded else None
    for name in (t.DATE, t.LOCAL_DATETIME, t.ZONED_DATETIME):
        as_stored = respelt(replace(value, types=frozenset({name})))
        if usual == frozenset({name}) and name in value.types and as_stored.types == {name}:
            cypher = switch(value, {name: lexical(typed("{v}", name))}, "[{v}]")
            return replace(value, cypher=cypher), replace(output, spelt_as=t.DATATYPES[name])
    return value, output


def _chunks(values: Sequence[Value]) -> str:
    row = ", ".join(value.cypher for value in values)
    return (
        f"WITH collect([{row}]) AS every\n"
        f"UNWIND range(0, size(every) - 1, {CHUNK_ROWS}) AS at RETURN every[at..at + {CHUNK_ROWS}] AS rows"
    )


def _collected(pipeline: Pipeline, values: Sequence[Value], node: n.Node) -> tuple[str, str]:
    """The clauses that run before the first record is sent, and those that run later."""
    if not pipeline.statement.manner.collected:
        return "", pipeline.text(f"RETURN [[{', '.join(value.cypher for value in values)}]] AS rows")
    rows, cut = Estimator(node).rows(node), pipeline.cut
    start = access(node, [], {})
    if not cut or max(cut.rows, rows * min(1.0, start.rows / max(cut.rows, 1.0))) < _MANY_ROWS:
        return pipeline.text(_chunks(values)), ""
    rest = "\n".join([*map(str, pipeline.clauses[cut.clauses :]), _chunks(values)])
    used = set(OWN_VARIABLE.findall(rest))
    kept = [variable for variable in cut.variables if variable in used] or list(cut.variables[:1])
    size = max(1, min(CHUNK_ROWS, int(CHUNK_ROWS * cut.rows / rows)))
    first = "\n".join(map(str, pipeline.clauses[: cut.clauses]))
    held, opened = f"[{', '.join(kept)}]", ", ".join(f"row[{at}] AS {x}" for at, x in enumerate(kept))
    opened = f"row WITH {opened}"
    # One that a MATCH made is never null, which `collect` would drop, and alone it takes less memory.
    if len(kept) == 1 and not re.search(rf"AS {kept[0]}\b", first):
        held = opened = kept[0]
    page = subquery("CALL (found, page)", f"UNWIND found[page..page + {size}] AS {opened}\n{rest}")
    pages = f"UNWIND range(0, size(found) - 1, {size}) AS page\n{page}\nRETURN rows"
    return f"{first}\nWITH collect({held}) AS found", pages


def _statement(node: n.Node, columns: tuple[Column, ...], manner: Manner) -> Cypher | None:
    """None if it is hopeful, and could be disappointed after sending rows."""
    statement = Statement(manner)
    pipeline = Pipeline(statement)
    if type(node) is n.Union and Estimator(node).rows(node) >= _MANY_ROWS and set(columns) <= node.columns:
        columns = (*columns, *(x for x in node.header if x not in columns))
        places = [node.header.index(column) for column in columns]
        written = [(inner, [found[place] for place in places]) for inner, found in arms(pipeline, node, [])]
        parts = [_collected(*pair, arm.input) for pair, arm in zip(written, node.arms, strict=True)]
        united = [either("", alike) for alike in zip(*(found for _, found in written), strict=True)]
        outputs = [_output(*pair, may_spell=False) for pair in zip(columns, united, strict=True)]
    else:
        write(pipeline, node)
        lists = (x for x in in_order(node.columns) if x not in columns and pipeline.values[x].pending)
        outputs = [_output(x, pipeline.values[x], may_spell=True) for x in (*columns, *lists)]
        parts = [_collected(pipeline, [value for value, _ in outputs], node)]
    late = "".join([parts[0][1], *(text for part in parts[1:] for text in part)])
    for (cause, _), number in statement.surprises.items():
        if cause is Cause.UNSAMPLED_TYPE and f"'unexpected {number}: '" in late:
            return None
    checks = [
        f"{probe} RETURN {number} AS rows"
        for number, (index, strict) in enumerate(statement.guards.items())
        for probe in probes(index, strict=strict)
    ]
    text = "\nUNION ALL\n".join([*checks, *("\n".join(filter(None, part)) for part in parts)])
    used = set(re.findall(r"\$(p[0-9]+)", text))
    return Cypher(
        statement.completed(text),
        {name: parameter for parameter, name in statement.parameters.items() if name in used},
        tuple(output for _, output in outputs),
        tuple(statement.guards),
        tuple(statement.surprises),
    )
