"""Writes queries: their patterns, groups and order."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from mediator.terms.vocabulary import RDF_TYPE
from nl_frontend.construct import shapes
from nl_frontend.construct.conditions import Conditions
from nl_frontend.construct.constants import Constants, Operand, UnfitError
from nl_frontend.construct.pattern import Pattern
from nl_frontend.construct.shapes import fields_in, is_plain, tested
from nl_frontend.construct.spelling import Spelling, block
from nl_frontend.form import (
    Aggregate,
    Among,
    AnyOf,
    Between,
    Combination,
    Comparison,
    Condition,
    Expression,
    Field,
    Node,
    Period,
    Query,
    Select,
    Share,
)
from nl_frontend.index import Index
from nl_frontend.links import Value


class Written(NamedTuple):
    lines: list[str]
    outputs: list[Operand]
    optional: bool
    """Whether an output may be unbound."""


class Writer:
    def __init__(self, index: Index, spelling: Spelling) -> None:
        self.index = index
        self.spelling = spelling
        self.constants = Constants(index, spelling)

    def query(self, query: Query, names: Sequence[str] = ()) -> Written:
        """`names` are the variables that the outputs must have."""
        return (
            _Select(query, self).written(names) if isinstance(query, Select) else self._combined(query, names)
        )

    def group(self, query: Query, given: Mapping[Node, str] | None = None) -> list[str]:
        """A pattern that has a solution if the query has a row."""
        if isinstance(query, Select) and is_plain(query):
            return _Select(replace(query, outputs=(), order=()), self, given or {}).body()
        if isinstance(query, Select) and query.having and not query.groups:
            query = replace(query, outputs=tuple(tested(query.having)[:1]), order=())
        return block("", self.query(query).lines)

    def matching(self, select: Select) -> tuple[list[str], Operand]:
        """The pattern of a plain query's rows that have its first output, and that output."""
        inner = _Select(replace(select, order=()), self)
        inner.pattern.require(select.outputs[0])
        return inner.body(), inner.pattern.operand(select.outputs[0])

    def _combined(self, query: Combination, names: Sequence[str]) -> Written:
        left = self.query(query.left, names)
        names = [output.text for output in left.outputs]
        right = self.query(query.right, names)
        listed, optional = " ".join(names), left.optional or right.optional
        if query.operator == "union" or not optional:
            word = {"union": "UNION", "intersect": "", "except": "MINUS"}[query.operator]
            lines = block(f"SELECT DISTINCT {listed} WHERE", block("", left.lines) + block(word, right.lines))
            return Written(lines, left.outputs, optional)
        # An unbound output would join with anything. Grouping takes it for a value like any other.
        side = self.spelling.variable("side")
        first, second = ([*block("", x.lines), f"BIND ({n} AS {side})"] for n, x in ((1, left), (2, right)))
        test = f"MAX({side}) = 1" if query.operator == "except" else f"MIN({side}) < MAX({side})"
        lines = block(f"SELECT {listed} WHERE", block("", first) + block("UNION", second))
        return Written([*lines, f"GROUP BY {listed}", f"HAVING ({test})"], left.outputs, optional)


