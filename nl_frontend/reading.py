"""A query graph in plain words, so that users can see how they were understood."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from nl_frontend.form import (
    Aggregate,
    Among,
    AnyOf,
    Arithmetic,
    Between,
    Combination,
    Comparison,
    Condition,
    Count,
    Exists,
    Expression,
    Field,
    Form,
    Missing,
    Node,
    Period,
    Query,
    Select,
    Share,
    is_aggregated,
)
from nl_frontend.index import Index
from nl_frontend.languages import Language
from nl_frontend.languages.language import ENGLISH, english
from nl_frontend.links import Value
from nl_frontend.schema import Item
from nl_frontend.words import word_lists

_DAY = re.compile(r"[0-9]+-[0-9]+-[0-9]+(?![0-9/])")
_SIGNS = {"+": "plus", "-": "minus", "*": "times", "/": "divided"}
_OPERATORS = {"=": "equal", "!=": "unequal", "<": "less", "<=": "at_most", ">": "more", ">=": "at_least"}
_IN_TIME = {"<": "before", "<=": "until", ">": "after", ">=": "since"}
_IN_PERIOD = {"=": "during", "!=": "not_during"}
_IN_PART = {"=": "contains", "!=": "lacks"}


class Reading:
    def __init__(self, index: Index, language: Language) -> None:
        self._index = index
        self._language = language
        self._say = language.say

    def of(self, form: Form) -> str:
        match form:
            case Exists(query, negated):
                if isinstance(query, Select) and not any(map(is_aggregated, query.outputs)):
                    query = replace(query, outputs=())
                return self._say("not_exists" if negated else "exists", query=self._query(query))
            case Count(query):
                return self._say("count_rows", query=self._query(query))
            case Select(outputs=(Aggregate("count", Node() as node, distinct),), groups=()) if (
                distinct or len(form.nodes) == 1
            ):
                return self._say("count", query=self._query(replace(form, outputs=(node,), distinct=False)))
        return self._say("list", query=self._query(form))

    def listed(self, texts: Iterable[str], joint: str = "and") -> str:
        *others, last = texts
        return self._say(joint, left=", ".join(others), right=last) if others else last

    def _query(self, query: Query) -> str:
        say = self._say
        if isinstance(query, Combination):
            return say(query.operator, left=self._query(query.left), right=self._query(query.right))
        main = _node_of(query.outputs[0]) if query.outputs else query.nodes[0]
        text = self._things(query, main)
        if query.outputs not in ((), (main,)):
            alone = replace(query, nodes=(main,))
            outputs = (self._value(x, alone if _node_of(x) == main else query) for x in query.outputs)
            text = say("of", outputs=self.listed(outputs), things=text)
        if query.where:
            text = say("where", query=text, conditions=self._conditions(query.where, query))
        if query.groups:
            keys = [x for x in query.groups if not isinstance(x, Field) or x.node not in query.groups]
            text = say("grouped", query=text, groups=self.listed(map(self._bare, keys)))
        if query.having:
            text = say("having", query=text, conditions=self._conditions(query.having, query))
        if query.order:
            order = (
                say("descending" if x.descending else "ascending", value=self._value(x.by, query))
                for x in query.order
            )
            text = say("sorted", query=text, order=self.listed(order))
        if query.within:
            text = say("first_of_each", query=text, group=self._bare(query.within))
        if query.distinct:
            text = say("distinct", query=text)
        if query.limit is not None:
            text = say("first" if query.limit == 1 else "limited", query=text, number=query.limit)
        return text

    def _things(self, select: Select, main: Node) -> str:
        """A relation is named unless it is the only one between its classes."""
        others, reached = [], [main]
        for node in reached:
            for edge in select.edges:
                ends = {edge.subject, edge.object}
                if node in ends and (new := ends.difference(reached)):
                    reached.append(other := new.pop())
                    text = self._plural(other.cls)
                    classes = {edge.relation.subject, edge.relation.object}
                    rivals = [x for x in self._index.schema.relations if {x.subject, x.object} == classes]
                    if len(rivals) > 1 or len(classes) == 1:
                        text = self._say("link", things=text, relation=self._name(edge.relation))
                    others.append(text)
        others += (self._plural(node.cls) for node in select.nodes if node not in reached)
        things = self._plural(main.cls)
        return self._say("linked", things=things, others=self.listed(others)) if others else things

    def _conditions(self, conditions: Sequence[Condition], select: Select) -> str:
        texts = [self._condition(condition, select) for condition in conditions]
        if len(texts) > 1:
            texts = [f"({x})" if isinstance(c, AnyOf) else x for x, c in zip(texts, conditions, strict=True)]
        return self.listed(texts)

    def _condition(self, condition: Condition, select: Select) -> str:
        if isinstance(condition, AnyOf):
            options = ((self._conditions(x, select), len(x)) for x in condition.options)
            return self.listed((f"({text})" if size > 1 else text for text, size in options), "or")
        left = self._value(condition.left, select)
        match condition:
            case Missing(_, negated):
                return self._say("present" if negated else "missing", left=left)
            case Among(_, query, negated):
                return self._say("not_among" if negated else "among", left=left, query=self._query(query))
            case Between(_, low, high):
                return self._say("between", left=left, low=self._constant(low), high=self._constant(high))
            case Comparison(right=Value() as value):
                right = self._constant(value)
            case Comparison(right=Select() as query):
                right = f"({self._query(query)})"
            case Comparison(
                right=Node() | Field() | Arithmetic() | Period() | Aggregate() | Share() as other
            ):
                right = self._value(other, select)
        return self._say(_operator(condition), left=left, right=right)

    def _constant(self, value: Value) -> str:
        if value.kind == "date" and "/" in value.text:
            first, _, last = value.text.partition("/")
            return self._say("period", first=first, last=last)
        if value.kind == "date" and value.text.startswith("--"):
            return self._language.name(word_lists()["months"][int(value.text[2:]) - 1]).title()
        if value.kind == "boolean" and value.text in ("true", "false"):
            return self._say(value.text)
        if value.kind != "text":
            return value.text
        return f'"{value.terms[0].text.strip() if value.terms and value.terms[0].is_literal else value.text}"'

    def _value(self, expression: Expression, select: Select) -> str:
        match expression:
            case Node():
                return self._say("member", thing=self._bare(expression))
            case Field(node, attribute):
                thing, name = self._bare(node), self._name(attribute)
                key = "owned" if len(select.nodes) > 1 and not name.startswith(thing) else "attribute"
                return self._say(key, thing=thing, attribute=name)
            case Period():
                return self._say("member", thing=self._bare(expression))
            case Share(of, where):
                conditions = self._conditions(where, select)
                if isinstance(of, Field):
                    whole = self._say("sum", attribute=self._bare(of))
                elif len(select.nodes) > 1:
                    whole = self._plural(of.cls)
                else:
                    return self._say("share", conditions=conditions)
                return self._say("of", outputs=self._say("share", conditions=conditions), things=whole)
            case Arithmetic(sign, left, right):
                sides = {"left": self._value(left, select), "right": self._value(right, select)}
                return f"({self._say(_SIGNS[sign], **sides)})"
            case Aggregate("count", Node(cls=item) | Field(attribute=item), distinct):
                different = distinct and isinstance(expression.of, Field)
                text = self._say("count_distinct" if different else "count_of", things=self._plural(item))
                return self._say("with_unlinked", value=text) if expression.without else text
        what = expression.of
        inner = self._value(what, select) if isinstance(what, Arithmetic) else self._bare(what)
        text = self._say(expression.function, attribute=inner)
        if expression.once:
            text = self._say("once", value=text, thing=self._bare(_node_of(what)))
        return self._say("different", value=text) if expression.distinct else text

    def _bare(self, key: Node | Field | Period) -> str:
        if isinstance(key, Period):
            return self._say(key.unit, attribute=self._bare(key.of))
        return self._name(key.attribute if isinstance(key, Field) else key.via or key.cls)

    def _name(self, item: Item) -> str:
        wording = self._index.wording.get(item.iri, {})
        if self._language.code != ENGLISH and self._language.code in wording:
            return wording[self._language.code]
        return self._language.name(item.labels[0], wording.get("", ""))

    def _plural(self, item: Item) -> str:
        name = self._name(item)
        return (
            english().inflected(name, frozenset({"NOUN", "PLURAL"}))
            if self._language.code == ENGLISH
            else name
        )


def _node_of(expression: Expression) -> Node:
    match expression:
        case (
            Aggregate(of=inner)
            | Share(of=inner)
            | Period(of=inner)
            | Arithmetic(right=inner)
            | Field(node=inner)
        ):
            return _node_of(inner)
    return expression


def _operator(comparison: Comparison) -> str:
    left, operator, right = comparison.left, comparison.operator, comparison.right
    keys = dict(_OPERATORS)
    if isinstance(left, Field) and left.attribute.kind in ("date", "time"):
        is_period = left.attribute.kind == "date" and isinstance(right, Value) and not _DAY.match(right.text)
        keys |= _IN_TIME | (_IN_PERIOD if is_period else {})
    elif isinstance(right, Value) and right.match == "part" and not right.terms:
        keys |= _IN_PART
    return keys.get(operator, operator)
