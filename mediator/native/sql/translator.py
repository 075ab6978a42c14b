"""Plans as SQL, for any dialect."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from itertools import count

from mediator.native.query import UnsupportedError
from mediator.native.sql.dialect import Dialect, SqlTable
from mediator.native.sql.scalars import MARK, Scope, Value
from mediator.plan import nodes as n
from mediator.plan import scalars as s
from mediator.plan.estimates import Estimator
from mediator.plan.parameters import Fixed
from mediator.plan.scalars import Column, Op
from mediator.terms.types import Type

_WIDEST_UNION = 200
"""SQLite refuses a union of more than 500 terms."""


@dataclass(frozen=True, eq=False)
class SqlQuery:
    text: str
    pieces: tuple[str | int, ...]
    """The text, with an index into `parameters` in place of each placeholder."""
    parameters: tuple[Fixed, ...]
    types: tuple[Type, ...]
    rows: float
    """An estimate."""

    def filled(self, literals: Sequence[str]) -> str:
        """The text with one of these for each parameter."""
        return "".join([piece if isinstance(piece, str) else literals[piece] for piece in self.pieces])


@dataclass
class _Block:
    """A SELECT whose list is still open."""

    tables: str
    values: dict[Column, Value]
    where: list[str] = field(default_factory=list)
    tail: str = ""
    compound: bool = False

    def select(self, items: Iterable[str]) -> str:
        listed = ", ".join(f"{sql} AS c{place}" for place, sql in enumerate(items)) or "1 AS c0"
        where = f" WHERE {' AND '.join(self.where)}" if self.where else ""
        return f"SELECT {listed}{' FROM ' * bool(self.tables)}{self.tables}{where}{self.tail}"

    @property
    def operand(self) -> str:
        return f"({self.tables})" if self.compound else self.tables


class SqlTranslator:
    def __init__(self, dialect: Dialect, output: Callable[[str, Type], str] | None = None) -> None:
        """`output` takes the place of the dialect's, for rows that go elsewhere than to its adapter."""
        self.dialect = dialect
        self._output = output or dialect.output

    def supports(self, node: n.Node) -> bool:
        if isinstance(node, self.dialect.unsupported):
            return False
        stand_ins = (n.Fragment("", child, tuple(child.columns)) for child in node.inputs)
        try:
            _Writer(self.dialect, lambda _: "t").block(node.with_inputs(*stand_ins), node.columns)
        except UnsupportedError:
            return False
        return True

    def translate(
        self, node: n.Node, columns: tuple[Column, ...], leaves: Mapping[n.Node, str] | None = None
    ) -> SqlQuery:
        """`leaves` names the tables that hold the rows of fragments and of VALUES."""
        writer = _Writer(self.dialect, (leaves or {}).__getitem__)
        block = writer.root(node, frozenset(columns))
        sql = block.select(self._output(block.values[column].sql, column.type) for column in columns)
        bound, used = list(writer.parameters), dict[int, int]()
        parts = sql.split(MARK)
        pieces = [used.setdefault(int(x), len(used)) if place % 2 else x for place, x in enumerate(parts)]
        text = "".join(x if isinstance(x, str) else self.dialect.placeholder(x + 1) for x in pieces)
        types = tuple(column.type for column in columns)
        return SqlQuery(text, tuple(pieces), tuple(bound[x] for x in used), types, Estimator(node).rows(node))


