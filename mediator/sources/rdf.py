"""RDF files, and the ontology's own triples. Each predicate is a table, so patterns find theirs by rule."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncGenerator, Collection, Iterable
from contextlib import aclosing
from typing import TYPE_CHECKING

import pyarrow as pa

from mediator.config import SourceConfig
from mediator.errors import MappingError
from mediator.mapping.model import LogicalTable, Reference, Rule, TermMap, TermSource
from mediator.mapping.rdf import Quad, read_rdf
from mediator.native.sql.duckdb import DuckDb
from mediator.native.sql.translator import SqlQuery, SqlTranslator
from mediator.plan.catalogue import Field, Table
from mediator.plan.parameters import Arguments
from mediator.sources.source import Source
from mediator.sources.sql.tables import ColumnTable
from mediator.terms.term import BLANK, IRI, Term, iri, literal
from mediator.terms.types import TERM, TEXT
from mediator.terms.vocabulary import RDF_TYPE

if TYPE_CHECKING:
    from mediator.sources.duckdb.database import Connection, Database

_MOST_KINDS = 3
"""Of one predicate's literals. With more, they share a table."""
_MOST_GRAPHS = 32
_MIXED = ""


def _term_map(kind: str, column: str) -> TermMap:
    if kind in (IRI, BLANK):
        return TermMap(Reference(column), "iri" if kind == IRI else "blank")
    if kind[:1] == "@":
        return TermMap(Reference(column), "literal", language=literal(kind[1:]))
    return TermMap(Reference(column), "literal", datatype=iri(kind) if kind else None)


class RdfSource(Source[SqlQuery]):
    def __init__(self, config: SourceConfig, quads: Iterable[Quad] | None = None) -> None:
        super().__init__(config)
        self.translator = SqlTranslator(DuckDb())
        self._quads = quads
        self._rules: list[Rule] | None = None
        self._tables: dict[LogicalTable, Table] = {}
        self._columns: dict[str, list[object]] = {"part": [], "s": [], "o": [], "g": []}
        self._database: Database | None = None

    async def rules(self) -> list[Rule]:
        if self._rules is None:
            self._rules = await asyncio.to_thread(self._partition)
        return self._rules

    def _partition(self) -> list[Rule]:
        quads = dict.fromkeys(read_rdf(self.config.path) if self.config.path else self._quads or ())
        self._quads = None
        default = iri(self.config.graph) if self.config.graph else None
        few_graphs = len({quad[3] for quad in quads}) <= _MOST_GRAPHS
        kinds: dict[Term, set[str]] = defaultdict(set)
        for _, predicate, object, _ in quads:
            if object.is_literal:
                kinds[predicate].add(object.kind)
        parts: dict[tuple[str, Term, Term | str, Term | str | None], set[tuple[str, str, str]]] = defaultdict(
            set
        )
        for subject, predicate, object, graph in quads:
            mixed = object.is_literal and len(kinds[predicate]) > _MOST_KINDS
            what = (
                object if predicate.text == RDF_TYPE and object.is_iri else _MIXED if mixed else object.kind
            )
            where = default if graph is None else graph if few_graphs else graph.kind
            row = (
                subject.text,
                object.pack() if mixed else object.text,
                graph.text if graph and not few_graphs else "",
            )
            parts[subject.kind, predicate, what, where].add(row)
        return [self._add(*key, sorted(rows)) for key, rows in parts.items()]

    def _add(
        self,
        kind: str,
        predicate: Term,
        what: Term | str,
        where: Term | str | None,
        rows: list[tuple[str, str, str]],
    ) -> Rule:
        """A text in place of a term is the kind of those in the rows."""
        part = len(self._tables)
        for column, values in zip(
            self._columns.values(), ([part] * len(rows), *zip(*rows, strict=True)), strict=True
        ):
            column += values
        fields = [Field(x, TERM if x == "o" and what == _MIXED else TEXT, nullable=False) for x in "sog"]
        logical = LogicalTable(self.config.name, str(part))
        table = ColumnTable(
            self.config.name, predicate.text, f"(SELECT * FROM quads WHERE part = {part})", fields
        )
        table.keys = (frozenset("s" + "o" * isinstance(what, str) + "g" * isinstance(where, str)),)
        table.rows = len(rows)
        self._tables[logical] = table
        object: TermSource = _term_map(what, "o") if isinstance(what, str) else what
        graph = _term_map(where, "g") if isinstance(where, str) else where
        return Rule(
            logical,
            _term_map(kind, "s"),
            predicate,
            object,
            graph,
            origin=str(self.config.path or self.config.name),
        )

    async def describe(self, wanted: Collection[LogicalTable]) -> dict[LogicalTable, Table | MappingError]:
        return {x: self._tables.get(x) or MappingError("an RDF file has no tables to map") for x in wanted}

    def _load(self, connection: "Connection") -> None:
        schema = pa.schema([("part", pa.int32()), *((name, pa.large_string()) for name in "sog")])
        connection.from_arrow(pa.table(self._columns, schema)).create("quads")
        self._columns.clear()

    async def run(
        self, query: SqlQuery, arguments: Arguments, seconds: float | None
    ) -> AsyncGenerator[pa.RecordBatch, None]:
        from mediator.sources.duckdb.database import FAILURES, Database

        self._database = self._database or Database(self.config.connections, prepare=self._load)
        try:
            async with aclosing(self._database.run(query, arguments)) as batches:
                async for batch in batches:
                    yield batch
        except FAILURES as error:
            raise self.failure(error) from None

    async def ping(self) -> None:
        """The triples are in memory."""

    async def close(self) -> None:
        if self._database:
            await self._database.close()
