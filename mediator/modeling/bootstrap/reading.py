"""Asks about a relation's rows with the engine's own plans, so that one code serves every source."""

import asyncio
import zlib
from collections.abc import AsyncGenerator, Collection, Iterable, Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import pyarrow as pa

from mediator.config import KeyTransform
from mediator.errors import DeadlineError, MappingError
from mediator.execute.fallback import Fallback
from mediator.execute.federation import Federation
from mediator.execute.leaves import Leaf, at_least_one
from mediator.execute.program import Runtime
from mediator.execute.run import Reads, Run
from mediator.mapping.model import LogicalTable
from mediator.modeling.bootstrap.graphs import Graph
from mediator.plan import scalars as s
from mediator.plan.catalogue import Field, Table
from mediator.plan.conversions import unwrap
from mediator.plan.equality import one_of
from mediator.plan.nodes import Aggregate, Extend, Fragment, Group, Node, Scan, Slice, select
from mediator.plan.outputs import Output
from mediator.plan.parameters import Arguments, Const
from mediator.plan.scalars import Column, Op, Scalar
from mediator.plan.split import split
from mediator.sources.inventory import Attribute, Relation
from mediator.terms.lexical import format_array
from mediator.terms.term import unpack
from mediator.terms.types import INT, TERM, TEXT, Type

Row: TypeAlias = Sequence[str | None]

_SAMPLE_SECONDS = 20
_LONGEST = 300


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]} {zlib.crc32(text.encode()):x}"


class Values(NamedTuple):
    texts: list[str | None]
    """Equal ones are one object, and the end of a long one is a checksum, so that samples stay small."""
    datatypes: set[str]

    def add(self, array: pa.Array, type: Type) -> None:
        coded = format_array(array, type).dictionary_encode()
        distinct = coded.dictionary.to_pylist()
        if type == TERM:
            terms = list(map(unpack, distinct))
            distinct = [term.text for term in terms]
            self.datatypes.update(term.kind for term in terms)
        known = [*map(_shortened, distinct), None]
        self.texts.extend(map(known.__getitem__, coded.indices.fill_null(-1).to_pylist()))


