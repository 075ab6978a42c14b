"""GTFS-Madrid-Bench: its ten tables at any scale, its mappings and its 18 queries."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyoxigraph as ox

from tools.datasets.files import public, unpacked
from tools.datasets.loading import ForeignKey, TableData

_RR = "http://www.w3.org/ns/r2rml#"
_TABLE_NAME, _PARENT = ox.NamedNode(f"{_RR}tableName"), ox.NamedNode(f"{_RR}parentTriplesMap")
_TYPES = {"VARCHAR": pa.string(), "INT": pa.int32(), "DATE": pa.date32(), "DECIMAL": pa.decimal128(18, 15)}
_IDENTIFIERS = (
    *("agency_id", "block_id", "feed_publisher_name", "parent_station"),
    *("route_id", "service_id", "shape_id", "stop_id", "trip_id"),
)
# Columns that the mapping joins on, but that are no foreign key.
_INDEXES = {"TRIPS": (("service_id",), ("shape_id",))}


def tables(scale: int = 1) -> list[TableData]:
    """The benchmark's scale 1, `scale` times over, with the types and keys of its PostgreSQL schema.

    Each further copy has identifiers of its own. This is not the benchmark's generator, whose larger scales
    also vary the other values.
    """
    schema = public("gtfs-madrid/schema/postgresql.sql").read_text()
    folder = unpacked("gtfs-madrid/data/gtfs-scale1.tar.gz") / "gtfs-scale1"
    foreign_keys = defaultdict(list)
    added = r"^ALTER TABLE (\w+) +ADD FOREIGN KEY \((\w+)\) REFERENCES (\w+) \((\w+)\)"
    for name, column, target, reference in re.findall(added, schema, re.MULTILINE):
        foreign_keys[name.upper()].append(ForeignKey((column,), target.upper(), (reference,)))
    found = []
    for name, columns, key in re.findall(r"CREATE TABLE (\w+) (.*?)PRIMARY KEY \((.*?)\)", schema, re.DOTALL):
        name = name.upper()  # as the mappings have it
        types = {column: _TYPES[kind] for column, kind in re.findall(r'"(\w+)" ([A-Z]+)', columns)}
        options = pyarrow.csv.ConvertOptions(column_types=types, null_values=[""], strings_can_be_null=True)
        rows = pyarrow.csv.read_csv(folder / f"{name}.csv", convert_options=options).combine_chunks()
        copies = pa.concat_tables(_shifted(rows, copy) for copy in range(scale))
        found.append(
            TableData(name, copies, tuple(key.split(",")), tuple(foreign_keys[name]), _INDEXES.get(name, ()))
        )
    return found


def _shifted(rows: pa.Table, copy: int) -> pa.Table:
    """Identifiers are 20 characters, padded with zeros; the copy's number takes the first six."""
    columns = {
        name: pc.utf8_replace_slice(rows[name], 0, 6, f"{copy:06}") if name in _IDENTIFIERS else rows[name]
        for name in rows.column_names
    }
    return pa.table(columns)


def queries() -> dict[str, str]:
    """`q1` to `q18`, with the constants that go with the generated data."""
    return {f"q{n}": public(f"gtfs-madrid/queries/vig/q{n}.rq").read_text() for n in range(1, 19)}


def r2rml() -> Path:
    """The benchmark's R2RML mapping, which serves unchanged for PostgreSQL, MySQL and MongoDB."""
    return public("gtfs-madrid/mappings/gtfs-rdb.r2rml.ttl")


def xr2rml() -> Path:
    """The benchmark's own mapping for MongoDB. Its graph differs from R2RML's in some datatypes."""
    return public("gtfs-madrid/mappings/gtfs.xr2rml.ttl")


def mapping(file: Path, label_prefix: str = "", only: Collection[str] | None = None) -> Path:
    """Writes the R2RML mapping for one store to `file`: the triples maps of its tables, with its prefix."""
    about: dict[object, list[ox.Triple]] = defaultdict(list)
    for quad in ox.parse(path=r2rml(), base_iri=r2rml().as_uri()):
        about[quad.subject].append(quad.triple)

    def description(node: object) -> Iterator[ox.Triple]:
        for triple in about.get(node, ()):
            yield triple
            if triple.predicate != _PARENT:
                yield from description(triple.object)

    kept = []
    for node, triples in about.items():
        if any(triple.predicate.value == f"{_RR}logicalTable" for triple in triples):
            whole = list(description(node))
            (name,) = (triple for triple in whole if triple.predicate == _TABLE_NAME)
            assert isinstance(name.object, ox.Literal)
            if only is None or name.object.value in only:
                kept += [triple for triple in whole if triple != name]
                kept.append(
                    ox.Triple(name.subject, _TABLE_NAME, ox.Literal(label_prefix + name.object.value))
                )
    ox.serialize(kept, file, ox.RdfFormat.TURTLE, prefixes={"rr": _RR})
    return file
