"""The conditions of one `Select`, as expressions over its pattern's variables."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from mediator.terms.vocabulary import RDF_TYPE
from nl_frontend.construct.constants import Operand, UnfitError
from nl_frontend.construct.pattern import Pattern
from nl_frontend.construct.shapes import is_plain
from nl_frontend.construct.spelling import block
from nl_frontend.form import Among, AnyOf, Between, Comparison, Condition, Field, Missing, Node, Select
from nl_frontend.links import Value

if TYPE_CHECKING:
    from nl_frontend.construct.query import Writer


class Conditions:
    def __init__(self, pattern: Pattern, shown: Collection[Field], writer: "Writer") -> None:
        """`shown` are the fields that have a variable anyway."""
        self._pattern, self._shown, self._writer = pattern, shown, writer
        self._spelling, self._constants = writer.spelling, writer.constants
        self.subqueries: list[str] = []
        """The queries that the tests so far compare with."""
        self.keys: list[str] = []
        """Those of their outputs that must be grouped by."""

    def test(self, condition: Condition, grouped: bool = False, certain: bool = True) -> str:
        """`certain` is false within an option, which need not hold."""
        match condition:
            case AnyOf(options):
                tests = (" && ".join(self.test(x, grouped, False) for x in option) for option in options)
                either = " || ".join(tests)
                return either if certain and not grouped else f"({either})"
            case Missing(Field(node, attribute), negated):
                attribute = attribute.birth or attribute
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
            self.subqueries += block("", lines) if certain else block("OPTIONAL", lines)
            self.keys += [right.text] * grouped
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
            lines, right = self._writer.matching(query)
            lines.append(f"FILTER ({self._same(left, right)})")
        test = "\n".join(block("NOT EXISTS" if condition.negated else "EXISTS", lines))
        return f"BOUND({left.text}) && {test}" if self._pattern.is_optional(condition.left) else test

    def _same(self, left: Operand, right: Operand) -> str:
        if left.datatype == right.datatype:
            return f"{left.text} = {right.text}"
        return f"{self._constants.comparable(left)} = {self._constants.comparable(right)}"