class _Select:
    def __init__(self, select: Select, writer: Writer, given: Mapping[Node, str] | None = None) -> None:
        self._select, self._writer = select, writer
        self._spelling, self._constants = writer.spelling, writer.constants
        self.pattern = pattern = Pattern(select, writer.index, writer.spelling, given or {})
        self._aggregates = aggregates = shapes.aggregates(select)
        shown = [*shapes.shown(select), *filter(None, [select.within])]
        for expression in (*shown, *(aggregate.of for aggregate in aggregates)):
            for field in fields_in(expression):
                pattern.operand(field)
        self._shown = set(pattern.fields)
        self._conditions = Conditions(pattern, self._shown, writer)
        # SPARQL allows beside an aggregate only what is grouped by.
        beside = (leaf for x in shown for leaf in shapes.leaves(x) if aggregates or select.groups)
        self._groups = [leaf for leaf in beside if not isinstance(leaf, Aggregate | Share)]
        for condition in select.where:
            if isinstance(condition, Comparison | Between | Among):
                pattern.require(condition.left)
        for expression in shown:
            if isinstance(expression, Period) or expression == select.within:
                pattern.require(expression)
        functions = {x.function if isinstance(x, Aggregate) else "count" for x in aggregates}
        if len({aggregate.of for aggregate in aggregates}) == 1 and "count" not in functions:
            pattern.require_value(aggregates[0].of, not functions.isdisjoint(("sum", "avg")))
        if select.order and (select.limit is not None or select.within):
            pattern.require_value(select.order[0].by)
        for share in aggregates:
            if isinstance(share, Share):
                pattern.pick(share, " && ".join(self._conditions.test(x, certain=False) for x in share.where))
        self._grains = self._grains_of(aggregates)
        pattern.in_branches = len(self._grains) > 1

    def body(self) -> list[str]:
        tests = [(x, self._conditions.test(x)) for x in self._select.where if not self._is_said(x)]
        filters = [
            test
            if test.startswith(("EXISTS {", "NOT EXISTS {")) and not isinstance(x, AnyOf)
            else f"({test})"
            for x, test in tests
        ]
        filters += (f"({test})" for test in self.pattern.filters)
        lines = [line for test in filters for line in f"FILTER {test}".split("\n")]
        return [*self._conditions.subqueries, *self.pattern.lines(), *lines]

    def written(self, names: Sequence[str]) -> Written:
        select, pattern = self._select, self.pattern
        heads, outputs = [], []
        for place, expression in enumerate(select.outputs):
            operand = pattern.operand(expression)
            name = names[place] if names else operand.text
            if not names and (not isinstance(expression, Node | Field | Period) or name in heads):
                name = self._spelling.variable(_label(expression))
            heads.append(name if name == operand.text else f"({operand.text} AS {name})")
            outputs.append(operand._replace(text=name))
        having = [self._conditions.test(condition, grouped=True) for condition in select.having]
        keys = [pattern.operand(key).text for key in self._groups]
        keys = list(dict.fromkeys([*keys, *self._conditions.keys]))
        order = [
            f"{'DESC' if x.descending else 'ASC'}({self._constants.comparable(pattern.operand(x.by))})"
            for x in select.order
        ]
        body = self._firsts(self._with_unmatched(self._once(self.body(), keys)))
        lines = block(f"SELECT {'DISTINCT ' * select.distinct}{' '.join(heads)} WHERE", body)
        lines += [f"GROUP BY {' '.join(keys)}"] * bool(keys)
        lines += f"HAVING ({' && '.join(having)})".split("\n") * bool(having)
        lines += [f"ORDER BY {' '.join(order)}"] * bool(order)
        lines += [f"LIMIT {select.limit}"] * (select.limit is not None)
        return Written(lines, outputs, any(map(pattern.is_optional, select.outputs)))

    def _grains_of(self, aggregates: Sequence[Aggregate | Share]) -> dict[frozenset[Node], list[str]]:
        """The variables to aggregate, by the nodes whose members count once. Empty if rows will do."""
        select, grains = self._select, dict[frozenset[Node], list[str]]()
        parts = [x.of.node for x in aggregates if isinstance(x, Share) and isinstance(x.of, Field)]
        once = any(isinstance(x, Aggregate) and x.once for x in aggregates)
        if not (once or any(shapes.repeating(select, [node]) for node in parts)):
            return grains
        added = []
        for each in aggregates:
            nodes = shapes.span(select, shapes.nodes_in(each.of))
            variables = self.pattern.variables(each)
            if isinstance(each, Share) or (not each.distinct and each.function not in ("min", "max")):
                added += variables
                nodes = nodes if isinstance(each, Share) or each.once else frozenset(select.nodes)
            grains.setdefault(nodes, []).extend(variables)
        if any(sum(name in variables for variables in grains.values()) > 1 for name in added):
            raise UnfitError("one attribute can't be added up in two ways")
        return grains

    def _once(self, body: list[str], keys: Sequence[str]) -> list[str]:
        """A branch for each grain. An aggregate skips the rows of the others, which leave it unbound."""
        lines: list[str] = []
        for nodes, variables in self._grains.items():
            members = [self.pattern.nodes[node] for node in self._select.nodes if node in nodes]
            listed = " ".join(dict.fromkeys((*keys, *members, *variables)))
            lines += block("UNION" * bool(lines), block(f"SELECT DISTINCT {listed} WHERE", body))
        return lines or body

    def _with_unmatched(self, body: list[str]) -> list[str]:
        """A branch for the members that count though a join would drop them."""
        for each in self._aggregates:
            if isinstance(each, Aggregate) and each.without and isinstance(each.of, Node):
                side = shapes.side(self._select, each.of, each.without)
                assert side
                names = [self.pattern.operand(output).text for output in side.outputs]
                return block("", body) + block("UNION", self._writer.query(side, names).lines)
        return body

    def _firsts(self, body: list[str]) -> list[str]:
        """The rows that have their group's best value."""
        if not self._select.within:
            return body
        key, (order, *_) = self.pattern.operand(self._select.within).text, self._select.order
        value = self._constants.comparable(self.pattern.operand(order.by))
        best = self._spelling.variable("highest" if order.descending else "lowest")
        head = f"SELECT {key} ({'MAX' if order.descending else 'MIN'}({value}) AS {best}) WHERE"
        return [*block("", [*block(head, body), f"GROUP BY {key}"]), *body, f"FILTER ({value} = {best})"]

    def _is_said(self, condition: Condition) -> bool:
        """Says an equality with one term as a triple, if nothing else needs the variable."""
        match condition:
            case Comparison(Field(node, attribute) as field, "=", Value() as value):
                terms = self._constants.terms(attribute, value)
                if len(terms) != 1 or attribute.prefix or field in self._shown:
                    return False
                if attribute.iri == RDF_TYPE:
                    others = [cls for cls in self.pattern.classes.get(node, ()) if cls != node.cls.iri]
                    self.pattern.classes[node] = [*others, terms[0].text]
                elif attribute.many or tested(self._select.where).count(field) == 1:
                    said = f"{self._spelling.name(attribute.iri)} {self._spelling.term(terms[0])}"
                    self.pattern.said[node].append(said)
                else:
                    return False
                return True
        return False


def _label(expression: Expression) -> str:
    match expression:
        case Aggregate("count", Node()):
            return "count"
        case Aggregate(function, of):
            return f"{function} {_label(of)}"
        case Field(_, attribute):
            return attribute.labels[0]
        case Node(cls):
            return cls.labels[0]
        case Share():
            return "percentage"
    return "result"
