"""About how many rows a plan has. Estimates choose between plans that give the same answer."""

from collections.abc import Iterable
from math import prod

from mediator.plan import scalars as s
from mediator.plan.catalogue import Field
from mediator.plan.nodes import (
    Binary,
    Closure,
    Filter,
    Fragment,
    Group,
    Join,
    LeftJoin,
    Node,
    Rows,
    Scan,
    Slice,
    Union,
    flatten,
)
from mediator.plan.parameters import Const, Param
from mediator.plan.scalars import Column, Op, Scalar

_USUAL_LIST = 25
"""Stands for the size of a list or a LIMIT that is a parameter."""
_SHARE_KEPT = {"bound": 1.0, "hint": 1.0, "not": 0.8, "<": 0.3, "<=": 0.3, "=": 0.02}


class Estimator:
    def __init__(self, root: Node) -> None:
        self._rows: dict[Node, float] = {}
        self._distinct: dict[Column, float] = {}
        self.rows(root)

    def distinct(self, scalar: Scalar) -> float:
        """How many values it has before any filter."""
        return max((self._distinct.get(column, 100.0) for column in scalar.columns), default=1.0)

    def rows(self, node: Node) -> float:
        if node not in self._rows:
            self._rows[node] = max(1.0, self._estimate(node, [self.rows(child) for child in node.inputs]))
        return self._rows[node]

    def _estimate(self, node: Node, inputs: list[float]) -> float:
        match node:
            case Fragment():
                return self.rows(node.plan)
            case Scan():
                for column in node.reads:
                    assert column.field
                    rows, unique = (
                        max(1.0, node.table.rows),
                        frozenset([column.field.name]) in node.table.keys,
                    )
                    guess = rows / 10 if column.field.indexed else min(rows / 10, 200.0)
                    self._distinct[column] = rows if unique else max(1.0, column.field.distinct or guess)
                return node.table.rows
            case Rows():
                self._distinct.update(dict.fromkeys(node.header, float(max(1, len(node.rows)))))
                return len(node.rows)
            case Filter() | Join():
                parts, conditions = flatten(node)
                return min(1e18, prod(map(self.rows, parts))) * self.share(conditions)
            case LeftJoin():
                return inputs[0] * max(1.0, inputs[1] * self.share(node.conditions))
            case Binary():
                return inputs[0]
            case Group():
                self._distinct.update({column: self.distinct(value) for column, value in node.keys.items()})
                return min(inputs[0], prod(map(self.distinct, node.keys)))
            case Union():
                for place, column in enumerate(node.header):
                    self._distinct[column] = sum(self.distinct(arm.values[place]) for arm in node.arms)
                return inputs[0] * 10 if isinstance(node, Closure) else sum(inputs)
            case Slice() if node.limit:
                return min(inputs[0], node.limit.value if isinstance(node.limit, Const) else _USUAL_LIST)
        return inputs[0]

    def share(self, conditions: Iterable[Scalar]) -> float:
        """Two values that are each held to a constant are equal already."""
        pairs = {condition: s.args_of(condition, "same") for condition in conditions}
        fixed = {pair[0] for pair in pairs.values() if pair and s.is_fixed(pair[1])}
        return prod(self._kept(x) for x, pair in pairs.items() if not (pair and fixed.issuperset(pair)))

    def _kept(self, condition: Scalar) -> float:
        if not isinstance(condition, Op):
            return 0.0 if condition == s.FALSE else 0.9
        match condition.name:
            case "same" | "=":
                match condition.args:
                    case (Column(field=Field(common=float(share))), Const() | Param()):
                        return share
                return 1 / max(map(self.distinct, condition.args))
            case "one_of" | "IN":
                return min(1.0, _USUAL_LIST / self.distinct(condition.args[0]))
            case "and":
                return self.share(condition.args)
            case "or":
                return min(1.0, sum(map(self._kept, condition.args)))
        return _SHARE_KEPT.get(condition.name, 0.1)
