"""The benchmark's own data, of any size: people, their purchases of products, and their reviews."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.mappings import TriplesMap
from benchmarks.queries import JSON, Native, Query, columns
from tools.datasets.loading import ForeignKey, TableData

BASE = "https://example.org/shop/"
PREFIX = f"PREFIX : <{BASE}>\n"
PURCHASES_OF_A_PRODUCT = 10
PERSON = ("name", "city", "born", "points", "balance")
LOOK_UP_SQL = f"SELECT {', '.join(PERSON)} FROM person WHERE id = $1"
MAPS = {
    "person": TriplesMap("person", "Person", "person/{id}", {n: n for n in PERSON} | {"born": "born^^date"}),
    "product": TriplesMap("product", "Product", "product/{id}", {"title": "title", "weight": "weight"}),
    "purchase": TriplesMap(
        "purchase",
        "Purchase",
        "purchase/{id}",
        {"buyer": "person/{person_id}", "product": "product/{product_id}", "quantity": "quantity"},
    ),
    "review": TriplesMap(
        "review", "Review", "review/{id}", {"author": "person/{person_id}", "stars": "stars"}
    ),
}
_PERSON_PATTERN = " ; ".join(f":{name} ?{name}" for name in PERSON)


def tables(rows: int, names: Sequence[str]) -> list[TableData]:
    """`rows` people, purchases and reviews, and a tenth as many products. Each table has its own seed."""
    return [_table(name, rows) for name in names]


def _table(name: str, rows: int) -> TableData:
    random = np.random.default_rng(list(MAPS).index(name))
    products = rows // PURCHASES_OF_A_PRODUCT
    count = products if name == "product" else rows

    def numbers(lowest: int, highest: int) -> pa.Array:
        return pa.array(random.integers(lowest, highest + 1, count, np.int32))

    def texts(*parts: Any) -> pa.Array:
        return pc.binary_join_element_wise(*(pc.cast(part, pa.string()) for part in parts), "")

    data = {"id": pa.array(np.arange(1, count + 1, dtype=np.int32))}
    if name == "person":
        data["name"] = texts("Person ", numbers(10**8, 10**9))
        data["city"] = texts("City ", numbers(1, 100))
        data["born"] = numbers(-10_000, 13_000).cast(pa.date32())
        data["points"] = numbers(0, 100_000)
        # No trailing zero, which some systems write and others drop.
        data["balance"] = texts(numbers(0, 9999), ".", numbers(0, 9), numbers(1, 9)).cast(
            pa.decimal128(10, 2)
        )
    elif name == "product":
        data |= {"title": texts("Product ", numbers(10**5, 10**6)), "weight": numbers(1, 5000)}
    elif name == "purchase":
        data |= {"person_id": numbers(1, rows), "product_id": numbers(1, products), "quantity": numbers(1, 9)}
    else:
        data |= {"person_id": numbers(1, rows), "stars": numbers(1, 5)}
    keys = [ForeignKey((column,), column[:-3], ("id",)) for column in data if column.endswith("_id")]
    return TableData(name, pa.table(data), ("id",), tuple(keys))


def fields(*names: str, **paths: str) -> dict[str, object]:
    return {"$project": {"_id": 0} | dict.fromkeys(names, 1) | paths}


def joined(collection: str, field: str, key: str, name: str) -> list[dict[str, object]]:
    """An inner join in a pipeline."""
    lookup = {"from": collection, "localField": field, "foreignField": key, "as": name}
    return [{"$lookup": lookup}, {"$unwind": f"${name}"}]


def look_up(person: int, labels: str = "") -> Query:
    found = columns(*PERSON)
    cypher = f"MATCH (p:{labels}person {{id: $1}}) RETURN {', '.join(f'p.{name}' for name in PERSON)}"
    natives = {
        "postgresql": Native(LOOK_UP_SQL, [person], found),
        "mongodb": Native(("person", [{"$match": {"id": person}}, fields(*PERSON)]), (), found),
        "neo4j": Native(cypher, [person], found),
        "bare": Native(None),
    }
    return Query(f"{PREFIX}SELECT * {{ <{BASE}person/{person}> {_PERSON_PATTERN} }}", natives)


def small_join(product: int, labels: str = "") -> Query:
    """A product's ten or so purchases, with their buyers."""
    sparql = f"""{PREFIX}SELECT ?buyer ?title ?quantity ?name ?city {{
        <{BASE}product/{product}> :title ?title .
        ?purchase :product <{BASE}product/{product}> ; :quantity ?quantity ; :buyer ?buyer .
        ?buyer :name ?name ; :city ?city }}"""
    sql = """SELECT p.id, d.title, u.quantity, p.name, p.city
        FROM product d JOIN purchase u ON u.product_id = d.id JOIN person p ON p.id = u.person_id
        WHERE d.id = $1"""
    pipeline = [
        {"$match": {"id": product}},
        *joined("purchase", "id", "product_id", "u"),
        *joined("person", "u.person_id", "id", "p"),
        fields("title", buyer="$p.id", quantity="$u.quantity", name="$p.name", city="$p.city"),
    ]
    cypher = f"""MATCH (d:{labels}product {{id: $1}}), (u:{labels}purchase {{product_id: $1}})
        MATCH (p:{labels}person {{id: u.person_id}}) RETURN p.id, d.title, u.quantity, p.name, p.city"""
    found = columns("title", "quantity", "name", "city", buyer=BASE + "person/{}")
    natives = {
        "postgresql": Native(sql, [product], found),
        "mongodb": Native(("product", pipeline), (), found),
        "neo4j": Native(cypher, [product], found),
    }
    return Query(sparql, natives)


def everyone(accept: str = JSON, limit: int | None = None, labels: str = "") -> Query:
    """Six columns for each person."""
    found = columns(*PERSON, person=BASE + "person/{}")
    cut = f" LIMIT {limit}" if limit else ""
    pipeline = [*([{"$limit": limit}] if limit else []), fields(*PERSON, person="$id")]
    row = "p.id, p.name, p.city, toString(p.born), p.points, p.balance"  # the driver is slow to build dates
    natives = {
        "postgresql": Native(f"SELECT id, {', '.join(PERSON)} FROM person{cut}", (), found),
        "mongodb": Native(("person", pipeline), (), found),
        "neo4j": Native(f"MATCH (p:{labels}person) WITH p{cut} RETURN collect([{row}]) AS rows", (), found),
    }
    sparql = f"{PREFIX}SELECT * {{ ?person {_PERSON_PATTERN} }}{cut}"
    return Query(sparql, natives if accept == JSON else {}, accept)
