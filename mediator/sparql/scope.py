"""Which variables a pattern binds or mentions."""

from mediator.sparql.algebra import (
    Basic,
    Call,
    Expression,
    Extend,
    Filter,
    Graph,
    Group,
    Join,
    LeftJoin,
    Minus,
    Pattern,
    Select,
    Service,
    Union,
    Values,
    Variable,
)
from mediator.sparql.tree import Part, children


def in_scope(pattern: Pattern) -> tuple[Variable, ...]:
    """The variables that a solution may bind (section 18.2.1) and the hidden ones, in order of appearance."""
    found: list[Part] = []
    pending: list[Part] = [pattern]
    while pending:
        match node := pending.pop():
            case Basic():
                for triple in node.triples:
                    found += triple.subject, triple.predicate, triple.object
            case Select() | Values():
                found += node.variables
            case Group():
                found += *node.keys, *(variable for variable, _ in node.aggregates)
            case LeftJoin():
                pending += node.right, node.left
            case Minus():
                pending.append(node.left)
            case Filter():
                pending.append(node.pattern)
            case Extend():
                pending += node.variable, node.pattern
            case Join() | Union() | Graph() | Service():
                pending += reversed(children(node))
            case _:
                found.append(node)
    return tuple(dict.fromkeys(node for node in found if isinstance(node, Variable)))


def mentioned(root: Pattern | Expression) -> set[Variable]:
    """Every variable inside, EXISTS included. Of a `Select`, only those that it projects."""
    found: set[Variable] = set()
    pending: list[Part] = [root]
    while pending:
        node = pending.pop()
        if isinstance(node, Variable):
            found.add(node)
        else:
            pending += node.variables if isinstance(node, Select) else children(node)
    return found


def certain(pattern: Pattern) -> set[Variable]:
    """Variables that every solution binds. One that depends on an expression not failing is left out."""
    match pattern:
        case Basic():
            return set(in_scope(pattern))
        case Join():
            return set().union(*map(certain, pattern.parts))
        case Union():
            return set.intersection(*map(certain, pattern.parts)) if pattern.parts else set()
        case LeftJoin() | Minus():
            return certain(pattern.left)
        case Filter():
            return certain(pattern.pattern)
        case Extend():
            bound = certain(pattern.pattern)
            return bound | {pattern.variable} if _never_fails(pattern.expression, bound) else bound
        case Values():
            columns = enumerate(pattern.variables)
            return {variable for i, variable in columns if all(row[i] is not None for row in pattern.rows)}
        case Graph():
            return certain(pattern.pattern) | mentioned(pattern.name)
        case Service():
            return set() if pattern.silent else certain(pattern.pattern)
        case Group():
            counts = {variable for variable, aggregate in pattern.aggregates if aggregate.function == "COUNT"}
            return certain(pattern.pattern).intersection(pattern.keys) | counts
        case Select():
            return certain(pattern.pattern).intersection(pattern.variables)


def _never_fails(expression: Expression, bound: set[Variable]) -> bool:
    if isinstance(expression, Call):
        return expression.function == "BOUND"
    return not isinstance(expression, Variable) or expression in bound
