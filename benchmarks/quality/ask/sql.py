"""Test cases from gold SQL on a SQLite file."""

import sqlite3
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path

import sqlglot
from sqlglot import exp

from nl_frontend.evaluate import Case, Gold


def cases(
    file: Path, questions: Iterable[tuple[str, str]], translations: Mapping[str, str] | None = None
) -> list[Case]:
    """From (question, SQL). `translations` replace values in the answers. `SELECT EXISTS` is a yes or no."""
    with closing(sqlite3.connect(f"file:{file}?mode=ro", uri=True)) as connection:
        connection.text_factory = lambda stored: (
            (translations or {}).get(text := stored.decode(errors="replace")) or text
        )
        return [_case(connection, question, sql) for question, sql in questions]


def _case(connection: sqlite3.Connection, question: str, sql: str) -> Case:
    tree = sqlglot.parse_one(sql, "sqlite")
    assert isinstance(tree, exp.Query)
    cursor = connection.execute(sql)
    columns, rows = [column[0] for column in cursor.description], cursor.fetchall()
    only = tree.selects[0] if isinstance(tree, exp.Select) and len(columns) == 1 else None
    if isinstance(only, exp.Exists):
        return Case(question, (bool(rows[0][0]),), "boolean", _concepts(tree), query=sql)
    if isinstance(tree, exp.Select) and (tree.args.get("order") or tree.args.get("limit")):
        gold = _ranked(connection, tree, columns)
    else:
        gold = Gold.of(columns, rows)
    kind = "count" if isinstance(only, exp.Count) and not tree.args.get("group") else "list"
    return Case(question, (gold,), kind, _concepts(tree), query=sql)


def _ranked(connection: sqlite3.Connection, select: exp.Select, columns: list[str]) -> Gold:
    """Also asks for the sort keys and for the rows past the limit, which show the ties."""
    aliases = {each.alias.lower(): each.this for each in select.selects if isinstance(each, exp.Alias)}
    keys = [each.this for each in select.args["order"].expressions] if select.args.get("order") else []
    widened = select.select(*(aliases.get(key.sql().lower(), key).copy() for key in keys))
    limit = int(widened.args["limit"].pop().expression.name) if select.args.get("limit") else None
    rows = connection.execute(widened.sql("sqlite"))
    return Gold.of(columns, rows, limit, bool(select.args.get("distinct")))


def _concepts(tree: exp.Query) -> int:
    """Its tables, and the columns that do more than join them or identify a row."""
    tables = {table.name.lower() for table in tree.find_all(exp.Table)}
    columns = {
        column.name.lower()
        for column in tree.find_all(exp.Column)
        if not column.this.args.get("quoted") and not column.find_ancestor(exp.Join, exp.Alias)
    }
    return len(tables) + len(columns)
