"""The outline with short names and labels: what the page, agents and VoID are told of the graph."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from mediator.config import Config
from mediator.execute.engine import Engine
from mediator.execute.outline import ClassOutline, Outline, PropertyOutline, Wording, outline
from mediator.mapping.ontology import Ontology
from mediator.mapping.rdf import RdfFile
from mediator.mapping.rml.vocabulary import local_name
from mediator.terms.term import BLANK, IRI, Term
from mediator.terms.vocabulary import OWL, RDF, RDF_TYPE, RDFS, XSD
from mediator.text.names import pieces

_STANDARD = {"rdf": RDF, "rdfs": RDFS, "xsd": XSD, "owl": OWL}
_PATIENCE_SECONDS = 10
_LOCAL = re.compile(r"\w(?:[\w.-]*[\w-])?", re.ASCII)


@dataclass(frozen=True, slots=True)
class Named:
    iri: str
    name: str
    """As a query writes it. Empty for things that the mappings give no class."""
    label: str
    synonyms: list[str]
    comment: str
    sources: list[str]


@dataclass(frozen=True, slots=True)
class Property(Named):
    object: str | None
    datatypes: list[str]
    many: bool
    optional: bool
    unique: bool


@dataclass(frozen=True, slots=True)
class Class(Named):
    size: int
    """An upper estimate."""
    parents: list[str]
    part_of: str | None
    namespace: str
    """How its members' IRIs begin, if all begin alike."""
    properties: list[Property]


@dataclass(frozen=True, slots=True)
class Schema:
    title: str
    description: str
    prefixes: dict[str, str]
    sources: dict[str, str]
    """The kind of each."""
    classes: list[Class]
    properties: list[str]
    """All IRIs, with those that the ontology infers."""
    answers_questions: bool
    unread: tuple[str, ...]
    """The sources whose classes may be missing, since they were down or slow."""


async def read_schema(engine: Engine) -> Schema:
    found, ontology = await outline(engine, _PATIENCE_SECONDS), (await engine.current()).graph.ontology
    if not engine.grant.has_whole_sources:  # a table's size counts its hidden rows too
        found = replace(found, classes={name: replace(x, size=0) for name, x in found.classes.items()})
    sources = {name: x.kind for name, x in engine.config.sources.items() if engine.grant.has_source(name)}
    return await asyncio.to_thread(_schema, engine.config, found, ontology, sources)


def namespace_of(name: str) -> str:
    return name.removesuffix(local_name(name))


def _schema(config: Config, found: Outline, ontology: Ontology, sources: dict[str, str]) -> Schema:
    properties = {name for x in found.properties for name in (x.iri, *(role.property for role in x.implies))}
    classes = [each for each in found.classes.values() if not each.witness]
    namespaces = [namespace_of(name) for name in sorted([*properties, *(each.iri for each in classes)])]
    namespaces += (each.prefix for each in classes if each.prefix.endswith(("/", "#")))
    prefixes = _prefixes(config, namespaces)
    by_namespace = {namespace: prefix for prefix, namespace in prefixes.items()}

    def named(each: ClassOutline | PropertyOutline) -> tuple[str, str, str, list[str], str, list[str]]:
        said, local = found.wording.get(each.iri, Wording()), local_name(each.iri)
        prefix = by_namespace.get(namespace_of(each.iri))
        name = f"{prefix}:{local}" if prefix is not None and _LOCAL.fullmatch(local) else f"<{each.iri}>"
        name = "" if isinstance(each, ClassOutline) and each.witness else name
        label = _best(said.labels) or " ".join(pieces(local.rpartition(":")[2])) or local
        synonyms = [x.text for x in (*said.labels, *said.synonyms) if x.text != label]
        return each.iri, name, label, synonyms, _best(said.comments), sorted(each.sources)

    owned: dict[str, list[Property]] = defaultdict(list)
    for x in found.properties:
        kinds = x.kinds or ([found.ranges[x.iri]] if x.iri in found.ranges else [])
        datatypes = sorted({Term(kind, "").datatype or "" for kind in kinds if kind not in (IRI, BLANK)})
        owned[x.subject].append(Property(*named(x), x.object, datatypes, x.many, x.optional, x.unique))
    listed = [
        Class(*named(x), round(x.size), _parents(x, found.classes), x.part_of, x.prefix, owned[x.iri])
        for x in found.classes.values()
    ]
    headers = (s.text for s, p, o in ontology.triples if (p.text, o.text) == (RDF_TYPE, OWL + "Ontology"))
    about = found.wording.get(next(headers, ""), Wording())
    title, description = _best(about.labels), _best(about.comments)
    return Schema(
        title, description, prefixes, sources, listed, sorted(properties), config.ask.enabled, found.unread
    )


def _best(texts: Sequence[Term]) -> str:
    english = (x.text for x in texts if x.may_be_english)
    return next(english, texts[0].text if texts else "")


def _parents(own: ClassOutline, classes: Mapping[str, ClassOutline]) -> list[str]:
    above = [classes[x] for x in own.superclasses if x in classes and own.iri not in classes[x].superclasses]
    return sorted({x.iri for x in above}.difference(*(x.superclasses for x in above)))


def _prefixes(config: Config, namespaces: Iterable[str]) -> dict[str, str]:
    """One for each namespace: the ontology's own, or else one made of the namespace's last word."""
    declared = dict(_STANDARD)
    for path in config.ontology:
        declared = RdfFile(path).read_prefixes() | declared
    known = {namespace: prefix for prefix, namespace in declared.items()}
    wanted = [x for x in dict.fromkeys([*namespaces, *_STANDARD.values()]) if x]
    prefixes = {known[namespace]: namespace for namespace in wanted if namespace in known}
    for namespace in (x for x in wanted if x not in known):
        word = ["ns", *re.findall("[a-z]{2}[a-z0-9_]*", namespace.lower())][-1]
        prefix, number = word, 1
        while prefix in prefixes:
            prefix = f"{word}{(number := number + 1)}"
        prefixes[prefix] = namespace
    return prefixes
