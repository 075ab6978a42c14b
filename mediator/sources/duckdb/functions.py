"""The functions that `native.sql.duckdb` calls: the reference evaluator, and values' lexical forms."""

from collections.abc import Callable
from typing import Any

import duckdb
import pyarrow as pa
from duckdb.func import FunctionNullHandling, PythonUDFType

from mediator.native.sql.duckdb import DuckDb, number_key
from mediator.native.sql.duckdb_terms import MACROS
from mediator.plan import conversions
from mediator.sparql import functions
from mediator.terms import types
from mediator.terms.encoding import encode_array
from mediator.terms.lexical import format_array, natural_term
from mediator.terms.term import Term, unpack

_OF_TERMS: dict[str, Callable[..., object]] = {"sort_key": functions.sort_key, "number_key": number_key}
_OF_VALUES: dict[str, Callable[..., object]] = {
    x.__name__: x for x in (conversions.in_zone, conversions.shortest_decimal)
}


def _evaluate(name: str, packed: tuple[str | None, ...]) -> str | None:
    terms = [unpack(argument) for argument in packed if argument is not None]
    if len(terms) < len(packed):
        return None
    result: Term | None
    if name in _OF_TERMS:
        result = natural_term(_OF_TERMS[name](*terms))
    elif name in _OF_VALUES:
        value = _OF_VALUES[name](*map(functions.to_python, terms))
        result = None if value is None else natural_term(value)
    else:
        result = functions.apply(name, terms)
    return result and result.pack()


def _sparql(names: pa.Array, arguments: pa.Array) -> pa.Array:
    name = names[0].as_py()
    rows = list(map(tuple, arguments.to_pylist()))
    results = {row: _evaluate(name, row) for row in set(rows)}
    return pa.array([results[row] for row in rows], pa.string())


def _fresh(names: pa.Array, arguments: pa.Array) -> pa.Array:
    name = names[0].as_py()
    return pa.array([_evaluate(name, ()) for _ in range(len(names))], pa.string())


def _aggregate(names: pa.Array, groups: pa.Array, separators: pa.Array) -> pa.Array:
    name, separator = names[0].as_py(), separators[0].as_py()
    members = ([unpack(x) for x in group or () if x is not None] for group in groups.to_pylist())
    results = (functions.aggregate(name, terms, separator) if terms else None for terms in members)
    return pa.array([term and term.pack() for term in results], pa.string())


def _flat(array: pa.Array | pa.ChunkedArray, type: pa.DataType) -> pa.Array:
    return (array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array).cast(type)


def install(connection: duckdb.DuckDBPyConnection) -> None:
    def add(name: str, function: Callable[..., Any], parameters: list[str], *, fresh: bool = False) -> None:
        connection.create_function(
            name,
            function,
            [duckdb.sqltype(parameter) for parameter in parameters],
            duckdb.sqltype("VARCHAR"),
            type=PythonUDFType.ARROW,
            null_handling=FunctionNullHandling.SPECIAL,
            side_effects=fresh,
        )

    def lexical(type: types.Type) -> Callable[[pa.Array], pa.Array]:
        return lambda values: format_array(_flat(values, type.arrow), type)

    add("sparql", _sparql, ["VARCHAR", "VARCHAR[]"])
    add("sparql_fresh", _fresh, ["VARCHAR", "VARCHAR[]"], fresh=True)
    add("sparql_aggregate", _aggregate, ["VARCHAR", "VARCHAR[]", "VARCHAR"])
    add("iri_safe", lambda texts: encode_array(_flat(texts, pa.string())), ["VARCHAR"])
    for type in (types.DOUBLE, types.DATE, types.TIME, types.TIMESTAMP, types.INSTANT):
        add(f"lexical_{type.name}", lexical(type), [DuckDb().type_name(type)])
    connection.execute("; ".join(f"CREATE MACRO {head} AS {body}" for head, body in MACROS.items()))
