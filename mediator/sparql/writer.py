"""From the algebra back to SPARQL text with the same meaning. The algebra must hold no `Slot`."""

import re
from collections.abc import Iterable
from itertools import count

from mediator.errors import DataError
from mediator.sparql import algebra, iris
from mediator.sparql.algebra import Expression, Path, Pattern, Query, Select, Triple, Variable
from mediator.sparql.scope import in_scope
from mediator.sparql.syntax import lexer
from mediator.sparql.syntax.constants import shorten
from mediator.sparql.tree import Part, children
from mediator.terms.term import Term, iri
from mediator.terms.vocabulary import BOOLEAN, DECIMAL, DOUBLE, INTEGER, STRING

_BARE = {
    INTEGER: re.compile(r"[+-]?[0-9]+"),
    DECIMAL: re.compile(r"[+-]?[0-9]*\.[0-9]+"),
    DOUBLE: re.compile(r"[+-]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)[eE][+-]?[0-9]+"),
    BOOLEAN: re.compile("true|false"),
}
# Some endpoints decode \u before they look for strings, so a backslash is never followed by a u.
_ESCAPES = {
    "\\u": r"\\\U00000075",
    "\\U": r"\\\U00000055",
    "\\": r"\\",
    '"': r"\"",
    "\n": r"\n",
    "\r": r"\r",
    "\t": r"\t",
}
_ESCAPED = re.compile("|".join(map(re.escape, _ESCAPES)))
_LANGUAGE = re.compile(lexer.LANGTAG)
_INFIX = {"=", "!=", "<", "<=", ">", ">=", "+", "-", "*", "/"}
_PREFIX = {"!": "!", "NEGATE": "-", "PLUS": "+"}
_NEUTRAL = {"&&": "true", "||": "false"}
# What a query can't write: the base of IRI, and the row of BNODE.
_ONE_ARGUMENT = ("IRI", "BNODE")


def write_term(term: Term) -> str:
    """Raises `DataError` for a term that no query can name, such as a blank node."""
    kind, text = term
    if term.is_blank:
        raise DataError("a blank node can't be sent in a SPARQL query")
    if term.is_iri:
        if iris.FORBIDDEN.search(text):
            raise DataError(f"<{shorten(text)}> is not an IRI, so it can't be sent in a SPARQL query")
        return f"<{text}>"
    if kind in _BARE and _BARE[kind].fullmatch(text):
        return text
    quoted = '"' + _ESCAPED.sub(lambda match: _ESCAPES[match[0]], text) + '"'
    if kind[0] != "@":
        return quoted if kind == STRING else f"{quoted}^^{write_term(iri(kind))}"
    if not _LANGUAGE.fullmatch(kind):
        raise DataError(f"'{shorten(kind)}' is not a language tag, so it can't be sent in a SPARQL query")
    return quoted + kind


def write_pattern(pattern: Pattern) -> str:
    """A group, with its braces."""
    return _Writer(pattern).group(pattern)


def write_expression(expression: Expression) -> str:
    return _Writer(expression).expression(expression)


def write_select(select: Select) -> str:
    """A whole query. With no variables to project, it may project one that is never bound."""
    return _Writer(select).select(select)


def write_query(query: Query) -> str:
    select, writer = query.select, _Writer(query.select)
    sources = []
    if query.dataset:
        sources += [f"FROM {write_term(iri(graph))}" for graph in query.dataset.default]
        sources += [f"FROM NAMED {write_term(iri(graph))}" for graph in query.dataset.named]
    head: str = query.form
    if query.form == "SELECT":
        head = writer.projection(select)
    elif query.form == "CONSTRUCT":
        head += " { " + " ".join(writer.triple(triple, template=True) for triple in query.template) + " }"
    elif query.form == "DESCRIBE":
        head += " " + (
            " ".join(map(writer.expression, (*query.described, *select.variables))) or writer.spare
        )
    base = [f"BASE {write_term(iri(query.base))}"] if query.base else []
    return " ".join([*base, head, *sources, writer.where(select)])


def variable_names(root: Part) -> dict[Variable, str]:
    """The name, without `?`, under which each variable is written. Only hidden ones are renamed."""
    found: dict[Variable, None] = {}
    pending = [root]
    while pending:
        node = pending.pop()
        if isinstance(node, Variable):
            found[node] = None
        pending += reversed(children(node))
    found[_SPARE] = None
    free = (name for number in count() if Variable(name := f"_{number}") not in found)
    return {variable: next(free) if variable.hidden else variable.name for variable in found}


_SPARE = Variable(". spare")


