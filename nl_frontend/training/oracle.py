"""The walk that builds a given form: the inverse of the grammar."""

import re
from collections.abc import Iterator
from decimal import Decimal, InvalidOperation
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mediator.terms.vocabulary import RDF_TYPE
from nl_frontend import form as f
from nl_frontend.candidates.beam import SLOTS
from nl_frontend.candidates.grammar import walk
from nl_frontend.candidates.scene import NUMBERS, Hop, Option, Scene
from nl_frontend.candidates.steps import DeadEnd
from nl_frontend.candidates.values import (
    MOST_WORDS,
    attribute_of,
    kind_of,
    linked_value,
    row_counts,
    typed_text,
)
from nl_frontend.links import Value
from nl_frontend.training.gold.graph import Inexpressible

_Wish: TypeAlias = Option | list[Hop]
"""An option, or the hops still to take in any order that the grammar offers."""

_SAME_FOR_COUNTS = {">": (">=", 1), ">=": (">", -1), "<": ("<=", -1), "<=": ("<", 1)}


class Path(NamedTuple):
    form: f.Form
    """With the question's own values."""
    slots: NDArray[np.int64]
    marks: NDArray[np.uint8]
    chosen: NDArray[np.int64]


def path_to(form: f.Form, scene: Scene) -> Path:
    wishes = _Wishes(scene).form(form)
    wish = next(wishes)
    step = next(walking := walk(scene))
    slots, offered, chosen = [], [], []
    while True:
        marks = step.marks()
        if isinstance(wish, list):
            open_hops = [hop for hop in wish if hop in scene.numbers and marks[scene.numbers[hop]]]
            option: Option = max(open_hops, key=lambda hop: marks[scene.numbers[hop]], default="end")
            if isinstance(option, Hop):
                wish.remove(option)
                wish.remove(Hop(option.relation, not option.forward))
            elif wish:
                raise Inexpressible("a join that the grammar does not offer")
        else:
            option = wish
        if option not in scene.numbers or not marks[scene.numbers[option]]:
            raise Inexpressible(f"an option that the slot '{step.slot}' does not offer")
        slots.append((SLOTS[step.slot], step.depth))
        offered.append(marks)
        chosen.append(scene.numbers[option])
        try:
            step = walking.send(option)
        except StopIteration as finished:
            return Path(finished.value, np.array(slots), np.stack(offered), np.array(chosen))
        except DeadEnd:
            raise Inexpressible("an ill-typed query") from None
        if not isinstance(wish, list) or option == "end":
            wish = next(wishes, "")


