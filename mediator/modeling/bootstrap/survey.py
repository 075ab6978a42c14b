"""Completes a source's inventory with sampled values, datatypes and keys."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from functools import partial

from mediator.config import Config
from mediator.errors import DataError, DeadlineError, MappingError, SourceError
from mediator.execute.engine import Engine
from mediator.execute.program import Runtime
from mediator.mapping.ontology import Ontology
from mediator.modeling.bootstrap.cells import type_cells
from mediator.modeling.bootstrap.graphs import Graph
from mediator.modeling.bootstrap.keys import settle_key
from mediator.modeling.bootstrap.options import Request
from mediator.modeling.bootstrap.places import Place
from mediator.modeling.bootstrap.reading import Reader
from mediator.modeling.bootstrap.words import title_of
from mediator.plan.unfold.graph import VirtualGraph
from mediator.plan.unfold.mapped import Schema
from mediator.sources.inventory import Attribute, Inventory, Relation
from mediator.sources.registry import create_source
from mediator.terms.vocabulary import HEX_BINARY

_FOR_NAMES = 20
"""Where there is no schema, so many times the sample is read for the names of fields."""
_SIDE_BY_SIDE = 300


@asynccontextmanager
async def surveyed(
    request: Request, progress: Callable[[str], None]
) -> AsyncIterator[tuple[Reader, dict[str, Inventory]]]:
    """The sources stay open for the reader's further questions."""
    configs = {place.config.name: place.config for place in request.places}
    engine = Engine(Config(request.project.folder, sources=configs))
    tasks: list[asyncio.Task[Inventory]] = []
    reader = Reader(Runtime(engine.sources, engine.local))

    async def read(place: Place) -> Inventory:
        source, state = place.config.name, request.state
        progress(f"{source}: reading the catalogue")
        if place.config.kind in ("rdf", "sparql"):
            graph = reader.graphs[source] = await Graph.open(engine, source)
            return await graph.inventory(partial(request.is_wanted, source), state.sample)
        inventory = await _inventory(reader, request, place, progress)
        if not inventory.relations:
            filtered = " that the patterns leave" * bool(state.include or state.exclude)
            raise SourceError(source, "; ".join((f"it has no table{filtered} to map", *inventory.unread)))
        return inventory

    try:
        engine.sources |= {name: create_source(config) for name, config in configs.items()}
        engine.preparer = engine.preparer_for(VirtualGraph([], Schema({}), Ontology()), engine.sources)
        tasks += (asyncio.create_task(read(place)) for place in request.places)
        yield reader, dict(zip(configs, await asyncio.gather(*tasks), strict=True))
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await engine.close()


async def _inventory(
    reader: Reader, request: Request, place: Place, progress: Callable[[str], None]
) -> Inventory:
    source, sample = place.config.name, request.state.sample
    adapter = reader.runtime.sources[source]
    inventory = await adapter.inventory(partial(request.is_wanted, source), sample * _FOR_NAMES)
    for relation in inventory.relations if place.config.kind in ("mongodb", "neo4j") else ():
        _remember(relation, request.state.fields.setdefault(f"{source}\t{relation.name}", []))
    objections = await reader.describe(source, inventory.relations)
    titles = set(map(title_of, inventory.relations))
    kept: dict[Relation, None] = {}
    for number, relation in enumerate(inventory.relations, 1):
        progress(f"{source}: sampling {number} of {len(inventory.relations)}")
        if not all(link.target in kept for link in relation.links if link.origin == "structure"):
            continue
        try:
            if relation.logical in objections:
                raise objections[relation.logical]
            await _survey(reader, relation, sample)
            if cells := [attribute for attribute in relation.attributes if attribute.stated]:
                inventory.doubts += await type_cells(reader, relation, cells)
            if not request.state.direct:
                inventory.doubts += await settle_key(reader, relation, place.keys_of(relation), titles)
            if relation.kind != "array" or _is_linkable(relation):
                kept[relation] = None
        except (MappingError, SourceError, DataError) as error:
            await adapter.ping()  # an outage must not pass for a table that can't be read
            cause = str(error).removeprefix(f"source '{source}': ").removeprefix(relation.name)
            inventory.unread += [relation.name + ": " * (cause[0] not in ",:") + cause] * (
                not relation.flattened
            )
        if relation.flattened and relation not in kept:
            relation.links[0].target.attributes += relation.flattened
            await _take_sample(reader, relation.links[0].target, relation.flattened, sample)
    for relation in kept:
        relation.links = [link for link in relation.links if link.target in kept]
    return replace(inventory, relations=list(kept))


def _remember(relation: Relation, known: list[tuple[str, str, bool]]) -> None:
    """Adds the attributes that earlier runs saw, in their order, and notes the new ones."""
    earlier = {name: Attribute(name, reference, many=many) for name, reference, many in known}
    shown = list((earlier | {attribute.name: attribute for attribute in relation.shown}).values())
    relation.attributes = [*(attribute for attribute in relation.attributes if attribute.hidden), *shown]
    known[:] = [(attribute.name, attribute.reference, attribute.many) for attribute in shown]


def _is_linkable(array: Relation) -> bool:
    parent = array.links[0].target
    return bool(parent.key) or parent.kind == "array"


async def _survey(reader: Reader, relation: Relation, sample: int) -> None:
    relation.rows = round(reader.tables[relation.logical].rows)
    for attribute in relation.shown:
        field = reader.field(relation, attribute, as_text=False)
        attribute.datatype, attribute.nullable = field.type.datatype, field.nullable
        attribute.many |= field.many and relation.kind in ("table", "view")
    with suppress(DeadlineError):  # a slow view is mapped all the same
        await _take_sample(reader, relation, relation.shown, sample)


async def _take_sample(reader: Reader, relation: Relation, attributes: list[Attribute], size: int) -> None:
    # Scans and pictures are large, and tell nothing.
    keyed = {*relation.key, *(x for link in relation.links for x in link.attributes)}
    unread = [x for x in attributes if x.datatype == HEX_BINARY and not (x.many or x in keyed)]
    singles = [attribute for attribute in attributes if not attribute.many and attribute not in unread]
    groups = [singles[start : start + _SIDE_BY_SIDE] for start in range(0, len(singles), _SIDE_BY_SIDE)]
    for group in (*groups, *([attribute] for attribute in attributes if attribute.many)):
        for attribute, (texts, datatypes) in zip(
            group, await reader.sample(relation, group, size), strict=True
        ):
            attribute.values = [text for text in texts if text is not None] if attribute.many else texts
            if not attribute.datatype and len(datatypes) == 1:
                attribute.datatype = datatypes.pop()
    if singles:
        rows = len(singles[0].values)
        relation.is_whole = rows < size
        relation.rows = rows if relation.is_whole else max(relation.rows, rows)
        for attribute in unread:
            attribute.values = [None] * rows