class _Writer:
    def __init__(self, root: Part) -> None:
        self.names = variable_names(root)
        self.spare = self.expression(_SPARE)

    def each(self, nodes: Iterable[Expression], separator: str = " ") -> str:
        return separator.join(map(self.expression, nodes))

    def projection(self, select: Select) -> str:
        variables = self.each(select.variables) or (self.spare if in_scope(select.pattern) else "*")
        return f"SELECT DISTINCT {variables}" if select.distinct else f"SELECT {variables}"

    def where(self, select: Select) -> str:
        clauses = ["WHERE", self.group(select.pattern)]
        if select.order:
            clauses.append("ORDER BY")
            clauses += [
                f"{'DESC' if k.descending else 'ASC'}({self.expression(k.expression)})" for k in select.order
            ]
        if select.limit is not None:
            clauses.append(f"LIMIT {select.limit:d}")
        if select.offset:
            clauses.append(f"OFFSET {select.offset:d}")
        return " ".join(clauses)

    def select(self, select: Select) -> str:
        return f"{self.projection(select)} {self.where(select)}"

    def group(self, pattern: Pattern) -> str:
        match pattern:
            case Select():
                return f"{{ {self.select(pattern)} }}"
            case algebra.Group():
                return f"{{ {self.grouping(pattern)} }}"
            case algebra.Filter():
                return self.filtered(pattern.pattern, pattern.condition)
        return self.filtered(pattern, None)

    def filtered(self, pattern: Pattern, condition: Expression | None) -> str:
        constraint = "" if condition is None else f" FILTER({self.expression(condition)})"
        return f"{{ {self.elements(pattern)}{constraint} }}"

    def elements(self, pattern: Pattern) -> str:
        """The start of a group, to which more may be added."""
        match pattern:
            case algebra.Join(parts) if parts:
                return " ".join([self.elements(parts[0]), *map(self.element, parts[1:])])
            case algebra.Join():
                return ""
            case algebra.LeftJoin(left, right, condition):
                return f"{self.elements(left)} OPTIONAL {self.filtered(right, condition)}"
            case algebra.Minus(left, right):
                return f"{self.elements(left)} MINUS {self.group(right)}"
            case algebra.Extend(inner, variable, value):
                return f"{self.elements(inner)} BIND({self.each((value, variable), ' AS ')})"
        return self.element(pattern)

    def element(self, pattern: Pattern) -> str:
        """Text that is joined with whatever stands before it."""
        match pattern:
            case algebra.Basic(triples):
                return " ".join(map(self.triple, triples))
            case algebra.Union(parts):
                return " UNION ".join(map(self.group, parts)) or "{ FILTER(false) }"
            case algebra.Graph(name, inner):
                return f"GRAPH {self.expression(name)} {self.group(inner)}"
            case algebra.Service(endpoint, inner, silent):
                return f"SERVICE {'SILENT ' * silent}{self.expression(endpoint)} {self.group(inner)}"
            case algebra.Values(variables, rows):
                cells = (" ".join("UNDEF" if c is None else self.expression(c) for c in row) for row in rows)
                return f"VALUES ({self.each(variables)}) {{ {' '.join(f'({row})' for row in cells)} }}"
        return self.group(pattern)

    def grouping(self, group: algebra.Group) -> str:
        pattern = group.pattern
        if any(one.distinct and one.argument is None for _, one in group.aggregates):
            # COUNT(DISTINCT *) must not see the blank nodes, which are written as variables.
            counted = tuple(v for v in in_scope(pattern) if not v.hidden or v in group.keys)
            pattern = pattern if counted == in_scope(pattern) else Select(pattern, counted)
        columns = [self.expression(key) for key in group.keys]
        columns += [f"({self.aggregate(one)} AS {self.expression(name)})" for name, one in group.aggregates]
        if not columns:
            return "SELECT * WHERE {}"
        keys = f" GROUP BY {self.each(group.keys)}" if group.keys else ""
        return f"SELECT {' '.join(columns)} WHERE {self.group(pattern)}{keys}"

    def aggregate(self, aggregate: algebra.Aggregate) -> str:
        inside = "*" if aggregate.argument is None else self.expression(aggregate.argument)
        if aggregate.separator != " ":
            inside += f"; SEPARATOR={write_term(Term(STRING, aggregate.separator))}"
        return f"{aggregate.function}({'DISTINCT ' * aggregate.distinct}{inside})"

    def triple(self, triple: Triple, template: bool = False) -> str:
        subject, value = (
            f"_:b{end.text.encode().hex()}"
            if template and isinstance(end, Term) and end.is_blank
            else self.expression(end)
            for end in (triple.subject, triple.object)
        )
        return f"{subject} {self.path(triple.predicate)} {value} ."

    def path(self, path: Variable | Path) -> str:
        match path:
            case algebra.Inverse(inner):
                return f"(^{self.path(inner)})"
            case algebra.Sequence(steps):
                return f"({'/'.join(map(self.path, steps))})"
            case algebra.Alternative(choices):
                return f"({'|'.join(map(self.path, choices))})"
            case algebra.Repeat(inner, modifier):
                return f"({self.path(inner)}{modifier})"
            case algebra.Negated(predicates):
                return f"!({self.each(predicates, '|')})"
        return self.expression(path)

    def expression(self, expression: Expression) -> str:
        match expression:
            case Variable():
                return "?" + self.names[expression]
            case Term():
                return write_term(expression)
            case algebra.Exists(pattern):
                return f"EXISTS {self.group(pattern)}"
            case algebra.Call(function, arguments):
                return self.call(function, arguments)
        raise ValueError(f"{expression} must be replaced by its term before it is written")

    def call(self, function: str, arguments: tuple[Expression, ...]) -> str:
        if function in _INFIX or (function in _NEUTRAL and len(arguments) > 1):
            return f"({self.each(arguments, f' {function} ')})"
        if function in _NEUTRAL:
            return f"({f' {function} '.join([*map(self.expression, arguments), _NEUTRAL[function]])})"
        if function in _PREFIX:
            return f"({_PREFIX[function]} {self.each(arguments)})"
        if function == "EBV":
            return f"IF({self.each(arguments)}, true, false)"
        if function == "IN":
            return f"({self.expression(arguments[0])} IN ({self.each(arguments[1:], ', ')}))"
        if function == "BOUND" and isinstance(arguments[0], Term):
            return "true"
        name = write_term(iri(function)) if ":" in function else function
        return f"{name}({self.each(arguments[:1] if function in _ONE_ARGUMENT else arguments, ', ')})"
