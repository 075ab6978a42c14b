"""VALUES, SERVICE and the list of graphs: patterns whose solutions do not come from matching triples."""

from collections.abc import Sequence
from dataclasses import replace

from mediator.errors import ServiceRefusedError
from mediator.plan import scalars as s
from mediator.plan.branches import EMPTY_SOLUTION, Branch
from mediator.plan.expressions.values import literal_value
from mediator.plan.nodes import Rows, Scan
from mediator.plan.parameters import Const, Fixed, Param
from mediator.plan.recipes import ANY, Binding, Recipe, single
from mediator.plan.rewrite.remove_duplicates import remove_duplicates
from mediator.plan.scalars import Column
from mediator.plan.unfold.basic import unfold_basic
from mediator.plan.unfold.context import Context
from mediator.plan.unfold.joins import Factor
from mediator.sparql import algebra as a
from mediator.sparql.scope import certain, in_scope
from mediator.terms.term import Term, iri
from mediator.terms.types import TERM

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


def _cells(recipes: Sequence[Recipe], kind: str) -> list[Fixed]:
    values = [x.term if kind == ANY else literal_value(x).value for x in recipes]
    if len({value.type for value in values}) > 1:
        values = [x.value for x in recipes]
    return [value for value in values if isinstance(value, Const | Param)]


def _table(kinds: dict[a.Variable, str], rows: list[list[Recipe]]) -> Branch:
    if len(rows) == 1:
        return EMPTY_SOLUTION.bind(dict(zip(kinds, (single(literal_value(x)) for x in rows[0]), strict=True)))
    columns = [
        _cells(column, kind) for column, kind in zip(zip(*rows, strict=True), kinds.values(), strict=True)
    ]
    header = tuple(Column(cells[0].type) for cells in columns)
    recipes = {v: Recipe(kind, column) for (v, kind), column in zip(kinds.items(), header, strict=True)}
    node = Rows(header, tuple(zip(*columns, strict=True)) if columns else ((),) * len(rows))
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
