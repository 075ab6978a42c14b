"""Vocabularies and their terms, from LOV's dump or from an ontology."""

import re
from codecs import BOM_UTF8
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import pyoxigraph as ox

from mediator.errors import MappingError
from mediator.mapping.files import extension, open_bytes
from mediator.mapping.rdf import Quad, read_rdf
from mediator.modeling.recommend.model import Term, Vocabulary
from mediator.terms import term as rdf
from mediator.terms.vocabulary import DCTERMS, OWL, RDF, RDF_TYPE, RDFS, SKOS
from mediator.text.names import pieces

_VOAF = "http://purl.org/vocommons/voaf#"
_VANN = "http://purl.org/vocab/vann/"
_DC = (DCTERMS, "http://purl.org/dc/elements/1.1/")
_CLASSES = {RDFS + "Class", OWL + "Class"}
_PROPERTIES = {RDF + "Property", *(f"{OWL}{kind}Property" for kind in ("Object", "Datatype", "Annotation"))}
_FIELDS = {
    RDF_TYPE: "type",
    RDFS + "label": "label",
    SKOS + "prefLabel": "label",
    RDFS + "isDefinedBy": "home",
    RDFS + "comment": "comment",
    **{dc + name: name for dc in _DC for name in ("title", "description")},
    "http://www.w3.org/ns/dcat#keyword": "tag",
    "http://www.w3.org/ns/dcat#distribution": "version",
    _VANN + "preferredNamespacePrefix": "prefix",
    _VANN + "preferredNamespaceUri": "namespace",
    _VOAF + "reusedByDatasets": "datasets",
    OWL + "deprecated": "deprecated",
    OWL + "imports": "uses",
    **dict.fromkeys(
        (
            _VOAF + name
            for name in ("metadataVoc", "specializes", "extends", "generalizes", "hasEquivalencesWith")
        ),
        "uses",
    ),
}
_PREDICATE = re.compile(rb"\S+\s+<([^>]*)>")
_LOCAL_NAME = re.compile(r"[^/#:]*$")


class _Node(defaultdict[str, list[rdf.Term]]):
    """The values of one subject, by field."""

    def __init__(self) -> None:
        super().__init__(list)

    def texts(self, field: str) -> list[str]:
        return [value.text for value in self.get(field, ())]

    def best(self, *fields: str) -> str:
        """The first field's English text, or else one in any language."""
        values = [value for field in fields for value in self.get(field, ())]
        english = (value for value in values if value.may_be_english)
        return " ".join(next(english, values[0]).text.split()) if values else ""

    def datasets(self) -> int:
        return max((int(text) for text in self.texts("datasets") if text.isdecimal()), default=0)

    def is_entry(self) -> bool:
        return _VOAF + "Vocabulary" in self.texts("type") and bool(
            self.best("prefix") and self.best("namespace")
        )

    def is_term(self) -> bool:
        if "true" in self.texts("deprecated"):
            return False
        # The dump of metadata alone knows a term only by its statistics
        return bool(set(self.texts("type")) & (_CLASSES | _PROPERTIES)) or (
            "datasets" in self and "type" not in self
        )


def read_catalogue(path: Path) -> list[Vocabulary]:
    """A file that lists no `voaf:Vocabulary` with a prefix is one ontology."""
    nodes: dict[str, _Node] = defaultdict(_Node)
    for subject, predicate, value, graph in (
        _sound_quads(path) if extension(path) == ".nq" else read_rdf(path)
    ):
        if subject.is_iri and predicate.text in _FIELDS:
            nodes[subject.text][_FIELDS[predicate.text]].append(value)
            if graph and predicate.text == RDF_TYPE:
                nodes[subject.text]["home"].append(graph)
    terms = sorted(term for iri, node in nodes.items() if node.is_term() and (term := _term(iri, node)).name)
    # In the full dump a vocabulary may describe itself under another IRI. The catalogue's entry has tags.
    entries = sorted(
        (uri for uri, node in nodes.items() if node.is_entry()), key=lambda uri: "tag" in nodes[uri]
    )
    listed = {uri: nodes[uri] for uri in sorted({nodes[uri].best("prefix"): uri for uri in entries}.values())}
    if not listed or (len(listed) == 1 and terms):
        return [_ontology(path, nodes, terms)]
    owned, users = _owned(terms, listed, nodes), _users(listed, nodes)
    return [
        _vocabulary(uri, node)._replace(reuse=users[uri] + node.datasets(), terms=owned[uri])
        for uri, node in listed.items()
    ]


