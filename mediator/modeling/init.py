"""From the URLs of sources to a configuration, mappings, local ontologies and a global one."""

import asyncio
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from mediator import loops
from mediator.modeling.align import Correspondence
from mediator.modeling.bootstrap.drafts import DirectDrafter, Drafter
from mediator.modeling.bootstrap.options import Options, Request, read_request
from mediator.modeling.bootstrap.output import write_project
from mediator.modeling.bootstrap.project import CONFIG
from mediator.modeling.bootstrap.survey import surveyed
from mediator.modeling.bootstrap.vocabulary import DirectVocabulary, Vocabulary
from mediator.modeling.merge.context import Context
from mediator.modeling.merge.decisions import Decisions
from mediator.modeling.merge.identities import Identities
from mediator.modeling.merge.meanings import Meanings
from mediator.modeling.merge.references import References
from mediator.sources.inventory import Relation

if TYPE_CHECKING:
    from mediator.modeling.onto import OntologyMapper

Sources = Iterable[str | os.PathLike[str]] | str | os.PathLike[str]


@dataclass(frozen=True)
class Initialised:
    config: Path
    relations: Sequence[Relation]
    """The tables, collections, labels and files that are mapped."""
    vocabulary: Vocabulary
    """The class or property of each relation, attribute and link."""
    alignment: Sequence[Correspondence]
    warnings: Sequence[str]
    environment: dict[str, str] = field(repr=False)
    """The passwords, by the variables that the configuration needs and that are not set."""


def init(
    sources: Sources,
    folder: str | os.PathLike[str],
    progress: Callable[[str], None] = lambda _: None,
    **options: Unpack[Options],
) -> Initialised:
    """As `mediator init`. Where the folder has the results of an earlier run, its edits are kept."""
    thread = loops.LoopThread()  # a notebook's own thread has a running loop
    try:
        return thread.submit(ainit(sources, folder, progress, **options)).result()
    finally:
        thread.finish(lambda: asyncio.sleep(0))


async def ainit(
    sources: Sources,
    folder: str | os.PathLike[str],
    progress: Callable[[str], None] = lambda _: None,
    **options: Unpack[Options],
) -> Initialised:
    given = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
    request = read_request(given, Path(folder), options)
    state, decisions = request.state, Decisions(request.alignment())
    vocabulary = (DirectVocabulary if state.direct else Vocabulary)(state.base, state.names)
    mapper = await asyncio.to_thread(_mapper, request)
    async with surveyed(request, progress) as (reader, inventories):
        progress("naming classes and properties")
        for inventory in inventories.values():
            await asyncio.to_thread(vocabulary.name_relations, inventory.relations)
        relations = [relation for inventory in inventories.values() for relation in inventory.relations]
        context = Context(reader, relations, vocabulary, decisions)
        if not state.direct:
            await _merge(context, len(inventories) > 1, progress)
        if mapper:
            progress("mapping onto your ontology")
            context.leaders = await mapper.study(
                reader, vocabulary, relations, context.leaders, decisions.earlier
            )
    progress("writing mappings")
    rows, warnings = await asyncio.to_thread(_write, request, context, mapper)
    for name, inventory in inventories.items():
        remarks = (*(f"left out {what}" for what in inventory.unread), *inventory.doubts)
        warnings += (f"source '{name}': {remark}" for remark in remarks)
    secrets = {name: secret for place in request.places for name, secret in place.secrets.items()}
    return Initialised(Path(folder, CONFIG), relations, vocabulary, rows, warnings, secrets)


async def _merge(context: Context, has_several: bool, progress: Callable[[str], None]) -> None:
    progress("looking for foreign keys")
    references = await asyncio.to_thread(References, context)
    await references.find(is_local=True)
    if has_several:
        progress("aligning the sources")
        meanings = await asyncio.to_thread(Meanings, context)
        identities = Identities(context, await asyncio.to_thread(meanings.alike))
        await identities.find()
        await references.find(is_local=False)
        await asyncio.to_thread(meanings.record, identities.merged, identities.agreeing)


def _mapper(request: Request) -> "OntologyMapper | None":
    if not request.state.ontology:
        return None
    from mediator.modeling.onto import OntologyMapper  # which loads the sentence encoder

    return OntologyMapper([(request.project.folder / name).resolve() for name in request.state.ontology])


def _write(
    request: Request, context: Context, mapper: "OntologyMapper | None"
) -> tuple[list[Correspondence], list[str]]:
    terms = context.vocabulary
    drafter = (DirectDrafter if request.state.direct else Drafter)(terms, context.leaders)
    maps = drafter.draft(context.relations)
    onto_maps = mapper.maps(drafter) if mapper else []
    context.decisions.warnings += mapper.warnings if mapper else []
    context.decisions.check(terms.by_iri(), tuple(map(terms.namespace, request.state.sources)))
    rows = context.decisions.rows(mapper.links if mapper else ())
    return rows, [*context.decisions.warnings, *write_project(request, context, maps, onto_maps, rows)]
