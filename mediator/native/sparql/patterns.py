"""Plans as graph patterns."""

from collections.abc import Sequence, Set
from contextlib import suppress

from mediator.native.query import UnsupportedError
from mediator.native.sparql.blocks import Block, Variables, is_variable
from mediator.native.sparql.constants import Constants
from mediator.native.sparql.properties import always_bound, listed
from mediator.native.sparql.scalars import Expressions
from mediator.native.sparql.tables import ServiceTable, TripleTable
from mediator.plan import nodes as n
from mediator.plan import scalars as s
from mediator.plan.parameters import Const, Param
from mediator.plan.scalars import Column, Scalar
from mediator.sparql.writer import write_pattern
from mediator.terms.term import BLANK, IRI
from mediator.terms.types import TERM


def _joined(condition: Scalar) -> tuple[Column, Column] | None:
    match s.args_of(condition, "same"):
        case Column() as a, Column() as b if a.type == TERM:
            return a, b
    return None


def _is_triple(node: n.Node) -> bool:
    return isinstance(node, n.Scan) and isinstance(node.table, TripleTable)


class Patterns:
    def __init__(self, constants: Constants, variables: Variables) -> None:
        self._constants = constants
        self._variables = variables
        self._unbound = variables.fresh()

    def _over(self, *blocks: Block) -> Expressions:
        values = {column: value for block in blocks for column, value in block.values.items()}
        return Expressions(self._constants, values.__getitem__, self._unbound)

    def _bind(self, block: Block, expression: str) -> str:
        block.elements.append(f"BIND({expression} AS {(variable := self._variables.fresh())})")
        return variable

    def _variable(self, block: Block, scalar: Scalar) -> str:
        value = self._over(block).write(scalar)
        return value if isinstance(scalar, Column) and is_variable(value) else self._bind(block, value)

    def select(self, node: n.Node, columns: Sequence[Column]) -> tuple[str, list[str]]:
        """A SELECT, and each column's variable. It does the sorting: a subquery's order need not last."""
        extensions, below = [], node
        while isinstance(below, n.Extend):
            extensions.append(below)
            below = below.input
        cut = below if isinstance(below, n.Slice) else n.Slice(below)
        node = cut.input
        for extension in reversed(extensions):
            node = extension.with_inputs(node)
        block = self.block(node, {*columns, *s.columns_of(cut.scalars)})
        names = [self._variable(block, column) for column in columns]
        shown = " ".join(self._variables.among(names)) or self._bind(block, "1")
        tail = self._over(block).order(key for key in cut.order if key.value.columns)
        for word, count in (("LIMIT", cut.limit), ("OFFSET", cut.offset)):
            tail += f" {word} {self._constants.one(count)}" if count else ""
        return f"SELECT {shown} WHERE {block.group}{tail}", names

    def block(self, node: n.Node, needed: Set[Column]) -> Block:
        wanted = needed | s.columns_of(node.scalars)
        match node:
            case n.Scan() if isinstance(node.table, ServiceTable):
                names = {x: f"?{x.field.name}" for x in node.reads if x.field}
                return Block([write_pattern(node.table.call.pattern)], [], names)
            case n.Scan() | n.Filter() | n.Join() | n.Rows():
                return self._join(*n.flatten(node), wanted)
            case n.Binary():
                return self._binary(node, needed)
            case n.Union():
                return self._union(node)
            case n.Group():
                return self._group(node)
            case n.Extend():
                block = self.block(node.input, wanted)
                block.values |= {x: self._variable(block, value) for x, value in node.computed.items()}
                return block
        columns = s.in_order(node.columns & needed)
        text, variables = self.select(node, columns)
        return Block([f"{{ {text} }}"], [], dict(zip(columns, variables, strict=True)))

    def _require(self, node: n.Node, block: Block, column: Column) -> None:
        """Before its variable is shared, for an unbound one would agree with anything."""
        if column not in always_bound(node, matched=True) and (
            block.filters or column not in always_bound(node)
        ):
            block.filters.append(f"BOUND({block.values[column]})")
            block.enclose(f"{{ SELECT * WHERE {block.group} }}")

    def _triple(self, scan: n.Scan, conditions: list[Scalar]) -> Block:
        """Takes the conditions that become its constants out of the list."""
        assert isinstance(scan.table, TripleTable)
        block = Block()
        places = {position: self._variables.fresh() for position in scan.table.positions}
        positions = {column: column.field.name for column in scan.reads if column.field}
        for condition in list(conditions):
            match s.args_of(condition, "same"):
                case Column() as x, Const() | Param() as fixed if is_variable(
                    places.get(positions.get(x, ""), " ")
                ):
                    sort = self._constants.sort(fixed)
                    if sort == IRI or (sort != BLANK and positions[x] == "o"):
                        places[positions[x]] = self._constants.one(fixed)
                    else:
                        block.filters.append("false")
                    conditions.remove(condition)
        triple = "{s} {p} {o} .".format_map(places)
        block.elements.append(f"GRAPH {places['g']} {{ {triple} }}" if "g" in places else triple)
        block.values = {column: places[position] for column, position in positions.items()}
        return block

    def _join(self, parts: list[n.Node], conditions: list[Scalar], wanted: Set[Column]) -> Block:
        wanted = wanted | s.columns_of(conditions)
        blocks = [
            self._triple(x, conditions) if isinstance(x, n.Scan) and _is_triple(x) else self.block(x, wanted)
            for x in parts
        ]
        homes = {x: (part, block) for part, block in zip(parts, blocks, strict=True) for x in block.values}
        values = {column: block.values[column] for column, (_, block) in homes.items()}
        lists: list[str] = []
        rest: list[Scalar] = []
        for condition in dict.fromkeys(conditions):
            if (pair := _joined(condition)) and self._may_merge([values[x] for x in pair], parts, blocks):
                for column in pair:
                    self._require(*homes[column], column)
                self._variables.merge(*(values[x] for x in pair))
            elif (found := listed(condition)) and is_variable(variable := values[found[0]]):
                with suppress(UnsupportedError):  # only a hint can be
                    keys = " ".join(self._constants.each(found[1]))
                    self._require(*homes[found[0]], found[0])
                    lists += [f"VALUES {variable} {{ {keys} }}"] if keys else []
                    rest += [] if keys else [s.FALSE]
            else:
                rest.append(condition)
        whole = Block(lists, [], values)
        for part, block in sorted(zip(parts, blocks, strict=True), key=lambda x: not _is_triple(x[0])):
            if isinstance(part, n.Scan) or (len(parts) == 1 and not lists):
                whole.elements += block.elements
                whole.filters += block.filters
            else:
                whole.elements.append(block.group)
        whole.filters += self._tests(rest, whole)
        return whole

    def _may_merge(self, pair: list[str], parts: list[n.Node], blocks: list[Block]) -> bool:
        """Two variables of one subquery or OPTIONAL stay two."""
        variables = set(self._variables.among(pair))
        closed = (block for part, block in zip(parts, blocks, strict=True) if not _is_triple(part))
        return all(map(is_variable, pair)) and not any(
            variables <= set(self._variables.among(block.values.values())) for block in closed
        )

    def _tests(self, conditions: Sequence[Scalar], *blocks: Block) -> list[str]:
        writer = self._over(*blocks)
        tests = (writer.hint(x[0]) if (x := s.args_of(c, "hint")) else writer.write(c) for c in conditions)
        return list(filter(None, tests))

    def _binary(self, node: n.Binary, needed: Set[Column]) -> Block:
        optional = isinstance(node, n.LeftJoin)
        wanted = needed | s.columns_of(node.conditions)
        left, right = self.block(node.left, wanted), self.block(node.right, wanted)
        ours = always_bound(node.left)
        theirs = node.right.columns if optional else always_bound(node.right, matched=True)
        find, shared, rest = self._variables.find, set[str](), []
        for condition in node.conditions:
            a, b = sorted(_joined(condition) or (None, None), key=lambda x: x not in ours)
            if a and b and a in ours and b in theirs:
                pair = [find(left.values[a]), find(right.values[b])]
                if all(map(is_variable, pair)) and shared.isdisjoint(pair):
                    self._require(node.left, left, a)
                    self._require(node.right, right, b)
                    self._variables.merge(*pair)
                    shared.add(pair[0])
                    continue
            rest.append(condition)
        right.filters += self._tests(rest, left, right)
        if isinstance(node, n.Exists):
            test = f"{'NOT ' * (node.mode == 'anti')}EXISTS {right.group}"
            if isinstance(node.mode, Column):
                left.values[node.mode] = self._bind(left, test)
            else:
                left.filters.append(test)
            return left
        for column in s.in_order(right.values.keys() & needed):
            # A constant, or a variable of the left's, would have its value even where there is no match.
            own = is_variable(value := right.values[column]) and find(value) not in shared
            left.values[column] = value if own else self._bind(right, value)
        left.elements.append(f"OPTIONAL {right.group}")
        return left

    def _union(self, node: n.Union) -> Block:
        header = {column: self._variables.fresh() for column in node.header}
        arms = []
        for arm in node.arms:
            arms.append(block := self.block(arm.input, s.columns_of(arm.values)))
            for variable, value in zip(header.values(), arm.values, strict=True):
                if not s.is_null(value):
                    own = self._variable(block, value)
                    if self._variables.find(own) in self._variables.among(header.values()):
                        own = self._bind(block, own)
                    self._variables.merge(variable, own)
        if len(arms) == 1:
            return Block(arms[0].elements, arms[0].filters, header)
        return Block([" UNION ".join(arm.group for arm in arms)], [], header)

    def _group(self, node: n.Group) -> Block:
        block = self.block(node.input, s.columns_of(node.scalars))
        keys = {column: self._variable(block, value) for column, value in node.keys.items()}
        shown = self._variables.among(keys.values())
        if not node.aggregates:
            text = f"SELECT DISTINCT {' '.join(shown)} WHERE {block.group}"
            return Block([f"{{ {text} }}"] if keys else [], [], keys)
        results = {column: self._variables.fresh() for column in node.aggregates}
        writer = self._over(block)
        items = (f"({writer.aggregate(x, True)} AS {results[y]})" for y, x in node.aggregates.items())
        tail = f" GROUP BY {' '.join(shown)}" if keys else ""
        text = f"SELECT {' '.join([*shown, *items])} WHERE {block.group}{tail}"
        return Block([f"{{ {text} }}"], [], keys | results)