def _sound_quads(path: Path) -> Iterator[Quad]:
    """LOV's full dump is long, and has lines that are not valid. Only sound, needed lines are read."""
    wanted = {field.encode() for field in _FIELDS}
    with open_bytes(path) as stream:
        for line in stream:
            if (start := _PREDICATE.match(line)) and start[1] in wanted:
                with suppress(SyntaxError):
                    for subject, predicate, value, graph in ox.parse(
                        line.removeprefix(BOM_UTF8), ox.RdfFormat.N_QUADS
                    ):
                        if isinstance(subject, ox.NamedNode) and not isinstance(value, ox.Triple):
                            language = getattr(value, "language", None)
                            text = rdf.tagged(value.value, language) if language else rdf.literal(value.value)
                            home = rdf.iri(graph.value) if isinstance(graph, ox.NamedNode) else None
                            yield rdf.iri(subject.value), rdf.iri(predicate.value), text, home


def _vocabulary(uri: str, node: _Node) -> Vocabulary:
    title, description = node.best("title", "label"), node.best("description", "comment")
    tags = sorted(set(node.texts("tag")))
    return Vocabulary(
        uri, node.best("prefix"), node.best("namespace"), title, description, tags, 0, False, []
    )


def _term(iri: str, node: _Node) -> Term:
    types = set(node.texts("type"))
    is_class = bool(types & _CLASSES) if types else _LOCAL_NAME.findall(iri)[0][:1].isupper()
    return Term(iri, name_of(iri, node.best("label")), is_class, node.datasets())


def name_of(iri: str, label: str) -> str:
    """A class's or property's name as plain words, with no code, remark or opening "has"."""
    words = pieces(re.sub(r"\(.*\)", "", label) or _LOCAL_NAME.findall(iri)[0])
    return " ".join(word for word in words if len(word) > 1 and not word.isdecimal()).removeprefix("has ")


def _owned(terms: Iterable[Term], listed: dict[str, _Node], nodes: dict[str, _Node]) -> dict[str, list[Term]]:
    """A term goes by its longest namespace and, where vocabularies share that, to those that define it."""
    sharing, owned = defaultdict(list), defaultdict(list)
    for uri, node in listed.items():
        sharing[node.best("namespace")].append(uri)
    lengths = sorted(set(map(len, sharing)), reverse=True)
    for term in terms:
        uris = next((sharing[term.iri[:length]] for length in lengths if term.iri[:length] in sharing), [])
        for uri in [uri for uri in uris if uri in nodes[term.iri].texts("home")] or uris:
            owned[uri].append(term)
    return owned


def _users(listed: dict[str, _Node], nodes: dict[str, _Node]) -> Counter[str]:
    """How many other vocabularies build on each, in any of their versions."""
    users: Counter[str] = Counter()
    for uri, node in listed.items():
        versions = [node, *(nodes[version] for version in node.texts("version") if version in nodes)]
        users.update({used for version in versions for used in version.texts("uses")} - {uri})
    return users


def _ontology(path: Path, nodes: dict[str, _Node], terms: list[Term]) -> Vocabulary:
    if not terms:
        raise MappingError(
            f"{path} is neither a catalogue of vocabularies nor an ontology with classes or properties"
        )
    headers = (
        uri
        for uri, node in nodes.items()
        if {OWL + "Ontology", _VOAF + "Vocabulary"} & set(node.texts("type"))
    )
    commonest = Counter(_LOCAL_NAME.sub("", term.iri) for term in terms).most_common(1)[0][0]
    uri = next(headers, commonest)
    stated, name = _vocabulary(uri, nodes[uri]), path.name.partition(".")[0]
    namespace = stated.namespace or commonest
    return stated._replace(
        prefix=stated.prefix or name,
        namespace=namespace,
        title=stated.title or name,
        is_own=True,
        terms=terms,
    )
