"""Reads the mappings, the ontology and the sources' catalogues into a virtual graph."""

import asyncio
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import starmap
from typing import Any, NamedTuple

from mediator.config import Config, KeyTransform, SourceConfig
from mediator.errors import ConfigError, MappingError, MediatorError, SourceError
from mediator.mapping.load import read_mappings
from mediator.mapping.model import LogicalTable, Rule
from mediator.mapping.ontology import read_ontology
from mediator.plan.catalogue import Table
from mediator.plan.unfold.graph import VirtualGraph
from mediator.plan.unfold.mapped import Schema, instantiate
from mediator.sources.absent import AbsentSource
from mediator.sources.rdf import RdfSource
from mediator.sources.source import Source

ONTOLOGY = "(ontology)"


class Loaded(NamedTuple):
    graph: VirtualGraph
    """Of the rules that are sound."""
    errors: list[MediatorError]
    absent: dict[str, AbsentSource]
    """What stands in for each source that could not be read."""


def _transforms(
    source: SourceConfig, tables: Mapping[LogicalTable, Table | MappingError]
) -> Iterator[tuple[tuple[Table, str], KeyTransform]]:
    for name, columns in source.transforms.items():
        try:
            if isinstance(table := tables[LogicalTable(source.name, name)], MappingError):
                raise table
            yield from (((table, table.field(column, True).name), key) for column, key in columns.items())
        except MappingError as error:
            raise ConfigError(f"sources.{source.name}.transforms: {error}") from None


class _Catalogue(NamedTuple):
    rules: list[Rule]
    """The source's own, if it holds RDF."""
    tables: Mapping[LogicalTable, Table | MappingError]
    transforms: dict[tuple[Table, str], KeyTransform]


class Loader:
    """The files are read once, so that only a reload brings an edited one into force."""

    def __init__(self, config: Config, sources: dict[str, Source[Any]]) -> None:
        """Adds the ontology to `sources`. An unreadable file raises."""
        files = {name: source.mappings for name, source in config.sources.items()}
        self._rules, self._ontology = read_mappings(files, config.base), read_ontology(config.ontology)
        if triples := self._ontology.triples:
            sources[ONTOLOGY] = RdfSource(SourceConfig(ONTOLOGY, "rdf"), ((*x, None) for x in triples))
        self._sources = dict(sources)
        self._mapped = {table: rule for rule in reversed(self._rules) for table in rule.tables}
        self._zones = {name: source.timezone for name, source in config.sources.items()}
        self._catalogues: dict[str, _Catalogue] = {}
        self._absent: dict[str, AbsentSource] = {}

    async def load(self, *, patient: bool = False) -> Loaded:
        """What doesn't fit a source is listed. If `patient`, a server that can't be reached is no error."""

        async def read(name: str, source: Source[Any]) -> MediatorError | None:
            try:
                try:
                    self._catalogues[name] = await self._catalogue(source)
                except SourceError as error:
                    if not (patient and source.config.url):
                        raise
                    await self._stand_in(name, error)
            except MediatorError as error:
                return error
            return None

        errors = await asyncio.gather(*starmap(read, self._sources.items()))
        return self.loaded(filter(None, errors))

    async def read_again(self, name: str) -> bool:
        """Whether the source can be queried. If not, it is absent, and the others go on."""
        try:
            self._catalogues[name] = await self._fitting(name)
        except SourceError as error:
            await self._stand_in(name, error)
            return False
        self._absent.pop(name, None)
        return True

    def loaded(self, failures: Iterable[MediatorError] = ()) -> Loaded:
        """With each catalogue as it was last read. `read_again` adds no error."""
        errors = list(failures)
        catalogues = [self._catalogues[name] for name in self._sources if name in self._catalogues]
        schema = self._schema(catalogues, errors)
        sound = [rule for rule in self._rules if _is_sound(rule, schema, errors)]
        sound += (rule for catalogue in catalogues for rule in catalogue.rules)
        distinct = list({str(error): error for error in errors}.values())
        return Loaded(VirtualGraph(sound, schema, self._ontology), distinct, dict(self._absent))

    async def _stand_in(self, name: str, cause: SourceError) -> None:
        absent = self._absent.setdefault(name, AbsentSource(self._sources[name], cause))
        absent.cause = cause
        self._catalogues[name] = await self._catalogue(absent)

    async def _fitting(self, name: str) -> _Catalogue:
        """Raises a `SourceError` unless the source's catalogue can be read, and fits its mappings."""
        errors: list[MediatorError] = []
        try:
            catalogue = await self._catalogue(self._sources[name])
        except (ConfigError, MappingError) as error:
            raise SourceError(name, str(error)) from None
        schema = self._schema((self._catalogues | {name: catalogue}).values(), errors)
        own = (rule for rule in self._rules if any(x.source == name for x in rule.tables))
        if errors or not all(_is_sound(rule, schema, errors) for rule in own):
            raise SourceError(name, str(errors[0]))
        return catalogue

    async def _catalogue(self, source: Source[Any]) -> _Catalogue:
        name, own = source.config.name, await source.rules()
        wanted = [*(x for x in self._mapped if x.source == name), *(rule.table for rule in own)]
        wanted += (LogicalTable(name, table) for table in source.config.transforms)
        tables = await source.describe(dict.fromkeys(wanted))
        return _Catalogue(own, tables, dict(_transforms(source.config, tables)))

    def _schema(self, catalogues: Collection[_Catalogue], errors: list[MediatorError]) -> Schema:
        tables: dict[LogicalTable, Table] = {}
        for logical, table in (pair for each in catalogues for pair in each.tables.items()):
            if isinstance(table, Table):
                tables[logical] = table
            else:
                origin = self._mapped[logical].origin
                errors.append(MappingError(f"{origin}: source '{logical.source}': {table}"))
        return Schema(tables, dict(pair for x in catalogues for pair in x.transforms.items()), self._zones)


def _is_sound(rule: Rule, schema: Schema, errors: list[MediatorError]) -> bool:
    if not all(logical in schema.tables for logical in rule.tables):
        return False
    try:
        instantiate(rule, schema)
    except MappingError as error:
        errors.append(error)
        return False
    return True
