"""Property paths."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from mediator.plan.branches import Branch, collapse, deduplicate
from mediator.plan.layout import Layout, same_binding
from mediator.plan.nodes import UNIT, Arm, Closure
from mediator.plan.recipes import single
from mediator.plan.rewrite.remove_duplicates import remove_duplicates
from mediator.plan.scalars import Column
from mediator.plan.unfold.basic import unfold_basic
from mediator.plan.unfold.context import Context
from mediator.plan.unfold.joins import Factor, join_all, summary
from mediator.sparql import algebra
from mediator.sparql.algebra import Basic, Call, Filter, Node, Repeat, Triple, Union, Variable
from mediator.terms.term import Term


def steps_of(triple: Triple, context: Context) -> Iterator[Triple]:
    """The triple with sequences and inverses spelt out."""
    match triple.predicate:
        case algebra.Inverse(path):
            yield from steps_of(Triple(triple.object, path, triple.subject), context)
        case algebra.Sequence(steps):
            nodes = [triple.subject, *(context.fresh() for _ in steps[1:]), triple.object]
            for start, step, end in zip(nodes, steps, nodes[1:], strict=False):
                yield from steps_of(Triple(start, step, end), context)
        case _:
            yield triple


def spelt_out(triple: Triple, context: Context) -> algebra.Pattern:
    """For alternatives, or a negated set."""
    start, path, end = triple.subject, triple.predicate, triple.object
    if isinstance(path, algebra.Alternative):
        return Union(tuple(Basic((Triple(start, choice, end),)) for choice in path.choices))
    assert isinstance(path, algebra.Negated)
    other = Call("!", (Call("IN", (predicate := context.fresh(), *path.predicates)),))
    return Filter(Basic((Triple(start, predicate, end),)), other)


def unfold_triples(triples: Sequence[Triple], context: Context) -> Factor:
    steps = [step for triple in triples for step in steps_of(triple, context)]
    plain = [step for step in steps if isinstance(step.predicate, Variable | Term)]
    paths = [step for step in steps if not isinstance(step.predicate, Variable | Term)]
    result = unfold_basic(plain, context)
    nodes = {node for step in plain for node in (step.subject, step.object)}
    while paths and result:
        path = max(
            paths,
            key=lambda x: sum(not isinstance(end, Variable) or end in nodes for end in (x.subject, x.object)),
        )
        paths.remove(path)
        inner = replace(context, known={**context.known, **summary(result)}, seed=None)
        result = join_all(
            [
                result,
                _unfold_path(
                    path,
                    inner,
                    [b.project(v for v in b.bindings if v in nodes or v == context.graph) for b in result],
                ),
            ]
        )
        if all(isinstance(end, Variable) for end in (path.subject, path.object)):
            nodes.update((path.subject, path.object))
    return result


def _unfold_path(triple: Triple, context: Context, beside: Factor) -> Factor:
    """`beside` has solutions, of nodes of the graph, that the path will be joined with."""
    start, end = triple.subject, triple.object
    if not isinstance(path := triple.predicate, Repeat):
        return context.unfold(spelt_out(triple, context))

    def anchorage(node: Node) -> int:
        return int(node in beside[0].bindings) if isinstance(node, Variable) else 2

    if anchorage(end) > anchorage(start):
        start, end, path = end, start, Repeat(algebra.Inverse(path.path), path.modifier)
    origin, target = context.fresh(), context.fresh()
    seeds = _seeds(start, origin, beside, context) if anchorage(start) else None
    pairs = _repeat(path, origin, target, seeds, context.knowing({}))
    for node, variable in ((start, origin), (end, target)):
        pairs = [x for pair in pairs for x in _rename(pair, variable, node, context)]
    return pairs


def _rename(branch: Branch, variable: Variable, node: Node, context: Context) -> Factor:
    rest = branch.project(v for v in branch.bindings if v != variable)
    if not isinstance(node, Variable):
        return rest.where(same_binding(branch[variable], single(context.constants.recipe(node))))
    if node in rest.bindings:
        return rest.where(same_binding(branch[variable], rest[node]))
    return [rest.bind({node: branch[variable]})]


def _seeds(start: Node, origin: Variable, beside: Factor, context: Context) -> Factor:
    if isinstance(start, Variable):
        starts = [b.bind({origin: b[start]}).project([origin, *context.graph_variables]) for b in beside]
        return [deduplicate(collapse(starts, canonical=True))]
    seed = Branch(UNIT, {origin: single(context.constants.recipe(start))})
    return join_all([[seed], context.unfold(Basic(()))])


def _all_nodes(origin: Variable, context: Context) -> Factor:
    predicate, other = context.fresh(), context.fresh()
    sides = (Triple(origin, predicate, other), Triple(other, predicate, origin))
    kept = [origin, *context.graph_variables]
    return [branch.project(kept) for side in sides for branch in unfold_basic([side], context)]


def _repeat(
    path: Repeat, origin: Variable, target: Variable, seeds: Factor | None, context: Context
) -> Factor:
    graph = context.graph_variables
    step = Basic((Triple(origin, path.path, target),))
    edges = [branch.project([origin, target, *graph]) for branch in context.unfold(step)]
    first: Factor = []
    if path.modifier != "+":
        first += (
            b.bind({target: b[origin]}) for b in (_all_nodes(origin, context) if seeds is None else seeds)
        )
    if path.modifier != "*":
        first += edges if seeds is None else join_all([seeds, edges])
    if path.modifier == "?" or not edges or not first:
        return remove_duplicates(first)
    start, edge = collapse(first), collapse(edges)
    ends = [branch[v] for branch in (start, edge) for v in (origin, target)]
    layouts = [Layout(ends, canonical=True, filled=True)]
    layouts += (Layout([start[v], edge[v]], canonical=True, filled=True) for v in graph)
    halves = [list(zip([node, *graph], layouts, strict=True)) for node in (origin, target)]
    places = [(v, layout, [Column(type) for type in layout.types]) for half in halves for v, layout in half]
    if not (header := tuple(column for _, _, columns in places for column in columns)):
        return remove_duplicates(first)
    arms = (
        Arm(b.node, tuple(x for v, layout, _ in places for x in layout.encode(b[v]))) for b in (start, edge)
    )
    return [
        Branch(Closure(header, tuple(arms)), {v: layout.decode(columns) for v, layout, columns in places})
    ]
