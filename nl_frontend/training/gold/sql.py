"""Translates SQLite's SELECT, clause by clause."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import sqlglot
from sqlglot import exp

from mediator.terms.vocabulary import RDF_TYPE
from nl_frontend import form as f
from nl_frontend.links import Value
from nl_frontend.schema import Attribute, Class
from nl_frontend.training.gold import idioms
from nl_frontend.training.gold.graph import Inexpressible, Tables, joined, without_link_tables

_OPERATORS: dict[type, f.Operator] = {
    exp.EQ: "=", exp.NEQ: "!=", exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">=",
}  # fmt: skip
_FUNCTIONS: dict[type, f.Function] = {exp.Sum: "sum", exp.Avg: "avg", exp.Min: "min", exp.Max: "max"}
_SIGNS: dict[type, f.Sign] = {exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/"}
_SET_OPERATORS: dict[type, f.SetOperator] = {
    exp.Union: "union",
    exp.Intersect: "intersect",
    exp.Except: "except",
}


def form_of(sql: str, tables: Tables, counted: Sequence[Class] = (), keyless: bool = False) -> f.Form:
    """`counted` are the classes that the question seems to count. `keyless` avoids foreign keys' columns."""
    try:
        tree = sqlglot.parse_one(sql.rstrip("; "), read="sqlite")
    except sqlglot.errors.SqlglotError as error:
        raise Inexpressible("SQL that does not parse") from error
    reader = _Reader(tables, counted, keyless)
    source = tree.args.get("from_")
    if source and isinstance(source.this, exp.Subquery) and isinstance(tree.expressions[0], exp.Count):
        return f.Count(reader.query(source.this))
    return reader.query(tree)


@dataclass
class _Reader:
    tables: Tables
    counted: Sequence[Class]
    keyless: bool

    def query(self, tree: Any) -> f.Query:
        tree = tree.unnest()
        if type(tree) in _SET_OPERATORS and not tree.args.get("order"):
            sides = self.query(tree.this), self.query(tree.expression)
            return idioms.combined(_SET_OPERATORS[type(tree)], *sides, self.tables)
        if not isinstance(tree, exp.Select) or not tree.args.get("from_"):
            raise Inexpressible("a sorted combination")
        return idioms.with_superlative(without_link_tables(_Select(self, tree).read(), self.tables))