class _Writer:
    def __init__(self, dialect: Dialect, leaf_name: Callable[[n.Node], str]) -> None:
        self.parameters: dict[Fixed, int] = {}
        self._dialect = dialect
        self._leaf_name = leaf_name
        self._aliases = (f"t{number}" for number in count())

    def _scope(self, values: Mapping[Column, Value]) -> Scope:
        return Scope(self._dialect, self.parameters, values)

    def _table(self, sql: str, columns: Iterable[Column]) -> _Block:
        alias = next(self._aliases)
        return _Block(f"{sql} AS {alias}", {x: Value(f"{alias}.c{place}") for place, x in enumerate(columns)})

    def _wrap(self, block: _Block, needed: Set[Column]) -> _Block:
        columns = s.in_order(block.values.keys() & needed)
        return self._table(f"({block.select(block.values[column].sql for column in columns)})", columns)

    def _open(self, node: n.Node, needed: Set[Column]) -> _Block:
        """A block to which tables and conditions can still be added."""
        block = self.block(node, needed)
        return self._wrap(block, needed) if block.tail or not block.tables else block

    def root(self, node: n.Node, needed: Set[Column]) -> _Block:
        """The last expressions go in the SELECT that sorts, since a subquery's order need not last."""
        if not isinstance(node, n.Extend):
            return self.block(node, needed)
        block = self.block(node.input, needed | s.columns_of(node.scalars))
        scope = self._scope(block.values)
        return replace(
            block, values=block.values | {x: Value(scope.write(y)) for x, y in node.computed.items()}
        )

    def block(self, node: n.Node, needed: Set[Column]) -> _Block:
        wanted = needed | s.columns_of(node.scalars)
        match node:
            case n.Scan():
                return self._scan(node)
            case n.Rows() | n.Fragment():
                return _Block("", {}) if node is n.UNIT else self._table(self._leaf_name(node), node.header)
            case n.Filter() | n.Join():
                return self._join(node.inputs, node.conditions, wanted)
            case n.LeftJoin():
                return self._left_join(node, wanted)
            case n.Exists():
                return self._exists(node, wanted)
            case n.Union():
                return self._closure(node) if isinstance(node, n.Closure) else self._union(node)
            case n.Extend():
                block = self.root(node, needed)
                if not block.tail and any(isinstance(x, Op) for x in node.scalars):
                    block.tail = self._dialect.fence
                return self._wrap(block, needed)
        assert isinstance(node, n.Unary)
        block = self._open(node.input, wanted)
        scope = self._scope(block.values)
        match node:
            case n.Group():
                items = [
                    *map(scope.write, node.keys.values()),
                    *map(scope.aggregate, node.aggregates.values()),
                ]
                if node.keys and node.aggregates:
                    block.tail = " GROUP BY " + ", ".join(str(place + 1) for place in range(len(node.keys)))
                sql = block.select(items)
                return self._table(
                    f"({sql if node.aggregates else sql.replace('SELECT', 'SELECT DISTINCT', 1)})", node.made
                )
            case n.Number():
                within = "PARTITION BY " * bool(node.within) + ", ".join(map(scope.write, node.within))
                block.values[node.position] = Value(f"ROW_NUMBER() OVER ({within}{scope.order(node.order)})")
                return self._wrap(block, needed)
        assert isinstance(node, n.Slice)
        block.tail = scope.order(node.order)
        if node.limit or node.offset:
            limit = (
                f" LIMIT {self._dialect.count(node.limit, scope)}" if node.limit else self._dialect.unlimited
            )
            offset = f" OFFSET {self._dialect.count(node.offset, scope)}" if node.offset else ""
            block.tail += offset + limit if self._dialect.offset_first else limit + offset
        return block

    def _scan(self, node: n.Scan) -> _Block:
        assert isinstance(node.table, SqlTable)
        alias = next(self._aliases)
        block = _Block(f"{node.table.sql} AS {alias}", {})
        for column in node.reads:
            assert column.field
            stored = self._dialect.stored(column.field, alias)
            if column.field.many:
                element = next(self._aliases)
                named = self._dialect.element_alias.format(element)
                block.tables += f" LEFT JOIN {self._dialect.elements(stored)} AS {named} ON TRUE"
                block.compound, stored = True, f"{element}.v"
            block.values[column] = Value(self._dialect.read(column.field, stored), column.field, stored)
        return block

    def _join(self, parts: Sequence[n.Node], conditions: Sequence[s.Scalar], wanted: Set[Column]) -> _Block:
        """Each table comes after one that it is joined to, as some planners keep the given order."""
        first, *rest = parts
        block, seen, pending = self._open(first, wanted), first.columns, list(conditions)
        while rest:
            linked = (
                x
                for x in rest
                if any(c.columns & x.columns and c.columns <= seen | x.columns for c in pending)
            )
            rest.remove(part := next(linked, rest[0]))
            other, seen = self._open(part, wanted), seen | part.columns
            block.values |= other.values
            on = self._scope(block.values).conditions(c for c in pending if c.columns <= seen)
            pending = [c for c in pending if not c.columns <= seen]
            block.tables += f" JOIN {other.operand} ON {' AND '.join(on) or 'TRUE'}"
            block.where += other.where
            block.compound = True
        block.where += self._scope(block.values).conditions(pending)
        return block

    def _left_join(self, node: n.LeftJoin, wanted: Set[Column]) -> _Block:
        left, right = self._open(node.left, wanted), self._open(node.right, wanted)
        # What is not a plain column may have a value even in a row of NULLs.
        if any(x.field.computed if x.field else x.sql[0] != "t" for x in right.values.values()):
            right = self._wrap(right, wanted)
        left.values |= right.values
        on = [*self._scope(left.values).conditions(node.conditions), *right.where]
        left.tables += f" LEFT JOIN {right.operand} ON {' AND '.join(on) or 'TRUE'}"
        left.compound = True
        return left

    def _exists(self, node: n.Exists, wanted: Set[Column]) -> _Block:
        left, right = self._open(node.left, wanted), self._open(node.right, s.columns_of(node.conditions))
        right.where += self._scope(right.values | left.values).conditions(node.conditions)
        test = f"EXISTS ({right.select([])})"
        if isinstance(node.mode, Column):
            left.values[node.mode] = Value(f"({test})")
        else:
            left.where.append("NOT " * (node.mode == "anti") + test)
        return self._wrap(left, wanted | set(node.made)) if self._dialect.encloses_subqueries else left

    def _arm(self, arm: n.Arm, finish: Callable[[str, Type], str] = lambda sql, _: sql) -> str:
        block = self._open(arm.input, s.columns_of(arm.values))
        scope = self._scope(block.values)
        return block.select(finish(scope.write(value), value.type) for value in arm.values)

    def _union(self, node: n.Union) -> _Block:
        selects = [self._arm(arm) for arm in node.arms]
        while len(selects) > _WIDEST_UNION:
            groups = (
                selects[start : start + _WIDEST_UNION] for start in range(0, len(selects), _WIDEST_UNION)
            )
            selects = [f"SELECT * FROM ({' UNION ALL '.join(x)}) AS {next(self._aliases)}" for x in groups]
        return self._table(f"({' UNION ALL '.join(selects)})", node.header)

    def _closure(self, node: n.Closure) -> _Block:
        first, step = (self._arm(arm, self._dialect.recursive) for arm in node.arms)
        reached, edge = next(self._aliases) + "_reached", next(self._aliases)
        half = len(node.header) // 2
        items = ", ".join(f"{reached if place < half else edge}.c{place}" for place in range(2 * half))
        on = " AND ".join(f"{reached}.c{half + place} = {edge}.c{place}" for place in range(half))
        onward = f"SELECT {items} FROM {reached} JOIN ({step}) AS {edge} ON {on}"
        return self._table(
            f"(WITH RECURSIVE {reached} AS ({first} UNION {onward}) SELECT * FROM {reached})", node.header
        )
