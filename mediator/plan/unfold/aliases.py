"""Canonical IRIs: where a cross-reference table has one for an IRI, the graph holds that one instead."""

from collections.abc import Iterator

from mediator.plan import scalars as s
from mediator.plan.branches import Branch
from mediator.plan.nodes import Exists, conjoin, flatten, is_empty, select
from mediator.plan.parameters import Const
from mediator.plan.recipes import Recipe, may_be_same, same_term
from mediator.plan.scalars import Op
from mediator.plan.unfold.graph import VirtualGraph
from mediator.plan.unfold.mapped import Quads, instantiate
from mediator.terms.types import BOOL, INT, TEXT


def _with_canonical(quads: Quads, recipe: Recipe, graph: VirtualGraph) -> Iterator[tuple[Quads, Recipe]]:
    unlisted = []
    for number, rule in enumerate(graph.aliases):
        alias = instantiate(rule, graph.schema)
        if may_be_same(recipe, alias.object):
            node = conjoin([quads.node, alias.node], [same_term(recipe, alias.object)])
            if not is_empty(node):
                yield quads._replace(node=node), alias.subject
                # A condition for now, so that the scans of a star still merge.
                unlisted.append(
                    Op("unlisted", (Const(number, INT), Const(recipe.kind, TEXT), recipe.value), BOOL)
                )
    yield quads._replace(node=conjoin([quads.node], unlisted)), recipe


def canonicalise(quads: Quads, graph: VirtualGraph) -> Iterator[Quads]:
    for first, subject in _with_canonical(quads, quads.subject, graph):
        for second, object in _with_canonical(first, first.object, graph):
            yield second._replace(subject=subject, object=object)


def exclude_listed(branch: Branch, graph: VirtualGraph) -> Branch:
    """Turns the conditions that `canonicalise` left into anti-joins."""
    parts, conditions = flatten(branch.node)
    node = select(parts, [condition for condition in conditions if not s.args_of(condition, "unlisted")])
    for condition in conditions:
        match s.args_of(condition, "unlisted"):
            case (Const(value=number), Const(value=kind), value):
                alias = instantiate(graph.aliases[number], graph.schema)
                node = Exists(
                    node, alias.node, s.conjuncts(same_term(Recipe(kind, value), alias.object)), "anti"
                )
    return Branch(node, branch.bindings)
