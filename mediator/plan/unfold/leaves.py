"""VALUES, SERVICE and the list of graphs: patterns whose solutions do not come from matching triples."""

from dataclasses import replace

from mediator.errors import ServiceRefusedError
from mediator.plan import scalars as s
from mediator.plan.branches import EMPTY_SOLUTION, Branch
from mediator.plan.nodes import Rows, Scan
from mediator.plan.parameters import Const, Param
from mediator.plan.recipes import ANY, Binding, Recipe, single
from mediator.plan.rewrite.remove_duplicates import remove_duplicates
from mediator.plan.scalars import Column
from mediator.plan.unfold.basic import unfold_basic
from mediator.plan.unfold.context import Context
from mediator.plan.unfold.joins import Factor
from mediator.sparql import algebra as a
from mediator.sparql.scope import certain, in_scope
from mediator.terms.term import Term, iri
from mediator.terms.types import TERM, TEXT

_MOST_LAYOUTS = 8


def unfold_values(values: a.Values, context: Context) -> Factor:
    """A branch for the rows of each layout of UNDEF and of kinds, so that each joins on raw columns."""
    rows = [[context.constants.recipe(cell) if cell else None for cell in row] for row in values.rows]
    for general in (False, True):
        layouts: dict[tuple[str | None, ...], list[list[Recipe]]] = {}
        for row in rows:
            kinds = tuple((ANY if general else cell.kind) if cell else None for cell in row)
            layouts.setdefault(kinds, []).append([cell for cell in row if cell])
        if len(layouts) <= _MOST_LAYOUTS:
            break
    return [
        _table({v: kind for v, kind in zip(values.variables, kinds, strict=True) if kind}, alike)
        for kinds, alike in layouts.items()
    ]


def _table(kinds: dict[a.Variable, str], rows: list[list[Recipe]]) -> Branch:
    if len(rows) == 1:
        return EMPTY_SOLUTION.bind(dict(zip(kinds, map(single, rows[0]), strict=True)))
    recipes = {v: Recipe(kind, Column(TERM if kind == ANY else TEXT)) for v, kind in kinds.items()}
    header = s.in_order(s.columns_of(recipe.value for recipe in recipes.values()))
    cells = ([cell.term if ANY in kinds.values() else cell.value for cell in row] for row in rows)
    node = Rows(header, tuple(tuple(x for x in row if isinstance(x, Const | Param)) for row in cells))
    return Branch(node, {variable: single(recipe) for variable, recipe in recipes.items()})


def unfold_service(service: a.Service, context: Context) -> Factor:
    """Where a SILENT call fails, the query is planned again without it."""
    if isinstance(service.endpoint, a.Variable):  # where any is listed, each has by now been put in for it
        raise ServiceRefusedError("SERVICE may call no endpoint: none is listed in services under [server]")
    pattern = context.constants.pin_all(service.pattern)
    table = context.services.table(service.endpoint.text, pattern, service.silent)
    columns = {v: Column(TERM, table.field(v.name, False)) for v in in_scope(pattern) if not v.hidden}
    always = certain(pattern)
    bindings = {v: Binding.of([Recipe(ANY, x, s.bound(x))], v in always) for v, x in columns.items()}
    return [Branch(Scan(table, tuple(columns.values())), bindings)]


def active_graphs(context: Context) -> Factor:
    """A solution for each named graph that can be the active one."""
    graph = context.graph
    assert graph is not None
    if context.dataset:
        names = dict.fromkeys(map(iri, context.dataset.named))
        if isinstance(graph, Term):
            return [EMPTY_SOLUTION] * (graph in names)
        return unfold_values(a.Values((graph,), tuple((name,) for name in names)), context)
    anything = a.Triple(context.fresh(), context.fresh(), context.fresh())
    quads = unfold_basic([anything], replace(context, known={}))
    return remove_duplicates(
        [branch.project([graph] if isinstance(graph, a.Variable) else []) for branch in quads]
    )
