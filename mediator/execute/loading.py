"""Reads the mappings, the ontology and the sources' catalogues into a virtual graph."""

import asyncio
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from mediator.config import Config, KeyTransform, SourceConfig
from mediator.errors import ConfigError, MappingError, MediatorError, SourceError
from mediator.mapping.load import read_mappings
from mediator.mapping.model import LogicalTable, Rule
from mediator.mapping.ontology import Ontology, read_ontology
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
    """What stands in for each server that could not be reached."""


def _read_files(config: Config) -> tuple[list[Rule], Ontology]:
    files = {name: source.mappings for name, source in config.sources.items()}
    return read_mappings(files, config.base), read_ontology(config.ontology)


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


async def load(config: Config, sources: dict[str, Source[Any]], *, patient: bool = False) -> Loaded:
    """Adds the ontology to `sources`. An unreadable file raises; what doesn't fit a source is listed.

    If `patient`, a server that can't be reached is no error.
    """
    rules, ontology = await asyncio.to_thread(_read_files, config)
    if ontology.triples and ONTOLOGY not in sources:
        sources[ONTOLOGY] = RdfSource(SourceConfig(ONTOLOGY, "rdf"), ((*x, None) for x in ontology.triples))
    mapped = {table: rule for rule in reversed(rules) for table in rule.tables}
    described: dict[LogicalTable, Table | MappingError] = {}
    transforms: dict[tuple[Table, str], KeyTransform] = {}

    absent: dict[str, AbsentSource] = {}

    async def describe(name: str) -> list[Rule] | MediatorError:
        source = sources[name]
        try:
            own = await source.rules()
            wanted = [*(x for x in mapped if x.source == name), *(rule.table for rule in own)]
            wanted += (LogicalTable(name, table) for table in source.config.transforms)
            try:
                tables = await source.describe(dict.fromkeys(wanted))
            except SourceError as error:
                if not (patient and source.config.url):
                    raise
                absent[name] = AbsentSource(source, error)
                tables = await absent[name].describe(wanted)
            transforms.update(_transforms(source.config, tables))
        except MediatorError as error:
            return error
        described.update(tables)
        return own

    results = await asyncio.gather(*map(describe, sources))
    errors = [result for result in results if isinstance(result, MediatorError)]
    zones = {name: source.timezone for name, source in config.sources.items()}
    schema = Schema(
        {x: table for x, table in described.items() if isinstance(table, Table)}, transforms, zones
    )
    for logical, table in described.items():
        if isinstance(table, MappingError):
            errors.append(MappingError(f"{mapped[logical].origin}: source '{logical.source}': {table}"))
    sound = [rule for rule in rules if _is_sound(rule, schema, errors)]
    sound += (rule for result in results if isinstance(result, list) for rule in result)
    return Loaded(
        VirtualGraph(sound, schema, ontology), list({str(error): error for error in errors}.values()), absent
    )


def _is_sound(rule: Rule, schema: Schema, errors: list[MediatorError]) -> bool:
    if not all(logical in schema.tables for logical in rule.tables):
        return False
    try:
        instantiate(rule, schema)
    except MappingError as error:
        errors.append(error)
        return False
    return True
