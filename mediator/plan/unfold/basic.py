"""Basic graph patterns."""

from collections.abc import Iterable, Iterator, Sequence

from mediator.mapping.ontology import Role
from mediator.plan import scalars as s
from mediator.plan.branches import EMPTY_SOLUTION, Branch
from mediator.plan.parameters import observe
from mediator.plan.recipes import Binding, Recipe, among, constant, same_term, single
from mediator.plan.rewrite.drop_redundant import drop_covered_branches, drop_redundant_scans
from mediator.plan.rewrite.merge_scans import merge_scans
from mediator.plan.rewrite.remove_duplicates import remove_duplicates
from mediator.plan.unfold import aliases
from mediator.plan.unfold.context import Context
from mediator.plan.unfold.graph import DEFAULT_GRAPH_IRI, UNNAMED_CLASS
from mediator.plan.unfold.joins import Factor, combine, fitting, multiply, narrow, summary
from mediator.plan.unfold.mapped import Quads
from mediator.sparql.algebra import Node, Slot, Triple, Variable
from mediator.terms.term import Term, iri
from mediator.terms.vocabulary import RDF_TYPE

EVERY_GRAPH = Variable(".graph of quad")
"""As the active graph, it matches the default graph too, and is unbound there."""


def _is_default(graph: Recipe | None) -> s.Scalar:
    if graph is None or graph.general:  # only a source of RDF has a general one, and it names its graphs
        return s.FALSE if graph else s.TRUE
    return same_term(graph, constant(DEFAULT_GRAPH_IRI))


def _among(graph: Recipe | None, names: Sequence[str]) -> s.Scalar:
    return among(graph, names) if graph else s.FALSE


def _in_graph(quads: Quads, context: Context) -> Iterator[tuple[s.Scalar, list[tuple[Node, Recipe]]]]:
    """The condition that a quad is in the active graph, and what it must match for that."""
    dataset, active, graph = context.dataset, context.graph, quads.graph
    if active is None or active is EVERY_GRAPH:
        yield _among(graph, dataset.default) if dataset else _is_default(graph), []
    if active is not None and graph is not None:
        yield _among(graph, dataset.named) if dataset else s.not_(_is_default(graph)), [(active, graph)]


def _tidy(branches: list[Branch]) -> list[Branch]:
    return drop_covered_branches([drop_redundant_scans(branch) for branch in branches])


def _class_of(object: Node, context: Context) -> tuple[Node, str | None]:
    """A class that no rule or axiom names can only come from the data, so it can stay a parameter."""
    if isinstance(object, Slot):
        if not observe(context.virtual.names_class, context.constants.recipe(object).value):
            return object, UNNAMED_CLASS
        object = context.constants.pin(object)
    return object, object.text if isinstance(object, Term) else None


def _solutions(quads: Quads, places: Sequence[Node], fixed: dict[Node, Recipe], context: Context) -> Factor:
    """`places` are a pattern's predicate, object and subject."""
    branches: Factor = []
    for condition, graph in _in_graph(quads, context):
        recipes = dict(fixed)
        for node, recipe in (
            *zip(places, (quads.predicate, quads.object, quads.subject), strict=True),
            *graph,
        ):
            if node not in recipes:
                recipes[node] = recipe
            elif condition != s.FALSE:
                condition = s.and_(condition, same_term(recipe, recipes[node]))
        if condition != s.FALSE:
            bindings = {v: single(recipe) for v, recipe in recipes.items() if isinstance(v, Variable)}
            branches += Branch(quads.node, bindings).where(condition)
    return branches


def names_in(triple: Triple, context: Context) -> tuple[str | None, str | None, Node]:
    """The predicate and the class by which rules are found, and the object as it is to be matched."""
    name = triple.predicate.text if isinstance(triple.predicate, Term) else None
    object, cls = _class_of(triple.object, context) if name == RDF_TYPE else (triple.object, None)
    return name, cls, object


def _match(triple: Triple, context: Context, known: dict[Variable, Binding]) -> Factor:
    """A branch for each way in which the mappings make such a triple."""
    subject, predicate = triple.subject, triple.predicate
    assert isinstance(predicate, Variable | Term)
    name, cls, object = names_in(triple, context)
    fixed: dict[Node, Recipe] = {
        x: context.constants.recipe(x, shared=True)
        for x in (subject, predicate, object, context.graph)
        if isinstance(x, Term | Slot)
    }
    subjects = known.get(subject) if isinstance(subject, Variable) else single(fixed[subject])
    found = context.virtual.quads(name, cls, subjects)
    if context.virtual.aliases:
        found = (x for quads in found for x in aliases.canonicalise(quads, context.virtual))
    branches = [x for quads in found for x in _solutions(quads, (predicate, object, subject), fixed, context)]
    context.work.count(len(branches := fitting(branches, known)))
    return _tidy([merge_scans(branch) for branch in branches])


def _vagueness(triple: Triple) -> tuple[bool, bool]:
    open_class = triple.predicate == iri(RDF_TYPE) and isinstance(triple.object, Variable)
    return isinstance(triple.predicate, Variable) or open_class, triple.predicate == iri(RDF_TYPE)


def _is_entailed(triple: Triple, around: Iterable[Triple], context: Context) -> bool:
    """Whether the triple gives a class that the domain or range of another's property gives anyway."""
    ontology = context.virtual.ontology
    if triple.predicate != iri(RDF_TYPE) or not ontology.classes:
        return False
    if not isinstance(cls := _class_of(triple.object, context)[0], Term) or not cls.is_iri:
        return False
    node, others = triple.subject, [other for other in around if other is not triple]
    # A range makes no literal a member, and only what is a subject is known not to be one.
    sides = (False, True) if any(other.subject == node for other in others) else ()
    return any(
        Role(other.predicate.text, inverse) in ontology.subconcepts(cls.text)
        for other in others
        for inverse in sides
        if isinstance(other.predicate, Term) and (other.object if inverse else other.subject) == node
    )


def needed(triples: Sequence[Triple], context: Context) -> list[Triple]:
    """Those that the others don't entail, in the order in which they are matched."""
    ordered = sorted(dict.fromkeys(triples), key=_vagueness)
    about: dict[Node, dict[Triple, None]] = {}
    for triple in ordered:
        for node in (triple.subject, triple.object):
            about.setdefault(node, {})[triple] = None
    kept = []
    for triple in ordered:
        if _is_entailed(triple, about[triple.subject], context):
            del about[triple.subject][triple]
        else:
            kept.append(triple)
    return kept


def unfold_basic(triples: Sequence[Triple], context: Context) -> Factor:
    """Triple patterns without paths."""
    if not triples:
        return [EMPTY_SOLUTION]
    ordered = needed(triples, context)
    known = dict(context.known)
    factors = []
    for triple in ordered:
        if not (factor := _match(triple, context, known)):
            return []
        factors.append(factor)
        known.update(summary(factor))
    factors = narrow(factors)
    stars: dict[Node, list[Factor]] = {}
    for triple, factor in zip(ordered, factors, strict=False):
        stars.setdefault(triple.subject, []).append(factor)
    factors = [factor for star in stars.values() for factor in combine(star, _tidy, related=True)]
    factors = combine(narrow(factors), _tidy)
    if context.virtual.aliases:
        factors = [
            [aliases.exclude_listed(branch, context.virtual) for branch in factor] for factor in factors
        ]
    return multiply([remove_duplicates(factor) for factor in factors])
