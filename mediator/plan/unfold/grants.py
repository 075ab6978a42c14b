"""The part of the graph that a user may see, as rules. Nothing else is planned, so nothing else is inferred.

docs/access.md defines each setting.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from mediator.config.model import DEFAULT_GRAPH, Grant
from mediator.errors import ConfigError, suggest
from mediator.mapping.model import Among, End, Rule, Shared, TermMap
from mediator.mapping.ontology import Role
from mediator.plan.unfold.graph import DEFAULT_GRAPH_IRI, VirtualGraph
from mediator.plan.unfold.members import ENDS, Fits, Maker, Members, narrowed, typing
from mediator.terms.term import Term, iri
from mediator.terms.vocabulary import OWL, RDF, RDF_TYPE, RDFS


def restrict(graph: VirtualGraph, grant: Grant, always: str) -> VirtualGraph:
    """`always` is a source that every user has: the ontology."""
    _check_names(graph, grant)

    def in_sources(rules: Iterable[Rule]) -> list[Rule]:
        return [r for r in rules if all(x.source == always or grant.has_source(x.source) for x in r.tables)]

    vocabulary = _Vocabulary(graph, grant)
    aliases = in_sources(graph.aliases)
    rules = [kept for rule in in_sources(graph.rules) for kept in vocabulary.parts_of(rule)]
    if grant.classes is not None or grant.hidden_classes:
        resources = _Resources(graph, grant, vocabulary, rules, aliases)
        rules = [kept for rule in rules for kept in resources.parts_of(rule)]
    return VirtualGraph([*rules, *aliases], graph.schema, graph.ontology)


def _check_names(graph: VirtualGraph, grant: Grant) -> None:
    """A misspelt name would hide nothing. Where the data names things, any name may be right."""
    properties = [rule.predicate for rule in graph.rules]
    classes = [rule.object for rule in graph.rules if typing(rule)]
    for setting, made, declared in (
        ("properties", properties, graph.ontology.properties),
        ("classes", classes, graph.ontology.classes),
    ):
        if all(isinstance(x, Term) for x in made):
            known = declared.union(x.text for x in made if isinstance(x, Term))
            for name in (*(getattr(grant, setting) or ()), *getattr(grant, f"hidden_{setting}")):
                if name not in known:
                    raise ConfigError(f"<{name}> is not among the graph's {setting}{suggest(name, known)}")


def _of_data(classes: frozenset[str]) -> bool:
    return any(not name.startswith((RDF, RDFS, OWL)) for name in classes)


class _Vocabulary:
    """Keeps the triples whose graph, property and classes are allowed."""

    def __init__(self, graph: VirtualGraph, grant: Grant) -> None:
        self._ontology = ontology = graph.ontology
        self._grant = grant
        self.named = {*(grant.classes or ()), *grant.hidden_classes}
        under = (x for cls in grant.classes or () for x in ontology.subconcepts(cls) if isinstance(x, str))
        self._shown = frozenset().union(*map(ontology.superclasses, under))
        self._listed, self._hidden = (
            {role.property for name in names for role in ontology.subroles(name)}
            for names in (grant.properties or (), grant.hidden_properties)
        )

    def shows(self, classes: frozenset[str]) -> bool:
        listed = self._grant.classes is None or classes <= self._shown
        return listed and classes.isdisjoint(self._grant.hidden_classes)

    def _shows_class(self, name: str) -> bool:
        return self.shows(self._ontology.superclasses(name))

    def _shows_property(self, name: str) -> bool:
        if name == RDF_TYPE or name in self._hidden:
            return False
        implied = (self._ontology.superclasses(Role(name, inverse)) for inverse in (False, True))
        return (self._grant.properties is None or name in self._listed) and all(map(self.shows, implied))

    def _in_graphs(self, rule: Rule) -> Rule | None:
        if (graphs := self._grant.graphs) is None:
            return rule
        if rule.graph is None:
            return rule if DEFAULT_GRAPH in graphs else None
        names = {DEFAULT_GRAPH_IRI.text if x == DEFAULT_GRAPH else x for x in graphs}
        return narrowed(rule, "graph", names.__contains__, names)

    def parts_of(self, rule: Rule) -> Iterator[Rule]:
        if kept := self._in_graphs(rule):
            properties = self._ontology.properties | self._listed | self._hidden | {RDF_TYPE}
            parts = (
                narrowed(typing(kept), "object", self._shows_class, self._ontology.classes | self.named),
                narrowed(kept, "predicate", self._shows_property, properties),
            )
            yield from filter(None, parts)


class _Resources:
    """Keeps the triples whose subject and object are both allowed."""

    def __init__(
        self,
        graph: VirtualGraph,
        grant: Grant,
        vocabulary: _Vocabulary,
        kept: list[Rule],
        aliases: list[Rule],
    ) -> None:
        def everywhere(fits: Fits) -> Members:
            return Members(graph, graph.rules, graph.aliases, fits, vocabulary.named)

        def is_listed(classes: frozenset[str]) -> bool:
            return not classes.isdisjoint(grant.classes or ())

        self._hidden = everywhere(lambda classes: not classes.isdisjoint(grant.hidden_classes))
        self._is_limited = grant.classes is not None
        if self._is_limited:
            # What is hidden may hide more, but only what is visible may let a resource be seen.
            self._listed = Members(graph, kept, aliases, is_listed, vocabulary.named)
            self._typed = everywhere(_of_data)
            self._foreign = everywhere(lambda classes: _of_data(classes) and not vocabulary.shows(classes))

    def parts_of(self, rule: Rule) -> list[Rule]:
        parts = [rule]
        for end in ENDS:
            if _may_be_resource(rule, end):
                choices = self._limits(Maker(rule, end))
                parts = [replace(x, limits=(*x.limits, *limits)) for x in parts for limits in choices]
        return parts

    def _limits(self, maker: Maker) -> list[list[Shared]]:
        """A term is allowed if it meets all the limits of one of the lists."""

        def outside(others: Iterable[Maker]) -> list[Shared]:
            return [Shared(maker.end, *x, wanted=False) for x in others]

        if self._hidden.cover(maker):
            return []
        unhidden = outside(self._hidden.meeting(maker))
        if not self._is_limited:
            return [unhidden]
        if self._foreign.cover_row(maker) and not self._listed.cover_row(
            maker
        ):  # a doctor's row as a patient
            return []
        if self._listed.cover(maker):
            return [unhidden]
        choices = [[Shared(maker.end, *x, wanted=True), *unhidden] for x in self._listed.meeting(maker)]
        if maker.end == "subject":
            return choices
        # An IRI of no class, such as a code or a web address, is a mere value.
        unlisted = [x for x in self._typed.meeting(maker) if not self._listed.cover(x)]
        return [outside(unlisted) + unhidden, *(choices if unlisted else ())]


def _may_be_resource(rule: Rule, end: End) -> bool:
    """A class is not one. `_Vocabulary` has given rdf:type a rule of its own."""
    source = getattr(rule, end)
    if source.term_type == "literal" if isinstance(source, TermMap) else source.is_literal:
        return False
    return end == "subject" or not _is_typing(rule)


def _is_typing(rule: Rule) -> bool:
    only_type = Among("predicate", (RDF_TYPE,), wanted=True)
    return rule.predicate == iri(RDF_TYPE) or only_type in rule.limits
