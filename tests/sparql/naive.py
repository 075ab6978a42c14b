"""The algebra's meaning, straight from section 18.5, so that W3C's results can judge parser and functions."""

from collections import defaultdict
from itertools import count

from mediator.sparql import algebra as a
from mediator.sparql.functions import aggregate, apply, sort_key
from mediator.sparql.functions.values import TRUE, truth
from mediator.sparql.scope import in_scope
from mediator.terms.term import BLANK, Term, iri, literal
from mediator.terms.vocabulary import INTEGER
from tests.support.answers import Table, term

ROW = a.Variable(".row")


def answer(query, quads):
    graphs = defaultdict(set)
    for quad in quads:
        name = getattr(quad.graph_name, "value", None)
        graphs[iri(name) if name else None].add(tuple(map(term, quad.triple)))
    default = graphs.pop(None, set())
    if query.dataset:
        default = set().union(*(graphs[iri(name)] for name in query.dataset.default))
        graphs = {iri(name): graphs[iri(name)] for name in query.dataset.named}
    rows = Evaluation(graphs, query.base).solve(query.select, default, {})
    if query.form == "ASK":
        return bool(rows)
    if query.form == "SELECT":
        variables = query.select.variables
        return Table(tuple(v.name for v in variables), [tuple(map(row.get, variables)) for row in rows])

    def fill(node, number, row):
        if isinstance(node, a.Variable):
            return row.get(node)
        return Term(BLANK, f"{node.text} {number}") if node.is_blank else node

    made = {
        tuple(fill(node, number, row) for node in (triple.subject, triple.predicate, triple.object))
        for number, row in enumerate(rows)
        for triple in query.template
    }
    return {triple for triple in made if all(triple) and not triple[0].is_literal and triple[1].is_iri}


def joined(left, right):
    return [x | y for x in left for y in right if all(x.get(key, value) == value for key, value in y.items())]


def pairs(path, graph, nodes):
    match path:
        case Term():
            return [(s, o) for s, p, o in graph if p == path]
        case a.Negated(excluded):
            return [(s, o) for s, p, o in graph if p not in excluded]
        case a.Inverse(inner):
            return [(o, s) for s, o in pairs(inner, graph, nodes)]
        case a.Alternative(choices):
            return [pair for choice in choices for pair in pairs(choice, graph, nodes)]
        case a.Sequence((first, *rest)):
            tail = pairs(a.Sequence(rest) if rest[1:] else rest[0], graph, nodes)
            return [(s, o) for s, x in pairs(first, graph, nodes) for y, o in tail if x == y]
    found = set(pairs(path.path, graph, nodes))
    while path.modifier != "?" and (more := {(s, o) for s, x in found for y, o in found if x == y} - found):
        found |= more
    return found if path.modifier == "+" else found | {(node, node) for node in nodes}


def matches(triple, graph):
    places = (triple.subject, triple.predicate, triple.object)
    candidates = graph
    if not isinstance(triple.predicate, a.Variable | Term):
        places = places[::2]
        nodes = {node for s, _, o in graph for node in (s, o)} | {p for p in places if isinstance(p, Term)}
        candidates = pairs(triple.predicate, graph, nodes)
    for candidate in candidates:
        row = {}
        both = zip(places, candidate, strict=True)
        if all((p if isinstance(p, Term) else row.setdefault(p, value)) == value for p, value in both):
            yield row


class Evaluation:
    def __init__(self, graphs, base):
        self.graphs, self.base, self.serials = graphs, literal(base), count()

    def value(self, expression, row, graph):
        match expression:
            case a.Variable():
                return row.get(expression)
            case a.Exists(pattern):
                return truth(bool(self.solve(pattern, graph, row)))
            case a.Call(function, arguments):
                values = [self.value(argument, row, graph) for argument in arguments]
                if function == "BNODE" and values:
                    values.append(row.setdefault(ROW, literal(str(next(self.serials)))))
                return apply(function, [*values, self.base] if function == "IRI" else values)
        return expression

    def holds(self, condition, row, graph):
        return condition is None or apply("EBV", [self.value(condition, row, graph)]) == TRUE

    def solve(self, pattern, graph, outer):
        def solve(inner):
            return self.solve(inner, graph, outer)

        rows = [dict(outer)]
        match pattern:
            case a.Basic(triples):
                for triple in triples:
                    rows = joined(rows, list(matches(triple, graph)))
            case a.Join(parts):
                for part in parts:
                    rows = joined(rows, solve(part))
            case a.Union(parts):
                rows = [row for part in parts for row in solve(part)]
            case a.LeftJoin(left, right, condition):
                rows, others = [], solve(right)
                for row in solve(left):
                    rows += [r for r in joined([row], others) if self.holds(condition, r, graph)] or [row]
            case a.Minus(left, right):
                others, own = solve(right), set(in_scope(right))
                rows = [
                    r for r in solve(left) if not joined([r], [o for o in others if own & set(o) & set(r)])
                ]
            case a.Filter(inner, condition):
                rows = [row for row in solve(inner) if self.holds(condition, row, graph)]
            case a.Extend(inner, variable, expression):
                for row in (rows := solve(inner)):
                    if value := self.value(expression, row, graph):
                        row[variable] = value
            case a.Values(variables, table):
                rows = joined(rows, [bindings(variables, cells) for cells in table])
            case a.Graph(name, inner):
                rows = []
                for key, triples in self.graphs.items():
                    if name == key or isinstance(name, a.Variable):
                        rows += joined(
                            self.solve(inner, triples, outer), [{} if name == key else {name: key}]
                        )
            case a.Group(inner, keys, aggregates):
                groups = defaultdict(list, {} if keys else {(): []})
                for row in solve(inner):
                    groups[tuple(map(row.get, keys))].append(row)
                rows = [
                    bindings(keys, key)
                    | bindings(dict(aggregates), [self.fold(one, members, graph) for _, one in aggregates])
                    for key, members in groups.items()
                ]
            case a.Select(inner, variables, distinct, order, offset, limit):
                found = self.solve(inner, graph, {})
                for key in reversed(order):
                    found.sort(
                        key=lambda r, k=key: sort_key(self.value(k.expression, r, graph)),
                        reverse=key.descending,
                    )
                table = [tuple(map(row.get, variables)) for row in found]
                table = list(dict.fromkeys(table) if distinct else table)[offset:][:limit]
                rows = joined(rows, [bindings(variables, cells) for cells in table])
        return rows

    def fold(self, one, rows, graph):
        if one.argument is None:
            values = [frozenset(item for item in row.items() if not item[0].hidden) for row in rows]
        else:
            values = [value for row in rows if (value := self.value(one.argument, row, graph))]
            if len(values) < len(rows) and one.function not in ("COUNT", "SAMPLE"):
                return None
        values = list(dict.fromkeys(values)) if one.distinct else values
        if one.function == "COUNT":
            return literal(str(len(values)), INTEGER)
        return aggregate(one.function, values, one.separator)


def bindings(variables, cells):
    return {variable: cell for variable, cell in zip(variables, cells, strict=True) if cell}
