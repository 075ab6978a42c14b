"""Writes a data set's SQL as the SPARQL that an owner would teach, over the ontology that `init` made."""

from collections.abc import Iterator, Mapping
from itertools import count

import sqlglot
from sqlglot import exp
from sqlglot.optimizer.qualify import qualify

from mediator.sparql.writer import write_term
from mediator.terms.term import literal

_OPERATORS = {exp.EQ: "=", exp.NEQ: "!=", exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">="}
_OPERATORS |= {exp.And: "&&", exp.Or: "||", exp.Div: "/"}
_AGGREGATES = (exp.Count, exp.Sum, exp.Avg, exp.Min, exp.Max)

Names = Mapping[str, tuple[str, Mapping[str, str]]]
"""For each table in lower case, its class and its columns' properties, as SPARQL writes them."""


class UntranslatableError(Exception):
    pass


def sparql(sql: str, names: Names) -> str:
    schema: dict[str, object] = {
        table: dict.fromkeys(columns, "text") for table, (_, columns) in names.items()
    }
    try:
        tree = qualify(sqlglot.parse_one(sql, "sqlite"), dialect="sqlite", schema=schema)
    except sqlglot.errors.OptimizeError as error:
        raise UntranslatableError(str(error)) from None
    return _Block(tree, names, count(1)).text()