class _Wishes:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.spent: set[int] = set()
        self.entered: set[f.Node] = set()

    def form(self, form: f.Form) -> Iterator[_Wish]:
        if isinstance(form, f.Exists):
            yield "none exists" if form.negated else "exists"
            yield from self._select(form.query, "asking")
            return
        yield "count rows" if isinstance(form, f.Count) else "rows"
        query = form.query if isinstance(form, f.Count) else form
        if isinstance(query, f.Combination):
            yield from self._select(query.left, "top")
            yield query.operator
            yield from self._select(query.right, "second")
        else:
            yield from self._select(query, "top")
            yield "end"

    def _select(self, select: f.Query, role: str) -> Iterator[_Wish]:
        if not isinstance(select, f.Select):
            raise Inexpressible("a combination within a query")
        outer, self.entered = self.entered, set()
        if role in ("top", "second"):
            yield from self._outputs(select)
        elif role != "part":
            yield from self._expression(select.outputs[0])
        for condition in (*select.where, *select.having):
            options = condition.options if isinstance(condition, f.AnyOf) else ((condition,),)
            for place, (option,) in enumerate(options):
                yield "or" if place else "and"
                yield from self._condition(option)
        yield "end"
        if role != "asking":
            yield from self._order(select)
        shown = [*select.outputs, *(each.by for each in select.order)]
        if select.having or any(map(f.is_aggregated, shown)):
            for group in select.groups:
                if group not in shown or role == "asking":
                    yield from self._expression(group)
            yield "end"
        edges = [x for x in select.edges if not (x.object in self.entered and x.object.via == x.relation)]
        yield [Hop(edge.relation, forward) for edge in edges for forward in (True, False)]
        if role == "top":
            yield "distinct" if select.distinct else "end"
        self.entered = outer

    def _outputs(self, select: f.Select) -> Iterator[_Wish]:
        outputs = list(select.outputs)
        while outputs:
            node = getattr(outputs[0], "node", None)
            attributes = self.scene.whole.attributes_of[node.cls] if node else []
            everything = {f.Field(node, each) for each in attributes if node and each.iri != RDF_TYPE}
            if node and len(everything) > 3 and everything <= set(outputs):
                yield "everything"
                yield from self._expression(node)
                outputs = [x for x in outputs if not isinstance(x, f.Field) or x.node != node]
            else:
                yield from self._expression(outputs.pop(0))
        yield "end"

    def _expression(self, expression: f.Expression) -> Iterator[_Wish]:
        match expression:
            case f.Aggregate(function, of):
                yield "count distinct" if function == "count" and not isinstance(of, f.Node) else function
                yield from self._expression(of)
            case f.Arithmetic(sign, left, right):
                yield sign
                yield from self._expression(left)
                yield from self._expression(right)
            case f.Period(unit, of):
                yield unit
                yield from self._expression(of)
            case f.Share(of, where):
                yield "share"
                yield from self._expression(of)
                match where:
                    case (f.Among(f.Node() as node, f.Select() as part, False),) if part.outputs == (node,):
                        yield from self._select(part, "part")
                    case _:
                        yield from self._select(f.Select((), (), (), where), "part")
            case f.Field(node) | (f.Node() as node):
                if node.via:
                    self.entered.add(node)
                    yield Hop(node.via)
                yield expression.attribute if isinstance(expression, f.Field) else node.cls

    def _order(self, select: f.Select) -> Iterator[_Wish]:
        for place, order in enumerate(select.order):
            cut = bool(select.limit is not None or select.within) and not place
            yield (("ascending", "descending"), ("lowest", "highest"))[cut][order.descending]
            yield from self._expression(order.by)
            if select.within:
                yield "within"
                yield from self._expression(select.within)
                return
            if cut:
                tokens = (token for token, size in row_counts(self.scene).items() if size == select.limit)
                yield "1" if select.limit == 1 else next(tokens, "")
        yield "end"

    def _condition(self, condition: f.Condition) -> Iterator[_Wish]:
        if isinstance(condition, f.AnyOf):
            raise Inexpressible("nested alternatives")
        yield from self._expression(condition.left)
        match condition:
            case f.Missing(negated=negated):
                yield "present" if negated else "missing"
            case f.Among(_, query, negated):
                yield "not in" if negated else "in"
                yield from self._select(query, "inner")
            case f.Between(left, low, high):
                yield "between"
                yield from self._constant(left, "between", low) or [""]
                yield from self._constant(left, "between", high) or [""]
            case f.Comparison(left, operator, Value() as value):
                yield from self._compared(left, operator, value)
            case f.Comparison(_, operator, f.Select() as query):
                yield from (operator, "query")
                yield from self._select(query, "inner")
            case f.Comparison(_, operator, f.Field() | f.Arithmetic() as right):
                yield from (operator, "field")
                yield from self._expression(right)

    def _compared(self, left: f.Expression, operator: str, value: Value) -> list[Option]:
        ways = [(operator, value)]
        if (
            getattr(left, "function", "") == "count"
            and operator in _SAME_FOR_COUNTS
            and value.text.isdecimal()
        ):
            other, shift = _SAME_FOR_COUNTS[operator]
            ways.append((other, Value(0, 0, "number", str(int(value.text) + shift))))
        found = [[way, *options] for way, each in ways if (options := self._constant(left, way, each))]
        return min(found, key=lambda options: isinstance(options[1], str), default=[operator, ""])

    def _constant(self, left: f.Expression, operator: str, wanted: Value) -> list[Option]:
        scene = self.scene
        places = sorted(range(len(scene.linked.tokens)), key=lambda place: place in self.spent)
        linked = {place: linked_value(scene, left, operator, place) for place in places}
        hits = [
            x for place, x in linked.items() if x and x.start == place and _is_same(x, wanted, kind_of(left))
        ]
        if hits:
            best = min(
                hits, key=lambda value: (value.start in self.spent, value.start - value.end, -value.score)
            )
            self.spent.add(best.start)
            return [best.start]
        for code in scene.codes:
            if code.attribute == attribute_of(left) and _is_same(code, wanted, kind_of(left)):
                return [code]
        if kind_of(left) == "number":
            return [number for number in NUMBERS if _number(wanted.text) == int(number)]
        for start in (place for place in places if not linked[place] and kind_of(left) == "text"):
            for end in range(start + 1, min(start + MOST_WORDS, len(places)) + 1):
                if typed_text(scene, start, end).casefold() == wanted.text.casefold():
                    return [start, end - 1]
        return []


def _is_same(found: Value, wanted: Value, kind: str) -> bool:
    text = wanted.text.casefold()
    if kind == "boolean":
        text = str(text in ("1", "t", "true", "y", "yes")).lower()
    if any(each.casefold().strip() == text for each in (found.text, *(term.text for term in found.terms))):
        return True
    if found.kind == "date":
        numbers = [sorted(map(int, re.findall("[0-9]+", each)[:3])) for each in (found.text, text)]
        return numbers[0] == numbers[1]
    return _number(found.text) is not None and _number(found.text) == _number(text)


def _number(text: str) -> Decimal | None:
    try:
        return Decimal(text)
    except InvalidOperation:
        return None