class _Select:
    def __init__(self, reader: _Reader, tree: exp.Select) -> None:
        self.reader, self.tree, self.tables = reader, tree, reader.tables
        joins = tree.args.get("joins") or []
        self.aliases: dict[str, Class] = {}
        for source in (tree.args["from_"].this, *(join.this for join in joins)):
            if not isinstance(source, exp.Table) or source.name.lower() not in self.tables.classes:
                raise Inexpressible("a query or an unknown table in FROM")
            self.aliases[source.alias_or_name.lower()] = self.tables.classes[source.name.lower()]
        clauses = [*(join.args.get("on") for join in joins), (where := tree.args.get("where")) and where.this]
        conjuncts = [x for clause in clauses if clause and clause != exp.true() for x in _clauses(clause)]
        equalities = [self._equality(each) for each in conjuncts]
        self.filters = [each for each, pair in zip(conjuncts, equalities, strict=True) if not pair]
        self.graph, self.nodes = joined(self.tables, self.aliases, [pair for pair in equalities if pair])
        self.groups: list[f.Node | f.Field] = []

    def read(self) -> f.Select:
        args = self.tree.args
        self.groups = [
            self.graph.member(self._field(x)) for x in (args.get("group") or exp.Group()).expressions
        ]
        outputs = tuple(dict.fromkeys(x for each in self.tree.expressions for x in self._outputs(each)))
        where = tuple(map(self._clause, self.filters))
        having = tuple(map(self._clause, _clauses(args["having"].this))) if args.get("having") else ()
        keys = (args.get("order") or exp.Order()).expressions
        order = tuple(f.Order(self._expression(key.this), bool(key.args.get("desc"))) for key in keys)
        limit = int(args["limit"].expression.name) if args.get("limit") else None

        shown = [*outputs, *(each.by for each in order)]
        plain: list[Any] = [each for each in shown if not isinstance(each, f.Aggregate)]
        aggregated = len(plain) < len(shown) or bool(having)
        if (aggregated and plain and not self.groups) or (limit and not order):
            raise Inexpressible("rows that SQLite picks at will")
        groups = tuple(dict.fromkeys([*self.groups, *plain])) if aggregated else ()
        distinct = bool(args.get("distinct")) or (bool(self.groups) and not aggregated)
        return self.graph.around(f.Select(outputs, (), (), where, groups, having, order, distinct, limit))

    def _column(self, tree: Any) -> tuple[str, Attribute] | None:
        if isinstance(tree, exp.Column):
            for alias, cls in self.aliases.items():
                attribute = self.tables.columns.get((cls, tree.name.lower()))
                if attribute and tree.table.lower() in (alias, ""):
                    return alias, attribute
        return None

    def _equality(self, clause: list[Any]) -> list[tuple[str, Attribute]]:
        if len(clause) == 1 and isinstance(clause[0], exp.EQ):
            one, other = self._column(clause[0].this), self._column(clause[0].expression)
            if one and other and one[0] != other[0]:
                return [one, other]
        return []

    def _field(self, tree: Any, resolve: bool = False) -> f.Field:
        if not (found := self._column(tree.unnest())):
            raise Inexpressible("an unknown column or function")
        return self.graph.resolved(f.Field(self.nodes[found[0]], found[1]), resolve or self.reader.keyless)

    def _outputs(self, tree: Any) -> list[f.Expression]:
        if not tree.is_star or isinstance(tree, exp.Count):
            return [self._expression(tree.unalias())]
        nodes = [x for alias, x in self.nodes.items() if getattr(tree, "table", "").lower() in (alias, "")]
        attributes = self.tables.schema.attributes_of
        return [f.Field(node, x) for node in nodes for x in attributes[node.cls] if x.iri != RDF_TYPE]

    def _expression(self, tree: Any) -> Any:
        tree = tree.unnest()
        if type(tree) in _SIGNS:
            return f.Arithmetic(_SIGNS[type(tree)], self._expression(tree.this), self._field(tree.expression))
        if not isinstance(tree, exp.Count) and type(tree) not in _FUNCTIONS:
            return self._field(tree)
        distinct = isinstance(tree.this, exp.Distinct)
        argument = tree.this.expressions[0] if distinct else tree.this
        if not isinstance(tree, exp.Count):
            return f.Aggregate(_FUNCTIONS[type(tree)], self._expression(argument))
        if distinct:
            return f.Aggregate("count", self.graph.member(self._field(argument)), True)
        return f.Aggregate("count", self._counted(), True)

    def _counted(self) -> f.Node:
        """What `count(*)` counts: what the question says, or the table with a row for each joined row."""
        grouped = {getattr(each, "node", each) for each in self.groups}
        for cls in self.reader.counted:
            if f.Node(cls) in self.graph.nodes and f.Node(cls) not in grouped:
                return f.Node(cls)
        parents = {edge.object for edge in self.graph.edges}
        return min(self.graph.nodes, key=lambda node: (node in parents, node in grouped))

    def _clause(self, options: list[Any]) -> f.Condition:
        conditions = [self._condition(each) for each in options]
        return f.AnyOf(tuple((each,) for each in conditions)) if conditions[1:] else conditions[0]

    def _condition(self, tree: Any) -> f.Condition:
        negated = isinstance(tree, exp.Not) or bool(tree.args.get("negate"))
        tree = tree.this.unnest() if isinstance(tree, exp.Not) else tree
        if not isinstance(tree, exp.In | exp.Is | exp.Like | exp.Between) and type(tree) not in _OPERATORS:
            raise Inexpressible("an unknown condition")
        left, right = self._expression(tree.this), tree.expression
        if isinstance(tree, exp.In) and tree.args.get("query"):
            return idioms.among(self.graph, left, self.reader.query(tree.args["query"]), negated)
        if isinstance(tree, exp.Is) or (right and right.name.lower() == "null"):
            return f.Missing(left, negated or isinstance(tree, exp.NEQ))
        if isinstance(tree, exp.Like):
            pattern = right.name
            ends = pattern.startswith("%"), pattern.endswith("%")
            operator: Any = {(True, False): "ends", (False, True): "starts"}.get(ends, "contains")
            return f.Comparison(
                left, "lacks" if negated else operator, Value(0, 0, "text", pattern.strip("% "))
            )
        if negated or isinstance(tree, exp.In):
            raise Inexpressible("a list or a negated range")
        if isinstance(tree, exp.Between):
            return f.Between(left, _constant(tree.args["low"]), _constant(tree.args["high"]))
        operator = _OPERATORS[type(tree)]
        if isinstance(right, exp.Subquery):
            return idioms.scalar(self.graph, left, operator, self.reader.query(right))
        named = any(self._column(each) for each in right.find_all(exp.Column) if not each.this.quoted)
        return f.Comparison(left, operator, self._expression(right) if named else _constant(right))


def _clauses(tree: Any) -> list[list[Any]]:
    """Where the SQL has no brackets, its writer nearly always meant OR to bind tighter, as speech does."""
    tree = tree.unnest()
    if not isinstance(tree, exp.And | exp.Or):
        return [[tree]]
    left, right = _clauses(tree.this), _clauses(tree.expression)
    return [*left, *right] if isinstance(tree, exp.And) else [*left[:-1], left[-1] + right[0], *right[1:]]


def _constant(tree: Any) -> Value:
    if isinstance(tree, exp.Neg):
        value = _constant(tree.this)
        return replace(value, text=f"-{value.text}")
    if not isinstance(tree, exp.Literal | exp.Column):
        raise Inexpressible("a computed constant")
    return Value(0, 0, "number" if tree.is_number else "text", tree.name.strip())
