"""Measures of a plan that more than one database limits."""

from mediator.plan import nodes as n


def joined_tables(node: n.Node) -> int:
    """The most tables in one join, if subqueries are merged into it."""
    counts = [joined_tables(child) for child in node.inputs] or [1]
    return sum(counts) if isinstance(node, n.Join | n.LeftJoin) else max(counts)
