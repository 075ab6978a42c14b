"""The triples of one `Select`, and the expressions over their variables."""

from collections.abc import Mapping

from mediator.terms import vocabulary as xsd
from mediator.terms.term import IRI, Term, literal
from nl_frontend.construct.constants import Constants, Operand
from nl_frontend.construct.shapes import fields_in
from nl_frontend.construct.spelling import Spelling, block
from nl_frontend.form import (
    Aggregate,
    Arithmetic,
    Expression,
    Field,
    Node,
    Period,
    Select,
    Share,
    is_aggregated,
)
from nl_frontend.index import Index

_UNBOUND = "1/0"
_LARGEST = str(10**18)
_EXTREMES = {
    xsd.DATE: ("0001-01-01", "9999-12-31"),
    xsd.DATE_TIME: ("0001-01-01T00:00:00", "9999-12-31T00:00:00"),
    xsd.TIME: ("00:00:00", "23:59:59.999999"),
    xsd.BOOLEAN: ("false", "true"),
    xsd.DOUBLE: ("-1E308", "1E308"),
    xsd.INTEGER: (f"-{_LARGEST}", _LARGEST),
    xsd.DECIMAL: (f"-{_LARGEST}.0", f"{_LARGEST}.0"),
    xsd.STRING: ("", "\U0010fffd"),
}


