"""Opens a mapping's SQL into the tables that it reads, so that their keys and indexes serve.

What the view computes stays in the source's own SQL, with the source's own meaning.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

import sqlglot
from sqlglot import exp

from mediator.errors import MappingError
from mediator.native.sql.dialect import Dialect
from mediator.plan.catalogue import ROW, Field, View, ViewField
from mediator.sources.sql.tables import ColumnTable, Identifier
from mediator.terms.types import BOOL, TEXT

_CLAUSES = {"expressions", "from_", "joins", "where", "distinct", "order"}
# Anything else might aggregate, return a set or differ between calls.
_ROW_WISE = (
    *(
        exp.Column,
        exp.Identifier,
        exp.Literal,
        exp.Null,
        exp.Boolean,
        exp.Paren,
        exp.DataType,
        exp.DataTypeParam,
    ),
    *(
        exp.And,
        exp.Or,
        exp.Not,
        exp.Is,
        exp.In,
        exp.Between,
        exp.Like,
        exp.ILike,
        exp.Case,
        exp.If,
        exp.Coalesce,
    ),
    *(
        exp.EQ,
        exp.NEQ,
        exp.LT,
        exp.LTE,
        exp.GT,
        exp.GTE,
        exp.Add,
        exp.Sub,
        exp.Mul,
        exp.Div,
        exp.Mod,
        exp.Neg,
    ),
    *(
        exp.Cast,
        exp.Concat,
        exp.DPipe,
        exp.Lower,
        exp.Upper,
        exp.Trim,
        exp.Substring,
        exp.Length,
        exp.Replace,
    ),
    *(exp.Nullif, exp.Abs, exp.Extract, exp.Var),
)


class _OpaqueError(Exception):
    pass


def simple_select(sql: str, language: str) -> exp.Select | None:
    """The statement, if it only selects, projects and joins tables."""
    try:
        select = sqlglot.parse_one(sql, read=language)
    except (sqlglot.errors.SqlglotError, RecursionError):
        return None
    if not isinstance(select, exp.Select) or any(v and k not in _CLAUSES for k, v in select.args.items()):
        return None
    joins = select.args.get("joins") or ()
    plain_joins = all(
        {k for k, v in x.args.items() if v} <= {"this", "on", "kind"} and x.kind in ("", "INNER", "CROSS")
        for x in joins
    )
    tables = _tables(select)
    plain_tables = all(
        isinstance(x, exp.Table)
        and isinstance(x.this, exp.Identifier)
        and not x.alias_column_names
        and {k for k, v in x.args.items() if v} <= {"this", "db", "alias"}
        for x in tables
    )
    distinct = select.args.get("distinct")
    return (
        select
        if tables and plain_joins and plain_tables and not (distinct and distinct.args.get("on"))
        else None
    )


def _tables(select: exp.Select) -> list[exp.Table]:
    return [x.this for x in (select.args.get("from_"), *(select.args.get("joins") or ())) if x]


def _name(node: exp.Expr) -> Identifier:
    return Identifier(node.name, bool(node.args.get("quoted")))


def table_names(select: exp.Select) -> list[list[Identifier]]:
    return [[_name(part) for part in table.parts] for table in _tables(select)]


def _conjuncts(condition: exp.Expr | None) -> Iterator[exp.Expr]:
    if isinstance(condition, exp.Paren | exp.Where):
        yield from _conjuncts(condition.this)
    elif isinstance(condition, exp.And):
        yield from (*_conjuncts(condition.this), *_conjuncts(condition.expression))
    elif condition is not None:
        yield condition


class _Opener:
    def __init__(
        self, select: exp.Select, tables: list[ColumnTable], dialect: Dialect, language: str
    ) -> None:
        self._select = select
        self._tables = tables
        self._aliases = [table.alias_or_name.casefold() for table in _tables(select)]
        self._dialect = dialect
        self._language = language

    def _within(self, column: exp.Expr) -> list[int]:
        qualifier = column.text("table").casefold()
        return [place for place, alias in enumerate(self._aliases) if qualifier in ("", alias)]

    def _column(self, column: exp.Expr) -> ViewField:
        name = _name(column.this)
        found = [
            ViewField(place, self._tables[place].fields[match])
            for place in self._within(column)
            for match in self._dialect_name(name).matches(self._tables[place].fields)
        ]
        if len(found) != 1:
            raise _OpaqueError
        return found[0]

    def _dialect_name(self, name: Identifier) -> Identifier:
        folds = self._language == "postgres" and not name.quoted
        return Identifier(name.text.lower(), True) if folds else name

    def _native(self, expression: exp.Expr) -> tuple[int, str]:
        """The one table that an expression reads, and its SQL."""
        if not all(isinstance(node, _ROW_WISE) for node in expression.walk()):
            raise _OpaqueError
        places = set()

        def on_row(node: exp.Expr) -> exp.Expr:
            if not isinstance(node, exp.Column):
                return node
            column = self._column(node)
            places.add(column.table)
            return exp.Var(this=self._dialect.stored(column.field, ROW))

        sql = expression.transform(on_row).sql(self._language, comments=False)
        if len(places) > 1:
            raise _OpaqueError
        return min(places, default=0), sql

    def _items(self) -> Iterator[ViewField | exp.Expr]:
        for item in self._select.expressions:
            if item.is_star:
                if any((item if isinstance(item, exp.Star) else item.this).args.values()):
                    raise _OpaqueError
                yield from (
                    ViewField(x, f) for x in self._within(item) for f in self._tables[x].fields.values()
                )
            else:
                value = item.unalias()
                yield self._column(value) if isinstance(value, exp.Column) else value

    def _computed(self, value: exp.Expr, described: Field, true: list[ViewField]) -> ViewField:
        place, sql = self._native(value)
        if guards := [f"({x.field.name})" for x in true if x.table == place]:
            # It may fail on rows that the view leaves out.
            sql = f"CASE WHEN {' AND '.join(guards)} THEN {sql} END"
        if len(self._tables) > 1 and value.find(exp.Cast, exp.Div, exp.Mod):
            raise _OpaqueError
        valid, stored = described.valid, self._dialect.stored(described, ROW)
        valid = valid and replace(valid, name=valid.name.replace(stored, f"({sql})"))
        return ViewField(place, replace(described, name=sql, computed=True, valid=valid))

    def view(self, described: list[Field]) -> View:
        equal, present, true = [], [], []
        clauses = (
            self._select.args.get("where"),
            *(x.args.get("on") for x in self._select.args.get("joins") or ()),
        )
        for condition in (x for clause in clauses for x in _conjuncts(clause)):
            sides = [self._column(x) for x in condition.find_all(exp.Column)]
            if isinstance(condition, exp.EQ) and all(
                isinstance(x, exp.Column) for x in (condition.this, condition.expression)
            ):
                a, b = (side.field for side in sides)
                if a.type == b.type and not (
                    a.many or b.many or a.type.name == "term" or (a.type == TEXT and (a.native or b.native))
                ):
                    equal.append((sides[0], sides[1]))
                    continue
            if (
                (tested := _not_null(condition))
                and not sides[0].field.many
                and isinstance(tested, exp.Column)
            ):
                present.append(sides[0])
                continue
            place, sql = self._native(condition)
            true.append(ViewField(place, Field(sql, BOOL, computed=True)))
        if len(items := list(self._items())) != len(described):
            raise _OpaqueError
        fields = {
            field.name: item if isinstance(item, ViewField) else self._computed(item, field, true)
            for item, field in zip(items, described, strict=True)
        }
        return View(tuple(self._tables), fields, tuple(equal), tuple(present), tuple(true))


def _not_null(condition: exp.Expr) -> exp.Expr | None:
    negated = isinstance(condition, exp.Not)
    test = condition.this if negated else condition
    is_null_test = isinstance(test, exp.Is) and isinstance(test.expression, exp.Null)
    return test.this if is_null_test and negated != bool(test.args.get("negate")) else None


def open_view(
    select: exp.Select,
    described: ColumnTable,
    find: Callable[[list[Identifier]], ColumnTable],
    dialect: Dialect,
    language: str,
) -> View | None:
    try:
        tables = [find(name) for name in table_names(select)]
        return _Opener(select, tables, dialect, language).view(list(described.fields.values()))
    except (_OpaqueError, MappingError):
        return None