class Reader:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.tables: dict[LogicalTable, Table] = {}
        self.graphs: dict[str, Graph] = {}
        self._keys: dict[tuple[Attribute, ...], bool] = {}

    async def describe(self, source: str, relations: Iterable[Relation]) -> dict[LogicalTable, MappingError]:
        """Reads their catalogues, and returns the objections."""
        described = await self.runtime.sources[source].describe(dict.fromkeys(x.logical for x in relations))
        for logical, table in described.items():
            if isinstance(table, Table):  # under a name in quotes, it is a view of the one that is scanned
                self.tables[logical] = table.opened.tables[0] if logical.name and table.opened else table
        return {x: error for x, error in described.items() if isinstance(error, MappingError)}

    def field(self, relation: Relation, attribute: Attribute, *, as_text: bool = True) -> Field:
        return self.tables[relation.logical].field(attribute.reference, as_text)

    def _scan(
        self, relation: Relation, attributes: Sequence[Attribute], *, as_text: bool = True
    ) -> tuple[Scan, list[Scalar]]:
        reads: list[Column] = []
        values: list[Scalar] = []
        for field in (self.field(relation, x, as_text=as_text) for x in attributes):
            reads.append(column := Column(field.type, field))
            if field.valid:
                reads.append(Column(field.valid.type, field.valid))
            values.append(s.only_if(reads[-1], column) if field.valid else column)
        return Scan(self.tables[relation.logical], tuple(reads)), values

    async def _batches(
        self, node: Node, values: Sequence[Scalar], seconds: float | None = None
    ) -> AsyncGenerator[pa.RecordBatch, None]:
        sources, local = self.runtime.sources, self.runtime.local
        named = {x if isinstance(x, Column) else Column(x.type): x for x in values}
        computed = {column: x for column, x in named.items() if column is not x}
        node, header = at_least_one(Extend(node, computed) if computed else node, tuple(named))
        node = split(node, set(header), lambda source, part: sources[source].translator.supports(part))
        deadline = seconds and asyncio.get_running_loop().time() + seconds
        run = Run(Arguments(), deadline, Reads(), fallback=Fallback(sources, local))
        if isinstance(node, Fragment):
            batches = run.fetch(Leaf(replace(node, header=header), sources[node.source]))
        else:
            batches = Federation(Output(node, header, ()), sources).rows(run, local)
        async with aclosing(batches):
            async for batch in batches:
                yield batch

    async def _texts(
        self, node: Node, values: Sequence[Scalar], seconds: float | None = None
    ) -> list[Values]:
        columns = [Values([], set()) for _ in values]
        try:
            async with asyncio.timeout(seconds), aclosing(self._batches(node, values, seconds)) as batches:
                async for batch in batches:
                    for column, value, array in zip(columns, values, batch.columns, strict=False):
                        column.add(array, value.type)
        except TimeoutError:
            raise DeadlineError(f"no sample came in {seconds} s") from None
        return columns

    async def sample(self, relation: Relation, attributes: Sequence[Attribute], rows: int) -> list[Values]:
        """For each attribute, its values in the first rows that the source gives."""
        scan, values = self._scan(relation, attributes, as_text=False)
        return await self._texts(Slice(scan, limit=Const(rows, INT)), values, _SAMPLE_SECONDS)

    def columns(
        self, relation: Relation, attributes: Sequence[Attribute]
    ) -> AsyncGenerator[pa.RecordBatch, None]:
        """All rows."""
        return self._batches(*self._scan(relation, attributes))

    async def look_up(
        self, relation: Relation, key: Attribute, texts: Collection[str], others: Sequence[Attribute] = ()
    ) -> list[Row]:
        """The key and the other attributes, of each row whose key is one of the texts."""
        if relation.is_whole:
            rows = zip(key.values, *(x.values for x in others), strict=True)
            return [row for row in rows if row[0] in texts]
        if relation.kind == "class":
            return list(await self.graphs[relation.source].look_up(relation, texts, others))
        scan, values = self._scan(relation, [key, *others])
        node = select([scan], [s.bound(values[0]), one_of(s.text(values[0]), Const(tuple(texts), TEXT))])
        columns = await self._texts(node, values) if texts else []
        return list(zip(*(column.texts for column in columns), strict=True))

    async def _number(self, node: Node, function: str, argument: Scalar | None = None) -> int:
        column = Column(INT)
        (found,) = await self._texts(Group(node, {}, {column: Aggregate(function, argument, INT)}), [column])
        return int(found.texts[0] or 0)

    async def is_key(self, relation: Relation, attributes: tuple[Attribute, ...]) -> bool:
        """Whether each row has them now, and no two rows agree on them."""
        if attributes not in self._keys:
            rows = list(zip(*(x.values for x in attributes), strict=False))
            fits = not any(x.many or None in x.values for x in attributes) and len(set(rows)) == len(rows)
            self._keys[attributes] = fits and (
                relation.is_whole or await self._counts_agree(relation, attributes)
            )
        return self._keys[attributes]

    async def _counts_agree(self, relation: Relation, attributes: tuple[Attribute, ...]) -> bool:
        scan, values = self._scan(relation, attributes)
        node = select([scan], map(s.bound, values))
        if not self.is_constrained(relation, attributes):
            node = Group(node, {Column(x.type): x for x in values}, {})
        return await self._number(node, "COUNT") == await self._number(self._scan(relation, ())[0], "COUNT")

    def is_constrained(self, relation: Relation, attributes: Iterable[Attribute]) -> bool:
        """Whether the source keeps two rows from agreeing on them."""
        names = {self.field(relation, x).name for x in attributes}
        return any(key <= names for key in self.tables[relation.logical].keys)

    def _unwrapped(self, relation: Relation, key: Attribute, how: KeyTransform) -> tuple[Node, Scalar]:
        scan, (value,) = self._scan(relation, [key])
        spelling = Const(how.prefix, TEXT), Const(how.suffix, TEXT), Const(how.width, INT)
        number = value if value.type == INT else Op("unwrap", (s.text(value), *spelling), INT)
        return select([scan], [s.bound(value)]), number

    async def greatest(self, relation: Relation, key: Attribute, spelling: KeyTransform) -> int:
        """Of its numbers in this spelling. In RDF, of those in the sample."""
        if relation.is_whole or relation.kind == "class":
            texts = filter(None, key.values)
            return max(unwrap(x, spelling.prefix, spelling.suffix, spelling.width) or 0 for x in texts)
        node, number = self._unwrapped(relation, key, spelling)
        return await self._number(node, "MAX", number)

    async def is_spelt(self, relation: Relation, key: Attribute, spelling: KeyTransform) -> bool:
        """Whether all its values are numbers in this spelling."""
        node, number = self._unwrapped(relation, key, spelling)
        return not await self._number(select([node], [s.not_(s.bound(number))]), "COUNT")