class _Block:
    """One SELECT. Its subqueries share no column with it."""

    def __init__(self, select: exp.Expr, names: Names, numbers: Iterator[int]) -> None:
        while isinstance(select, exp.Subquery):
            select = select.this
        if not isinstance(select, exp.Select):
            raise UntranslatableError(select.sql())
        self._select, self._names, self._numbers = select, names, numbers
        self._rows: dict[str, tuple[str, str]] = {}
        self._columns: dict[tuple[str, str], str] = {}
        self._lines: list[str] = []

    def text(
        self, output: str = "", *, distinct: bool = False, shown: Mapping[str, str] | None = None
    ) -> str:
        """`output` is the variable for the first column, and `shown` those of columns by name."""
        select = self._select
        joins = select.args.get("joins") or []
        if any(join.side for join in joins):
            raise UntranslatableError(select.sql())
        if output and isinstance(first := select.selects[0].unalias(), exp.Column):
            self._columns[first.table, first.name] = output
            self._table(select.args["from_"].this, joins)
            self._bind(first, output)
        else:
            self._table(select.args["from_"].this, joins)
        tests = [join.args.get("on") for join in joins] + [(where := select.args.get("where")) and where.this]
        for test in filter(None, tests):
            for condition in test.flatten() if isinstance(test, exp.And) else [test]:
                self._condition(condition.unnest())
        names = [
            (shown or {}).get(x.alias) or (output if at == 0 else "") for at, x in enumerate(select.selects)
        ]
        columns = [self._output(x.unalias(), name) for x, name in zip(select.selects, names, strict=True)]
        tail = self._modifiers()
        keyword = "SELECT DISTINCT" if distinct or select.args.get("distinct") else "SELECT"
        return f"{keyword} {' '.join(columns)} WHERE {{ {' '.join(self._lines)} }}{tail}"

    def _table(self, first: exp.Expr, joins: list[exp.Join]) -> None:
        for table in (first, *(join.this for join in joins)):
            if isinstance(table, exp.Subquery):
                shown = {
                    x.alias: self._columns.setdefault((table.alias, x.alias), self._variable(x.alias))
                    for x in table.this.selects
                }
                self._lines.append(f"{{ {self._inner(table).text(shown=shown)} }}")
            else:
                self._rows[table.alias] = (row := self._variable(table.name)), table.name
                self._lines.append(f"{row} a {self._names[table.name][0]} .")

    def _inner(self, query: exp.Expr) -> "_Block":
        return _Block(query, self._names, self._numbers)

    def _variable(self, name: str) -> str:
        return f"?{name.strip('_')}{next(self._numbers)}"

    def _bind(self, column: exp.Column, value: str) -> None:
        if column.table in self._rows:
            self._lines.append(self._triple(column, value))

    def _triple(self, column: exp.Column, value: str) -> str:
        row, table = self._rows[column.table]
        return f"{row} {self._names[table][1][column.name]} {value} ."

    def _column(self, column: exp.Column, variable: str = "") -> str:
        if (key := (column.table, column.name)) not in self._columns:
            if column.table not in self._rows:
                raise UntranslatableError(column.sql())
            self._columns[key] = variable or self._variable(column.name)
            self._bind(column, self._columns[key])
        return self._columns[key]

    def _condition(self, condition: exp.Expr) -> None:
        negated = isinstance(condition, exp.Not)
        test = condition.this.unnest() if negated else condition
        negated ^= bool(test.args.get("negate"))
        left, right = test.this, test.args.get("query") or test.args.get("expression")
        if isinstance(test, exp.Is):
            triple = self._triple(left, self._variable(left.name))
            self._lines.append(triple if negated else f"FILTER NOT EXISTS {{ {triple} }}")
        elif isinstance(test, exp.In | exp.EQ) and isinstance(right, exp.Subquery) and _picks(right):
            inner = f"{{ {self._inner(right).text(self._column(left), distinct=True)} }}"
            self._lines.append(f"FILTER NOT EXISTS {{ {inner} }}" if negated else inner)
        elif isinstance(condition, exp.EQ) and isinstance(right, exp.Column) and isinstance(left, exp.Column):
            if (right.table, right.name) in self._columns:
                left, right = right, left
            if self._column(right, value := self._column(left)) != value:
                self._lines.append(f"FILTER({self._expression(condition)})")
        else:
            self._lines.append(f"FILTER({self._expression(condition)})")

    def _expression(self, node: exp.Expr) -> str:
        match node:
            case exp.Paren() | exp.Alias():
                return self._expression(node.this)
            case exp.Column(table=""):
                return self._expression(next(x for x in self._select.selects if x.alias == node.name))
            case exp.Column():
                return self._column(node)
            case exp.Literal():
                return write_term(literal(node.name)) if node.is_string else node.name
            case exp.Not():
                return f"!({self._expression(node.this)})"
            case exp.Subquery():
                self._lines.append(f"{{ {self._inner(node).text(value := self._variable('value'))} }}")
                return value
            case exp.Count(this=exp.Star() | exp.Literal()):
                return "COUNT(*)"
            case exp.Distinct():
                return f"DISTINCT {self._expression(node.expressions[0])}"
            case _ if isinstance(node, _AGGREGATES):
                return f"{node.key.upper()}({self._expression(node.this)})"
            case exp.Binary() if type(node) in _OPERATORS:
                return (
                    f"({self._expression(node.left)} {_OPERATORS[type(node)]} {self._expression(node.right)})"
                )
        raise UntranslatableError(node.sql())

    def _output(self, node: exp.Expr, name: str) -> str:
        value = self._column(node, name) if isinstance(node, exp.Column) else self._expression(node)
        if isinstance(node, exp.Column) and name in ("", value):
            return value
        return f"({value} AS {name or self._variable(node.key)})"

    def _modifiers(self) -> str:
        parts, text = self._select.args, ""
        if parts.get("group"):
            text += f" GROUP BY {' '.join(map(self._expression, parts['group'].expressions))}"
        if parts.get("having"):
            text += f" HAVING ({self._expression(parts['having'].this)})"
        if parts.get("order"):
            keys = parts["order"].expressions
            text += " ORDER BY " + " ".join(
                f"{'DESC' if key.args.get('desc') else 'ASC'}({self._expression(key.this)})" for key in keys
            )
        return text + (f" LIMIT {parts['limit'].expression.name}" if parts.get("limit") else "")


def _picks(query: exp.Subquery) -> bool:
    return isinstance(query.selects[0].unalias(), exp.Column)
