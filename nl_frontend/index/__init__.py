"""All that questions are read against, built from what one graph shows and held only in memory."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from mediator import Mediator
from mediator.config import Config
from mediator.errors import ConfigError, SourceError, suggest
from mediator.execute.outline import Outline, PropertyOutline
from mediator.extensions import Graph
from mediator.terms.term import BLANK, IRI, Term, iri
from mediator.terms.vocabulary import HEX_BINARY, RDF_TYPE
from nl_frontend.index.joins import with_joins
from nl_frontend.index.labels import Labels, local_name
from nl_frontend.index.reading import Column, members_per_name, read_columns, with_cardinality
from nl_frontend.index.structure import Structure
from nl_frontend.languages import Languages
from nl_frontend.links import Value
from nl_frontend.schema import FEW_VALUES, Attribute, Schema
from nl_frontend.words import folded

LONGEST_VALUE = 120
_MOST_TRANSLATED = 300
_MANY_NAMES = 30


@dataclass(frozen=True, eq=False)
class Index:
    schema: Schema
    stored: Mapping[Attribute, Mapping[str, tuple[Term, ...]]]
    """For the attributes whose values are held: each value, folded, with its stored spellings."""
    aliases: Mapping[Attribute, Mapping[str, tuple[str, ...]]]
    """Other words for some of those: translations, and the labels of IRIs."""
    searchable: tuple[Attribute, ...]
    """Those whose values are not held, and which the sources find by an index."""
    wording: Mapping[str, Mapping[str, str]]
    """The owner's label for each IRI, by language."""
    outages: tuple[SourceError, ...] = ()
    """Why some values are missing."""
    vague: frozenset[Attribute] = frozenset()
    """Names that many members share, such as job titles."""
    partial: bool = False
    """Whether it is for a user who may see only some of the graph."""
    glosses: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Other words for each IRI, from its comments."""


def build_index(mediator: Mediator, languages: Languages | None = None) -> Index:
    return mediator.submit(read_index(mediator, languages or Languages())).result()


async def read_index(graph: Graph, languages: Languages) -> Index:
    outline = await graph.aoutline()
    excluded = named_properties(graph.config, "exclude", outline)
    unindexed = named_properties(graph.config, "unindexed", outline)
    properties = [await with_cardinality(graph, x) for x in outline.properties if x.iri not in excluded]
    related = {(each.subject, each.iri) for each in properties if each.object}
    attributes = [
        each
        for each in properties
        if (each.subject, each.iri) not in related and each.kinds.isdisjoint((BLANK, HEX_BINARY))
    ]
    columns = await read_columns(graph, outline, attributes, unindexed)
    index = await asyncio.to_thread(_assemble, outline, properties, columns, languages)
    names = [(x, len(values)) for x, values in index.stored.items() if x.naming and values]
    sharing = {name: await members_per_name(graph, name, count) for name, count in names}
    identifying = {name for name in sharing if sharing[name] == 1}
    schema = await asyncio.to_thread(with_joins, index.schema, index.stored, identifying)
    kept = set(schema.attributes)
    stored = {attribute: values for attribute, values in index.stored.items() if attribute in kept}
    vague = frozenset(name for name, count in names if count > _MANY_NAMES and sharing[name] > 1.5)
    return replace(index, schema=schema, stored=stored, vague=vague, partial=outline.partial)


def named_properties(config: Config, setting: str, outline: Outline) -> set[str]:
    """Those that a setting lists, and all that hold the same values by the ontology."""
    implied: dict[str, set[str]] = {}
    for each in outline.properties:
        implied[each.iri] = {each.iri, *(role.property for role in each.implies)}
    known = sorted(set().union(*implied.values()))
    named: set[str] = set()
    for name in getattr(config.ask, setting):
        found = {each for each in known if name in (each, local_name(each))}
        if not found and not outline.partial:
            hint = suggest(name, known if ":" in name else map(local_name, known))
            raise ConfigError(f"{config.path}: ask.{setting}: no class has a property '{name}'{hint}")
        named |= found
    return set().union(*(wider for wider in implied.values() if wider & named))


def _assemble(
    outline: Outline,
    properties: Sequence[PropertyOutline],
    read: Mapping[PropertyOutline, Column],
    languages: Languages,
) -> Index:
    labels = Labels(outline, languages)
    structure = Structure(outline, properties, labels)
    columns = structure.attributes(read)
    for attribute in columns:
        if attribute.iri == RDF_TYPE:
            columns[attribute] = Column([iri(part) for part in structure.parts[attribute.owner.iri]], True)
    stored = {attribute: _spellings(column.terms) for attribute, column in columns.items() if column.complete}
    aliases = {x: _aliases(x, values, labels, languages) for x, values in stored.items()}
    choices = {
        attribute: tuple(_choice(attribute, x, aliases[attribute].get(key, ())) for key, x in values.items())
        for attribute, values in stored.items()
        if len(values) <= FEW_VALUES and not attribute.unique and attribute.datatype != IRI
    }
    schema = Schema(tuple(structure.classes.values()), tuple(columns), tuple(structure.relations()), choices)
    indexed = {(each.subject, each.iri) for each in read if each.indexed}
    return Index(
        schema,
        stored,
        aliases,
        tuple(x for x in columns if x.kind == "text" and x not in stored and (x.owner.iri, x.iri) in indexed),
        {name: labels.by_language(name) for name in (*outline.classes, *(each.iri for each in properties))},
        tuple(column.outage for column in read.values() if column.outage),
        glosses={item.iri: labels.glosses(item.iri) for item in schema.items},
    )


def _choice(attribute: Attribute, terms: tuple[Term, ...], aliases: Sequence[str]) -> Value:
    """Yes and no are told in English, whatever language stores them."""
    text = next((alias for alias in aliases if alias in ("yes", "no")), terms[0].text.strip())
    return Value(0, 0, attribute.kind, text, attribute, terms)


def _spellings(terms: Sequence[Term]) -> dict[str, tuple[Term, ...]]:
    spellings: dict[str, tuple[Term, ...]] = defaultdict(tuple)
    for term in sorted(terms):
        if len(term.text) <= LONGEST_VALUE or term.is_iri:
            spellings[folded(term.text)] += (term,)
    return dict(spellings)


def _aliases(
    attribute: Attribute, values: Mapping[str, tuple[Term, ...]], labels: Labels, languages: Languages
) -> Mapping[str, tuple[str, ...]]:
    if attribute.kind != "text" or len(values) > _MOST_TRANSLATED:
        return {}
    if attribute.datatype == IRI:
        return {text: labels.of(terms[0].text) for text, terms in values.items()}
    return languages.in_english(values)
