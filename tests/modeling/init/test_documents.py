"""MongoDB, and folders of files."""

import json
from collections import Counter
from datetime import date
from decimal import Decimal

import pyarrow as pa
import pytest
from bson import DBRef, ObjectId
from pyarrow import parquet

from tests.support.servers import run, scratch_database

ORDERS = [
    {
        "id": 1,
        "to": {"city": "Lima", "a.b": 1},
        "tags": ["x", "y"],
        "total": 5,
        "pulse": [70, 70, 64],
        "lines": [
            {"sku": "a", "n": 1, "parts": [{"name": "lid"}]},
            {"sku": "a", "n": 1},
            {"sku": "b", "n": 2},
        ],
    },
    {"id": 2, "total": "unknown", "lines": [], "rings": [[1, 2], [3]], "note": None},
]


@pytest.fixture
def mongodb(urls):
    with scratch_database(urls["mongodb"]) as url:
        yield lambda **collections: [
            run(url, *({"insert": name, "documents": own} for name, own in collections.items())),
            url,
        ][1]


@pytest.mark.parametrize("kind", ["mongodb", "json"])
def test_nesting_arrays_and_mixed_types(project, request, kind):
    if kind == "json":
        source = project.files("db", {"orders.json": json.dumps(ORDERS)})
    else:
        source = request.getfixturevalue("mongodb")(orders=[{"_id": x["id"]} | x for x in ORDERS])
    result = project.init(f"db={source}")
    assert result.warnings == []
    assert project.rows("SELECT ?t { [] db:Order.total ?t }") == Counter([(5,), ("unknown",)])
    assert project.count("?o db:Order.toCity 'Lima' ; db:Order.toAB 1 ; db:Order.tags 'x', 'y'") == 1
    assert project.rows("SELECT ?n { [] db:Order.rings ?n }") == Counter([(1,), (2,), (3,)])
    assert project.rows(
        "SELECT ?l ?sku ?n { [] db:Order.lines ?l . ?l db:OrderLine.sku ?sku ; db:OrderLine.n ?n }"
    ) == Counter(
        (f"https://example.org/db/order/1/lines/{place}", *line)
        for place, line in enumerate([("a", 1), ("a", 1), ("b", 2)])
    )
    beats = "SELECT ?at ?n { [] db:Order.pulseItems [ db:OrderPulse.position ?at ; db:OrderPulse.value ?n ] }"
    assert project.rows(beats) == Counter(enumerate([70, 70, 64]))
    part = "db:OrderLine.partsName" if kind == "json" else "db:OrderLine.parts/db:OrderLinePart.name"
    assert project.rows(f"SELECT ?l {{ ?l {part} 'lid' }}") == {
        ("https://example.org/db/order/1/lines/0",): 1
    }


def test_references_between_collections(project, mongodb):
    users = [{"_id": ObjectId(), "name": f"user {n}"} for n in range(8)]
    posts = [
        {"author": x["_id"], "editor": DBRef("users", x["_id"]), "likes": [y["_id"] for y in users[:n]]}
        for n, x in enumerate(users)
    ]
    project.init(f"db={mongodb(users=users, posts=posts)}")
    assert project.count("?p db:Post.authorUser ?u ; db:Post.editor ?u . ?u a db:User") == 8
    assert project.count("?p db:Post.likesUser ?u") == 28


def test_odd_identifiers_and_shapes_in_mongodb(project, mongodb):
    url = mongodb(
        days=[{"_id": {"ward": 1, "day": n}, "beds": n} for n in (1, 2)],
        mixed=[{"_id": 7, "items": [{"n": 1}]}, {"_id": "7", "items": [{"n": 2}]}],
        cars=[
            {"_id": 1, "owner": "Ada", "wheels": {"size": 3}},
            {"_id": 2, "owner": {"name": "Bo"}, "wheels": [{"size": 4}]},
        ],
    )
    assert project.init(f"db={url}").warnings == []
    assert project.rows("SELECT ?x { ?x db:Day.beds 2 }") == {("https://example.org/db/day/1/2",): 1}
    assert project.count("?x a db:Mixed ; db:Mixed.itemsN ?n") == 2
    assert project.rows("SELECT ?o { [] db:Car.owner|db:Car.ownerName ?o }") == Counter([("Ada",), ("Bo",)])
    assert project.rows("SELECT ?n { [] db:Car.wheels/db:CarWheel.size ?n }") == Counter([(3,), (4,)])


def test_fields_of_old_and_new_documents_are_found_and_remembered(project, mongodb):
    url = mongodb(events=[{"_id": n, **({f"f{n}": n} if n in (0, 59) else {})} for n in range(60)])
    project.init(f"db={url}", sample=1)
    mongodb(events=[{"_id": n} for n in range(60, 120)])
    project.init()
    assert project.rows("SELECT ?n { [] db:Event.f0|db:Event.f59 ?n }") == Counter([(0,), (59,)])


def test_csv_columns_get_the_types_that_all_their_cells_have(project):
    rows = [f"{n},0{n},2020-02-{n:02},2021-02-{n:02},{n}.50,{'n/a' if n == 29 else n}" for n in range(1, 30)]
    folder = project.files("db", {"2020/sales.csv": "\n".join(["id,zip,day,due,price,size", *rows])})
    due, size = project.init(folder, sample=5).warnings
    assert "2020/sales.csv: 'due' stays text, since it has '2021-02-29'" in due
    assert "'size' stays text, since it has 'n/a'" in size
    columns = " ; ".join(f"db:Sale.{name} ?{name}" for name in ("zip", "day", "due", "price", "size"))
    assert project.rows(f"SELECT * {{ <https://example.org/db/sale/2> {columns} }}") == {
        ("02", date(2020, 2, 2), "2021-02-02", Decimal("2.5"), "2"): 1
    }
    assert project.faults() == []


def test_a_folder_of_several_formats(project):
    folder = project.files(
        "db",
        {
            "patients.csv": "mrn;Full name\nK17;Ada\nQ932;Bo\nZ5;Cy\n",
            "visits.jsonl": '{"mrn": "K17", "tests": [{"n": 1}]}\n{"mrn": "K17"}\n{"mrn": "K17"}\n',
            "wards.json": '{"version": 2, "items": [{"id": 1, "floor": 3}, {"id": 2, "floor": 4}]}',
            "broken.csv": "a,b\n1,2,3\n4,5\n6,7\n",
            "README.txt": "Exports",
            "rota.XLSX": "PK",
        },
    )
    parquet.write_table(
        pa.table({"ward_id": [1, 1], "size": [{"cm": 9}, {"cm": 9}]}), folder / "beds.parquet"
    )
    broken, spreadsheet = sorted(project.init(folder).warnings)
    assert "left out broken.csv, line 2: the row has 3 cells" in broken
    assert "left out rota.XLSX: a spreadsheet can't be read" in spreadsheet
    assert project.rows("SELECT ?n { [] db:Visit.mrnPatient/db:Patient.fullName ?n }") == {("Ada",): 3}
    assert project.count("?v db:Visit.testsN 1") == project.count("?w db:Ward.version 2") == 1
    assert project.count("?w db:WardsItem.floor ?n") == project.count("?b db:Bed.sizeCm 9") == 2