class Pattern:
    def __init__(self, select: Select, index: Index, spelling: Spelling, given: Mapping[Node, str]) -> None:
        """`given` has the nodes that stand for a variable of the query around this one."""
        self._select = select
        self._index = index
        self._spelling = spelling
        self._constants = Constants(index, spelling)
        self.nodes = {node: given.get(node) or spelling.variable(_label(node)) for node in select.nodes}
        self.classes = {
            node: [node.cls.iri] for node in select.nodes if not (node in given or node.cls.witness)
        }
        self.said: dict[Node, list[str]] = {node: [] for node in select.nodes}
        """Each node's predicates and objects."""
        self.filters: list[str] = []
        for node in select.nodes:
            if node.cls.witness and node not in given:
                self.said[node].append(f"{spelling.name(node.cls.witness)} []")
                if node.cls.prefix:
                    start = spelling.term(literal(node.cls.prefix))
                    self.filters.append(f"STRSTARTS(STR({self.nodes[node]}), {start})")
        for edge in select.edges:
            if on := edge.relation.on:
                shared = spelling.variable(on[1].labels[0], _label(edge.object))
                for node, attribute in zip((edge.subject, edge.object), on, strict=True):
                    self.said[node].append(f"{spelling.name(attribute.iri)} {shared}")
            else:
                self.said[edge.subject].append(
                    f"{spelling.name(edge.relation.iri)} {self.nodes[edge.object]}"
                )
        self.fields: dict[Field, str] = {}
        self._required: set[Field] = set()
        self._certain: set[Expression] = set()
        self._bound: dict[Period | Share, tuple[str, str]] = {}
        """A variable, and the expression that gives it."""
        self.in_branches = False
        """Whether the rows come from a union, in which any variable may be unbound."""

    def pick(self, share: Share, test: str) -> None:
        """Gives a variable to the part of the whole that passes the test."""
        whole = self.operand(share.of)
        value = whole.text if isinstance(share.of, Node) else self._constants.number(whole)
        self._bound[share] = self._spelling.variable("part"), f"IF({test}, {value}, {_UNBOUND})"

    def variables(self, aggregate: Aggregate | Share) -> list[str]:
        """Those that it reads."""
        read = [aggregate.of] if isinstance(aggregate.of, Node) else list(fields_in(aggregate.of))
        part = [self._bound[aggregate][0]] if isinstance(aggregate, Share) else []
        return [*(self.operand(each).text for each in read), *part]

    def require(self, expression: Expression) -> None:
        """Rows that lack one of its attributes are not wanted."""
        self._required.update(fields_in(expression))

    def require_value(self, expression: Expression, number: bool = False) -> None:
        """Nor are those where it has no value, as text that spells no number has not."""
        self.require(expression)
        if not self._is_certain(expression, number):
            self.filters.append(f"isLiteral({self._constants.typed(self.operand(expression), number).text})")
        self._certain.add(expression)

    def is_optional(self, expression: Expression) -> bool:
        if is_aggregated(expression):
            return not (isinstance(expression, Aggregate) and expression.function == "count")
        return any(x.attribute.optional and x not in self._required for x in fields_in(expression))

    def operand(self, expression: Expression) -> Operand:
        match expression:
            case Node():
                return Operand(self.nodes[expression], "text", IRI)
            case Field(node, attribute):
                if expression not in self.fields:
                    self.fields[expression] = self._spelling.variable(attribute.labels[0], _label(node))
                return Operand(self.fields[expression], attribute.kind, attribute.datatype, attribute)
            case Arithmetic(sign, left, right):
                ours, theirs = self.operand(left), self.operand(right)
                if sign == "-" and ours.kind == theirs.kind == "date":
                    return Operand(self._constants.days_between(ours, theirs), datatype=xsd.INTEGER)
                return Operand(f"({self._constants.number(ours)} {sign} {self._constants.number(theirs)})")
            case Period(unit, of):
                period = self._constants.period(self.operand(of), unit)
                if expression not in self._bound:
                    self._bound[expression] = self._spelling.variable(unit), period.text
                return period._replace(text=self._bound[expression][0])
            case Share(of):
                part = self._bound[expression][0]
                if isinstance(of, Node):
                    return Operand(f"(100 * COUNT(DISTINCT {part}) / COUNT(DISTINCT {self.nodes[of]}))")
                whole = self._aggregate(Aggregate("sum", of)).text
                return Operand(f"(100 * SUM(COALESCE({part}, 0)) / {whole})")
        return self._aggregate(expression)

    def lines(self) -> list[str]:
        said = {node: list(own) for node, own in self.said.items()}
        later = []
        for field, variable in self.fields.items():
            subject, attribute = self.nodes[field.node], field.attribute
            if attribute.prefix:
                prefix = self._spelling.term(literal(attribute.prefix))
                later.append(f"BIND (STRAFTER(STR({subject}), {prefix}) AS {variable})")
            elif attribute.birth:
                born = self._spelling.variable("born")
                triple = [f"{subject} {self._spelling.name(attribute.birth.iri)} {born} ."]
                later += block("OPTIONAL", triple) if self.is_optional(field) else triple
                later.append(f"BIND ({self._constants.age(born, attribute.birth)} AS {variable})")
            elif attribute.iri == xsd.RDF_TYPE:
                kinds = [terms[0] for terms in self._index.stored[attribute].values()]
                typed = [f"{subject} a {variable} .", f"FILTER ({self._constants.among(variable, kinds)})"]
                later += block("OPTIONAL", typed) if self.is_optional(field) else typed
            elif self.is_optional(field):
                later += block("OPTIONAL", [f"{subject} {self._spelling.name(attribute.iri)} {variable}"])
            else:
                said[field.node].append(f"{self._spelling.name(attribute.iri)} {variable}")
        later += (x for name, text in self._bound.values() for x in f"BIND ({text} AS {name})".split("\n"))
        lines: list[str] = []
        for node, own in said.items():
            classes = ", ".join(map(self._spelling.name, self.classes.get(node, ())))
            if statements := [f"a {classes}", *own] if classes else own:
                starts = [self.nodes[node], *[" "] * (len(statements) - 1)]
                ends = [*";" * (len(statements) - 1), "."]
                lines += map(" ".join, zip(starts, statements, ends, strict=True))
        return lines + later

    def _is_certain(self, expression: Expression, number: bool) -> bool:
        """Whether it has a value wherever its attributes have."""
        if isinstance(expression, Node | Period) or is_aggregated(expression) or expression in self._certain:
            return True
        if isinstance(expression, Arithmetic) and expression.sign == "/":
            return False
        operands = map(self.operand, fields_in(expression))
        number |= isinstance(expression, Arithmetic)
        return all(x == self._constants.typed(x, number) for x in operands)

    def _aggregate(self, aggregate: Aggregate) -> Operand:
        """SPARQL's aggregates fail at an unbound value, which must be skipped, and AVG of nothing is 0."""
        operand, function = self.operand(aggregate.of), aggregate.function.upper()
        distinct = "DISTINCT " * aggregate.distinct
        if function == "COUNT":
            return Operand(f"COUNT({distinct}{operand.text})")
        number = function in ("SUM", "AVG") or operand.kind == "number"
        shape = self._constants.typed(operand, number)._replace(attribute=None)
        value = shape.text
        certain = not self.is_optional(aggregate.of) and self._is_certain(aggregate.of, number)
        certain &= not self.in_branches
        may_be_empty = self._select.where and not self._select.groups
        if certain and not (function == "AVG" and may_be_empty):
            text = f"{function}({distinct}{value})"
        elif function in ("SUM", "AVG"):
            text = f"SUM({distinct}{value if certain else f'COALESCE({value}, 0)'})"
            text = text if function == "SUM" else f"({text} / COUNT({distinct}{value}))"
        else:
            datatype = (
                shape.datatype if shape.datatype in _EXTREMES else xsd.DECIMAL if number else xsd.STRING
            )
            extreme = self._spelling.term(Term(datatype, _EXTREMES[datatype][function == "MIN"]))
            text = f"IF(COUNT({value}) > 0, {function}(COALESCE({value}, {extreme})), {_UNBOUND})"
        return shape._replace(text=text)


def _label(node: Node) -> str:
    return (node.via or node.cls).labels[0]
