"""SQL says one thing in many ways. Training is easier when each meaning has one form."""

from dataclasses import replace

from nl_frontend import form as f
from nl_frontend.training.gold.graph import Graph, Inexpressible, Tables, graph_of, without_link_tables


def among(graph: Graph, left: f.Field, query: f.Query, negated: bool, of_node: bool = False) -> f.Among:
    """A key among keys is a node among nodes."""
    if not isinstance(query, f.Select) or not isinstance(output := query.outputs[0], f.Field):
        raise Inexpressible("membership of a combination or an aggregate")
    inner = graph_of(query, graph.tables)
    if left.attribute != output.attribute and graph.tables.is_key(left.attribute):
        output = inner.resolved(output, always=True)
    if left.attribute == output.attribute and (of_node or graph.tables.is_key(left.attribute)):
        groups = tuple(output.node if x in query.outputs else x for x in query.groups)
        query = replace(inner.around(query), outputs=(output.node,), groups=tuple(dict.fromkeys(groups)))
        return f.Among(left.node, replace(without_link_tables(query, graph.tables), distinct=False), negated)
    return f.Among(left, replace(query, distinct=False), negated)


def scalar(graph: Graph, left: f.Expression, operator: f.Operator, query: f.Query) -> f.Condition:
    if not isinstance(query, f.Select):
        raise Inexpressible("a comparison with a combination")
    output = query.outputs[0]
    if isinstance(left, f.Field) and isinstance(output, f.Field) and operator in ("=", "!="):
        return among(graph, left, query, operator == "!=")
    if isinstance(output, f.Field) and query.limit != 1:
        query = replace(query, outputs=(f.Aggregate("max" if ">" in operator else "min", output),))
    return f.Comparison(left, operator, replace(query, distinct=False))


def with_superlative(select: f.Select) -> f.Select:
    """`x = (SELECT max(x) ...)` over the same rows is the first by x."""
    if select.order or select.groups or any(isinstance(x, f.Aggregate) for x in select.outputs):
        return select
    for condition in select.where:
        rest = tuple(each for each in select.where if each != condition)
        match condition:
            case f.Comparison(left, "=", f.Select((f.Aggregate("min" | "max" as end, of),), where=where)):
                if of == left and where in (rest, ()):
                    return replace(select, where=rest, order=(f.Order(left, end == "max"),), limit=1)
    return select


def combined(operator: f.SetOperator, left: f.Query, right: f.Query, tables: Tables) -> f.Query:
    """Where it can be, a set operation is a condition on the left query's rows."""
    if not isinstance(left, f.Select) or not isinstance(right, f.Select):
        raise Inexpressible("three queries combined")
    same = (left.outputs, {*left.edges}, left.groups) == (right.outputs, {*right.edges}, right.groups)
    if operator == "union":
        if same and len(left.where) == len(right.where) == 1 and not left.groups:
            return replace(left, where=(f.AnyOf((left.where, right.where)),), distinct=True)
        return f.Combination(operator, left, right)
    fields = [each for each in left.outputs if isinstance(each, f.Field)]
    if len(fields) < len(left.outputs) or len({each.node for each in fields}) > 1:
        return f.Combination(operator, left, right)
    if len(fields) > 1 and left.outputs != right.outputs:
        return f.Combination(operator, left, right)
    of_node = len(fields) > 1 or (fields[0].attribute.naming and fields[0].attribute not in tables.references)
    condition = among(graph_of(left, tables), fields[0], right, operator == "except", of_node)
    compared = [getattr(each, "left", None) for each in (*left.where, *right.where)]
    one_row = right.nodes == (condition.left,) and not right.groups
    if operator == "intersect" and one_row and len(set(compared)) == len(compared):
        return replace(left, where=(*left.where, *right.where))
    return replace(left, where=(*left.where, condition), distinct=isinstance(condition.left, f.Field))
