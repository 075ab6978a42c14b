"""The names in a configuration's graph, read from its files. No database is contacted."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from mediator.config import Config, load_config
from mediator.errors import ConfigError
from mediator.mapping.load import read_mappings
from mediator.mapping.ontology import read_ontology
from mediator.mapping.rdf import read_rdf
from mediator.modeling.recommend.catalogue import name_of
from mediator.terms.term import IRI, Term
from mediator.terms.vocabulary import OWL, RDF, RDF_TYPE, RDFS


def schema_names(path: Path) -> list[list[str]]:
    """The names of the classes and properties, grouped by the table or class that they describe."""
    config = load_config(path)
    ontology = read_ontology(config.ontology)
    labels = {
        subject.text: value.text
        for subject, predicate, value in ontology.triples
        if predicate.text == RDFS + "label" and value.may_be_english
    }
    groups: dict[object, dict[str, None]] = defaultdict(dict)
    for owner, predicate, value in _statements(config):
        named = value if predicate == Term(IRI, RDF_TYPE) else predicate
        if isinstance(named, Term) and not named.text.startswith((RDF, RDFS, OWL)):
            groups[owner][named.text] = None
    unmapped = (ontology.classes | ontology.properties).difference(*groups.values())
    iris = [*dict.fromkeys(map(tuple, groups.values())), *((iri,) for iri in sorted(unmapped))]
    lines = [[name for iri in group if (name := name_of(iri, labels.get(iri, "")))] for group in iris]
    if not any(lines):
        raise ConfigError(f"{path}: its ontology, mappings and RDF files name no class or property")
    return lines


def _statements(config: Config) -> Iterator[tuple[object, object, object]]:
    for rule in read_mappings(
        {name: source.mappings for name, source in config.sources.items()}, config.base
    ):
        yield (rule.table, rule.subject), rule.predicate, rule.object
    for source in config.sources.values():
        if source.kind == "rdf" and source.path and not source.mappings:
            yield from (quad[:3] for quad in read_rdf(source.path))
