"""A mapping's SQL, as DuckDB's own parser reads it."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

import duckdb

from mediator.errors import MappingError
from mediator.sources.duckdb.database import Connection
from mediator.sources.duckdb.tables import StoredColumn, columns_of

# The others read files, run SQL from strings, or change settings.
_TABLE_FUNCTIONS = ("generate_series", "json_each", "json_tree", "range", "repeat", "repeat_row", "unnest")


class MappedQuery(NamedTuple):
    body: str
    tables: list[tuple[str, ...]]
    """The names after FROM and JOIN, each in its parts."""
    defined: set[str]
    """The names that WITH clauses give, in lower case."""

    @property
    def sql(self) -> str:
        return f"({self.body}\n)" if "--" in self.body else f"({self.body})"

    def columns(self, cursor: Connection) -> list[StoredColumn]:
        try:
            labels = cursor.sql(self.body).columns
            columns = columns_of(cursor, self.sql, labels)
        except duckdb.Error as error:
            raise MappingError(f"the query is not valid: {cause_of(error)}") from None
        if repeated := [label for label in labels if labels.count(label) > 1]:
            raise MappingError(f"the mapping's query has two columns named '{repeated[0]}'")
        return [column._replace(collated=True) for column in columns]


def cause_of(error: BaseException) -> str:
    """DuckDB's message without the SQL that it quotes."""
    return " ".join(str(error).partition("\n\nLINE ")[0].split("\n")).strip()


def _nodes(tree: Any) -> Iterator[dict[str, Any]]:
    if isinstance(tree, dict):
        yield tree
    if isinstance(tree, dict | list):
        for child in tree.values() if isinstance(tree, dict) else tree:
            yield from _nodes(child)


def read_query(cursor: Connection, query: str) -> MappedQuery:
    """Refuses all but one SELECT that reads nothing but tables."""
    body = query.strip().rstrip("; \t\r\n")
    tree = json.loads(cursor.execute("SELECT json_serialize_sql(?::VARCHAR)", [body]).fetchall()[0][0])
    if tree["error"] and tree["error_type"] == "parser":
        raise MappingError(f"the query is not valid: {tree['error_message']}")
    nodes = list(_nodes(tree))
    if tree["error"] or len(tree["statements"]) != 1 or any("returning_list" in node for node in nodes):
        raise MappingError("a mapping's query is one SELECT statement")
    for name in (x["function"]["function_name"] for x in nodes if x.get("type") == "TABLE_FUNCTION"):
        if name.lower() not in _TABLE_FUNCTIONS:
            raise MappingError(f"a mapping's query can't call {name}(); name a table or file after FROM")
    tables = [tuple(x["qualified_name"]["path"]) for x in nodes if x.get("type") == "BASE_TABLE"]
    defined = {entry["key"].lower() for x in nodes if "cte_map" in x for entry in x["cte_map"]["map"]}
    return MappedQuery(body, tables, defined)
