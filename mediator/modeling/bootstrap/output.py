"""Puts together the files of a run."""

from collections.abc import Sequence
from dataclasses import replace

from mediator.modeling.align import Correspondence, sssom_text
from mediator.modeling.bootstrap.maps import TriplesMap
from mediator.modeling.bootstrap.ontology import ontology_text
from mediator.modeling.bootstrap.options import Request
from mediator.modeling.bootstrap.project import ALIGNMENT, CONFIG, ONTOLOGY
from mediator.modeling.bootstrap.r2rml import mapping_text
from mediator.modeling.bootstrap.settings import config_text, source_settings
from mediator.modeling.merge.context import Context
from mediator.modeling.merge.decisions import DCTERMS
from mediator.modeling.merge.ontology import GlobalOntology


def write_project(
    request: Request,
    context: Context,
    maps: Sequence[TriplesMap],
    onto_maps: Sequence[TriplesMap],
    rows: Sequence[Correspondence],
) -> list[str]:
    """Returns warnings."""
    state, vocabulary = request.state, context.vocabulary
    prefixes = {name: vocabulary.namespace(name) for name in state.sources}
    files, ontologies, sources = {}, [ONTOLOGY], []
    for place in request.places:
        name = place.config.name
        relations = [relation for relation in context.relations if relation.source == name]
        ontologies.append(f"{name}.ontology.ttl")
        files[ontologies[-1]] = ontology_text(name, relations, vocabulary, prefixes)
        mappings = []
        for suffix, all_maps, terms in (
            ("r2rml", maps, ontologies[-1]),
            ("onto.r2rml", onto_maps, "your ontology"),
        ):
            if own := [x for x in all_maps if x.relation.source == name]:
                mappings.append(f"{name}.{suffix}.ttl")
                about = f"How the source '{name}' gives the terms of {terms}."
                files[mappings[-1]] = mapping_text(about, name, own, state.base, prefixes)
        sources.append(source_settings(place, mappings, relations, context.transforms.found))
    files[ONTOLOGY] = GlobalOntology(context).text(prefixes)
    # The graph holds the ontologies' own triples too, which the direct graph does not.
    files[CONFIG] = config_text([] if state.direct else [*ontologies, *state.ontology], sources)
    alignment = sssom_text(rows, request.project.folder / ALIGNMENT, {"dcterms": DCTERMS, **prefixes})
    return request.project.write(files, alignment, replace(state, names=vocabulary.names))
