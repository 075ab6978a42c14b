"""Writes queries, and the conditions that hold queries in their turn."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from mediator.terms.vocabulary import RDF_TYPE
from nl_frontend.construct.constants import Constants, Operand, UnfitError
from nl_frontend.construct.pattern import Pattern, fields_in
from nl_frontend.construct.spelling import Spelling, block
from nl_frontend.form import (
    Aggregate,
    Among,
    AnyOf,
    Arithmetic,
    Between,
    Combination,
    Comparison,
    Condition,
    Expression,
    Field,
    Missing,
    Node,
    Query,
    Select,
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
            query = replace(query, outputs=tuple(_tested(query.having)[:1]), order=())
        return block("", self.query(query).lines)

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


def is_plain(select: Select) -> bool:
    aggregates = any(isinstance(output, Aggregate) for output in select.outputs)
    return not (aggregates or select.groups or select.having or select.limit is not None)


class _Select:
    def __init__(self, select: Select, writer: Writer, given: Mapping[Node, str] | None = None) -> None:
        self._select = select
        self._writer = writer
        self._spelling, self._constants = writer.spelling, writer.constants
        self._pattern = pattern = Pattern(select, writer.index, writer.spelling, given or {})
        self._subqueries: list[str] = []
        self._keys: list[str] = []
        shown = [*select.outputs, *select.groups, *(order.by for order in select.order)]
        aggregates = [x for x in (*shown, *_tested(select.having)) if isinstance(x, Aggregate)]
        for expression in (*shown, *(aggregate.of for aggregate in aggregates)):
            for field in fields_in(expression):
                pattern.operand(field)
        self._shown = set(pattern.fields)
        # SPARQL allows beside an aggregate only what is grouped by.
        beside = (*shown, *_tested(select.having)) if aggregates or select.groups else ()
        self._groups = [key for x in beside for key in ([x] if isinstance(x, Node) else fields_in(x))]
        for condition in select.where:
            if isinstance(condition, Comparison | Between | Among):
                pattern.require(condition.left)
        functions = {aggregate.function for aggregate in aggregates}
        if len({aggregate.of for aggregate in aggregates}) == 1 and "count" not in functions:
            pattern.require_value(aggregates[0].of, not functions.isdisjoint(("sum", "avg")))
        if select.order and select.limit is not None:
            pattern.require_value(select.order[0].by)

    def body(self) -> list[str]:
        tests = [self._test(x) for x in self._select.where if not self._is_said(x)] + self._pattern.filters
        filters = [
            x if x.startswith(("EXISTS {", "NOT EXISTS {")) and x[-1] == "}" else f"({x})" for x in tests
        ]
        lines = [line for test in filters for line in f"FILTER {test}".split("\n")]
        return [*self._subqueries, *self._pattern.lines(), *lines]

    def written(self, names: Sequence[str]) -> Written:
        select, pattern = self._select, self._pattern
        heads, outputs = [], []
        for place, expression in enumerate(select.outputs):
            operand = pattern.operand(expression)
            name = names[place] if names else operand.text
            if not names and (isinstance(expression, Aggregate | Arithmetic) or name in heads):
                name = self._spelling.variable(_label(expression))
            heads.append(name if name == operand.text else f"({operand.text} AS {name})")
            outputs.append(operand._replace(text=name))
        having = [self._test(condition, grouped=True) for condition in select.having]
        keys = list(dict.fromkeys([*(pattern.operand(key).text for key in self._groups), *self._keys]))
        order = [
            f"{'DESC' if x.descending else 'ASC'}({self._constants.comparable(pattern.operand(x.by))})"
            for x in select.order
        ]
        lines = block(f"SELECT {'DISTINCT ' * select.distinct}{' '.join(heads)} WHERE", self.body())
        lines += [f"GROUP BY {' '.join(keys)}"] * bool(keys)
        lines += f"HAVING ({' && '.join(having)})".split("\n") * bool(having)
        lines += [f"ORDER BY {' '.join(order)}"] * bool(order)
        lines += [f"LIMIT {select.limit}"] * (select.limit is not None)
        return Written(lines, outputs, any(map(pattern.is_optional, select.outputs)))

    def _is_said(self, condition: Condition) -> bool:
        """Says an equality with one term as a triple, if nothing else needs the variable."""
        match condition:
            case Comparison(Field(node, attribute) as field, "=", Value() as value):
                terms = self._constants.terms(attribute, value)
                if len(terms) != 1 or attribute.prefix or field in self._shown:
                    return False
                if attribute.iri == RDF_TYPE:
                    others = [cls for cls in self._pattern.classes.get(node, ()) if cls != node.cls.iri]
                    self._pattern.classes[node] = [*others, terms[0].text]
                elif attribute.many or _tested(self._select.where).count(field) == 1:
                    said = f"{self._spelling.name(attribute.iri)} {self._spelling.term(terms[0])}"
                    self._pattern.said[node].append(said)
                else:
                    return False
                return True
        return False

    def _test(self, condition: Condition, grouped: bool = False, certain: bool = True) -> str:
        """`certain` is false within an option, which need not hold."""
        match condition:
            case AnyOf(options):
                tests = (" && ".join(self._test(x, grouped, False) for x in option) for option in options)
                either = " || ".join(tests)
                return either if certain and not grouped else f"({either})"
            case Missing(Field(node, attribute), negated):
                if attribute.prefix or attribute.iri == RDF_TYPE:
                    raise UnfitError(f"every {node.cls.labels[0]} has one")
                triple = f"{self._pattern.nodes[node]} {self._spelling.name(attribute.iri)} []"
                return f"{'NOT ' * (not negated)}EXISTS {{ {triple} }}"
            case Among():
                return self._among(condition)
            case Comparison(Field(node, attribute), "=" | "!=" as operator, Value() as value) if (
                attribute.prefix or attribute.iri == RDF_TYPE
            ):
                member, terms = self._pattern.nodes[node], self._constants.terms(attribute, value)
                if attribute.prefix:
                    return self._constants.among(member, terms, operator == "!=")
                if not terms:
                    raise UnfitError(f"'{value.text}' is no kind of {node.cls.labels[0]}")
                return f"{'NOT ' * (operator == '!=')}EXISTS {{ {member} a {self._spelling.term(terms[0])} }}"
        left = condition.left
        if isinstance(left, Field) and left.attribute.many and left not in self._shown:
            # Some value must pass. Joining them all would repeat the row.
            attribute = left.attribute
            own = Operand(
                self._spelling.variable(attribute.labels[0]), attribute.kind, attribute.datatype, attribute
            )
            triple = f"{self._pattern.nodes[left.node]} {self._spelling.name(attribute.iri)} {own.text}"
            return f"EXISTS {{ {triple} FILTER ({self._compared(own, condition, grouped, certain)}) }}"
        return self._compared(self._pattern.operand(left), condition, grouped, certain)

    def _compared(self, left: Operand, condition: Comparison | Between, grouped: bool, certain: bool) -> str:
        test = self._constants.test
        if isinstance(condition, Between):
            return f"{test(left, '>=', condition.low)} && {test(left, '<=', condition.high)}"
        if isinstance(condition.right, Value):
            return test(left, condition.operator, condition.right)
        if isinstance(condition.right, Select):
            lines, (right, *_), _ = self._writer.query(condition.right)
            self._subqueries += block("", lines) if certain else block("OPTIONAL", lines)
            self._keys += [right.text] * grouped
        else:
            right = self._pattern.operand(condition.right)
        if condition.operator[0].isalpha():
            raise UnfitError(f"'{condition.operator}' needs a text")
        return f"{self._constants.comparable(left)} {condition.operator} {self._constants.comparable(right)}"

    def _among(self, condition: Among) -> str:
        left, query = self._pattern.operand(condition.left), condition.query
        if not isinstance(query, Select) or not is_plain(query):
            lines, (right, *_), _ = self._writer.query(query)
            lines = [*block("", lines), f"FILTER ({self._same(left, right)})"]
        elif isinstance(output := query.outputs[0], Node):
            lines = self._writer.group(query, {output: left.text})
        else:
            inner = _Select(replace(query, order=()), self._writer)
            inner._pattern.require(output)
            lines = [*inner.body(), f"FILTER ({self._same(left, inner._pattern.operand(output))})"]
        test = "\n".join(block("NOT EXISTS" if condition.negated else "EXISTS", lines))
        return f"BOUND({left.text}) && {test}" if self._pattern.is_optional(condition.left) else test

    def _same(self, left: Operand, right: Operand) -> str:
        if left.datatype == right.datatype:
            return f"{left.text} = {right.text}"
        return f"{self._constants.comparable(left)} = {self._constants.comparable(right)}"


def _tested(conditions: Sequence[Condition]) -> list[Expression]:
    """What conditions are about, leaving out the queries in them."""
    found: list[Expression] = []
    for condition in conditions:
        if isinstance(condition, AnyOf):
            found += (expression for option in condition.options for expression in _tested(option))
            continue
        found.append(condition.left)
        if isinstance(condition, Comparison) and not isinstance(condition.right, Value | Select):
            found.append(condition.right)
    return found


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
    return "result"
