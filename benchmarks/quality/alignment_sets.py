"""The public alignment tasks, as entities and reference links."""

import csv
import gzip
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from mediator.modeling.align import Entity, read_entities
from mediator.modeling.align.cells import read_cells
from mediator.terms.vocabulary import DATE, DOUBLE, HEX_BINARY, INTEGER, STRING
from tools.datasets.files import public

_OC3_TYPES = {"NUMBER": INTEGER, "FLOAT": DOUBLE, "DATE": DATE, "BLOB": HEX_BINARY, "VARCHAR2": STRING}


@dataclass(frozen=True)
class Task:
    group: str
    origins: frozenset[str]
    """The ontologies or tables that it is made of. A combiner that saw one may not be scored on it."""
    left: list[Entity]
    right: list[Entity]
    reference: set[tuple[str, str]]
    columns_only: bool = False


def anatomy() -> Iterator[Task]:
    left, right = (read_entities(public(f"alignment/anatomy/{name}.owl.gz")) for name in ("mouse", "human"))
    links = read_cells(public("alignment/anatomy/reference.rdf.gz"))
    yield Task("anatomy", frozenset({"anatomy"}), left, right, {(x.subject, x.object) for x in links})


def conference() -> Iterator[Task]:
    folder = public("alignment/conference")
    ontologies = {path.stem: read_entities(path) for path in (folder / "ontologies").iterdir()}
    for path in sorted((folder / "ra1").iterdir()):
        left, right = path.stem.split("-")
        reference = {(link.subject, link.object) for link in read_cells(path)}
        yield Task("conference", frozenset({left, right}), ontologies[left], ontologies[right], reference)


def tables(group: str) -> Iterator[Task]:
    with gzip.open(public(f"alignment/schema-matching/{group}.jsonl.gz")) as lines:
        for case in map(json.loads, lines):
            left, right = (list(_schema(side, case[side])) for side in ("source", "target"))
            reference = {(f"source/{a}/{b}", f"target/{c}/{d}") for a, b, c, d in case["matches"]}
            yield Task(group, frozenset({group}), left, right, reference, columns_only=True)


def _schema(side: str, schema: Mapping[str, Any]) -> Iterator[Entity]:
    for name, table in schema.items():
        # That a lone table corresponds to the other side's is the premise of the task.
        owner = (
            Entity(f"{side}/{name}", "class", name) if len(schema) > 1 else Entity("table", "class", "table")
        )
        yield owner
        for place, column in enumerate(table["columns"]):
            values = [row[place] for row in table["rows"]]
            yield Entity(f"{side}/{name}/{column}", "attribute", column, domain=[owner.iri], values=values)


def oc3() -> Iterator[Task]:
    elements, links = (
        list(csv.DictReader(public(f"alignment/oc3/{name}.csv").read_text("utf-8-sig").splitlines()))
        for name in ("elements", "linkages")
    )
    schemas: dict[str, list[Entity]] = {"OC-ORACLE": [], "OC-MYSQL": [], "OC-SAP": []}
    for row in (row for row in elements if row["schema"] in schemas):
        schemas[row["schema"]].append(
            Entity(row["id"], "class", row["name"])
            if row["type"] == "table"
            else Entity(
                row["id"],
                "attribute",
                row["name"],
                domain=[row["parent_id"]],
                range=[_OC3_TYPES[row["datatype"]]],
            )
        )
    for a, b in combinations(schemas, 2):
        reference = {
            (row["entity_a_id"], row["entity_b_id"])
            for row in links
            if (row["entity_a_source"], row["entity_b_source"]) == (a, b)
        }
        yield Task("oc3", frozenset({"oc3"}), schemas[a], schemas[b], reference)
