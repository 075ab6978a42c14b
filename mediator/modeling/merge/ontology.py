"""The global ontology: a term above each group of local terms that mean the same."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence

from mediator.modeling.bootstrap.ontology import TYPES, description
from mediator.modeling.bootstrap.turtle import Document, block
from mediator.modeling.bootstrap.vocabulary import Concept
from mediator.modeling.merge.context import Context
from mediator.modeling.merge.decisions import SAME_CLASS, SAME_KEYS, SAME_PROPERTY
from mediator.terms.vocabulary import OWL, RDFS

GLOBAL = "ontology"


def _groups(pairs: Iterable[Iterable[str]], local: Mapping[str, Concept]) -> list[list[Concept]]:
    groups: dict[str, set[str]] = {}
    for pair in pairs:
        joined = set[str]().union(*(groups.get(iri, {iri}) for iri in pair))
        groups |= dict.fromkeys(joined, joined)
    members = defaultdict(list)
    for iri, concept in local.items():
        if iri in groups:
            members[min(groups[iri])].append(concept)
    return list(members.values())


class GlobalOntology:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._above: dict[str, Concept] = {}
        self._members: dict[Concept, Sequence[Concept]] = {}
        local = {x.iri: x for relation in context.relations for x in context.vocabulary.concepts(relation)}
        rows = (x for x in context.decisions.rows() if x.predicate in (SAME_CLASS, SAME_PROPERTY, SAME_KEYS))
        pairs = (x.pair for x in rows if x.holds and local.keys() >= x.pair)
        groups = _groups((x for x in pairs if len({local[iri].kind for iri in x}) == 1), local)
        for members in sorted(groups, key=lambda members: members[0].kind != "class"):
            self._add(members)
        for members in self._parallel_links():
            self._add(members)

    def _widened(self, iri: str) -> str:
        return self._above[iri].iri if iri in self._above else iri

    def _parallel_links(self) -> list[list[Concept]]:
        """Links mean the same where their classes and their columns do."""
        terms = self._context.vocabulary
        groups: dict[Hashable, list[Concept]] = defaultdict(list)
        for relation in self._context.relations:
            links = [(terms.links[x], x.attributes) for x in relation.links if x in terms.links]
            links += [(terms.shortcuts[relation], ())] if relation in terms.shortcuts else []
            for concept, attributes in links:
                parts = (concept.domain, concept.range, *(terms.attributes[x].iri for x in attributes))
                groups[*map(self._widened, parts), "" if attributes else concept.label].append(concept)
        free = (x for x in groups.values() if not any(concept.iri in self._above for concept in x))
        return [
            members for members in free if len({concept.domain for concept in members}) == len(members) > 1
        ]

    def _add(self, members: Sequence[Concept]) -> None:
        first = members[0]
        label = Counter(x.label for x in members).most_common(1)[0][0]
        domains, ranges = (
            {self._widened(x.domain) for x in members},
            {self._widened(x.range) for x in members},
        )
        owner = self._above.get(first.domain) if len(domains) == 1 else None
        anything = OWL + "Thing" if first.kind == "relation" else RDFS + "Literal"
        concept = Concept(
            self._context.vocabulary.global_iri(GLOBAL, first, label, owner),
            first.kind,
            label,
            comment=next((x.comment for x in members if x.comment), ""),
            domain=domains.pop() if len(domains) == 1 else "",
            range=ranges.pop() if len(ranges) == 1 else anything,
        )
        self._above |= {member.iri: concept for member in members}
        self._members[concept] = members

    def text(self, prefixes: Mapping[str, str]) -> str:
        namespace = f"{self._context.vocabulary.base}{GLOBAL}#"
        document = Document({"": namespace, **prefixes}, ("", "owl", "rdfs", "xsd", *prefixes))

        def blocks() -> Iterator[str]:
            yield f"<{namespace.rstrip('#')}> a owl:Ontology .\n"
            for concept in sorted(self._members, key=lambda concept: concept.iri):
                name, below = document.name(concept.iri), "Class" if concept.kind == "class" else "Property"
                axioms = (
                    f"{document.name(x.iri)} rdfs:sub{below}Of {name} .\n" for x in self._members[concept]
                )
                yield block(f"{name} a {TYPES[concept.kind]} ;", description(concept, document)) + "".join(
                    axioms
                )

        about = (
            "The global ontology: a term above the classes or properties of the sources that mean the same."
        )
        return document.text(about, blocks())
