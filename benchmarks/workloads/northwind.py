"""Northwind spread over the four servers, asked through HTTP, the command line and Python."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.csv

from benchmarks import data, mappings, measure, rows
from benchmarks.bench import Bench, Budget
from benchmarks.mappings import TriplesMap
from benchmarks.queries import JSON, TRIPLES, Case, Graph, Query, Source
from benchmarks.rows import Report, Row
from benchmarks.systems import ontop, ours
from tools.datasets.files import public
from tools.datasets.loading import ForeignKey, TableData

BASE = "https://example.org/northwind/"
QUERIES = Path(__file__).parents[1] / "northwind"
_COMPANY = {"name": "company_name", "city": "city", "country": "country", "fax": "fax"}
_MAPS = {
    "postgresql": [
        TriplesMap(
            "orders",
            "Order",
            "order/{order_id}",
            {
                "customer": "customer/{customer_id}",
                "soldBy": "employee/{employee_id}",
                "shipper": "shipper/{ship_via}",
                "ordered": "order_date^^date",
                "required": "required_date^^date",
                "shipped": "shipped_date^^date",
                "freight": "freight",
            },
        ),
        TriplesMap(
            "order_details",
            "Line",
            "order/{order_id}/line/{product_id}",
            {
                "order": "order/{order_id}",
                "product": "product/{product_id}",
                "price": "unit_price",
                "quantity": "quantity",
                "discount": "discount",
            },
        ),
    ],
    "mysql": [
        TriplesMap("customers", "Customer", "customer/{customer_id}", _COMPANY | {"contact": "contact_name"}),
        TriplesMap("shippers", "Shipper", "shipper/{shipper_id}", {"name": "company_name"}),
    ],
    "mongodb": [
        TriplesMap(
            "products",
            "Product",
            "product/{product_id}",
            {
                "name": "product_name",
                "supplier": "supplier/{supplier_id}",
                "category": "category/{category_id}",
                "listPrice": "unit_price",
                "inStock": "units_in_stock",
                "reorderLevel": "reorder_level",
            },
        ),
        TriplesMap("categories", "Category", "category/{category_id}", {"name": "category_name"}),
        TriplesMap("suppliers", "Supplier", "supplier/{supplier_id}", _COMPANY),
    ],
    "neo4j": [
        TriplesMap(
            "employees",
            "Employee",
            "employee/{employee_id}",
            {"name": "last_name", "city": "city", "country": "country", "reportsTo": "employee/{reports_to}"},
        ),
    ],
}
_KEYS = {"order_details": ("order_id", "product_id")}
_REFERENCES = {
    "orders": {"customer_id": "customers", "employee_id": "employees"},
    "order_details": {"order_id": "orders", "product_id": "products"},
    "products": {"supplier_id": "suppliers", "category_id": "categories"},
}
_MONEY = dict.fromkeys(("unit_price", "freight", "discount"), pa.decimal128(10, 2))


def _tables(maps: Sequence[TriplesMap]) -> list[TableData]:
    def table(name: str) -> TableData:
        options = pyarrow.csv.ConvertOptions(column_types=_MONEY, null_values=[""], strings_can_be_null=True)
        content = pyarrow.csv.read_csv(public(f"northwind/csv/{name}.csv"), convert_options=options)
        keys = tuple(ForeignKey((key,), target, (key,)) for key, target in _REFERENCES.get(name, {}).items())
        return TableData(name, content, _KEYS.get(name, (content.column_names[0],)), keys)

    return [table(each.table) for each in maps]


async def _source(bench: Bench, kind: str, name: str, maps: Sequence[TriplesMap]) -> Source:
    place = await bench.loaded(kind, name, data.filling(partial(_tables, maps)))
    return Source(
        place.url, mappings.write(bench.folder / f"{name}-{kind}.ttl", BASE, maps, place.label_prefix)
    )


async def run(bench: Bench) -> Report:
    spread = Graph([await _source(bench, kind, "northwind", maps) for kind, maps in _MAPS.items()])
    everything = [each for maps in _MAPS.values() for each in maps]
    whole = Graph([await _source(bench, "postgresql", "northwind_whole", everything)])
    cases = []
    for file in sorted(QUERIES.glob("*.rq")):
        text = file.read_text()
        cases.append(Case(file.stem, [Query(text, accept=TRIPLES if "CONSTRUCT" in text else JSON)]))
    budget = bench.budget(Budget(warm_up=2, jvm_warm_up=8, case=0.3))
    systems = [
        ontop.server(whole, bench.folder, budget.cap),
        ours.command_line(spread, bench.folder),
        ours.python(spread, bench.folder),
        bench.mediator(spread),
    ]
    times = measure.medians(await measure.compare(bench, systems, cases, budget))
    found = []
    for system, way in (("mediator", "HTTP"), ("python", "Python"), ("command", "the command line")):
        own = {name: {"mediator": each[system]} for name, each in times.items() if system in each}
        means, note = rows.geometric_means(own)
        found.append(Row(f"Northwind on four servers through {way}, geometric mean", "ms", means, note=note))
    return Report(found, times)
