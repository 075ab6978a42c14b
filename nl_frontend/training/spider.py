"""Spider's databases, each through `mediator init` and the index, as a user's would be."""

import gzip
import json
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mediator import Mediator
from mediator.modeling.init import init
from nl_frontend.index import Index, build_index
from nl_frontend.training.gold.graph import Shortcut, Tables

HELD_OUT = (
    "climbing", "cre_Theme_park", "election", "flight_1", "gas_company", "movie_1", "storm_record",
    "student_1", "tracking_orders", "wine_1",
)  # fmt: skip
"""The training databases that the network never sees. The ranker and all settings are fitted on them."""


@dataclass(frozen=True)
class Prepared:
    sqlite: Path
    config: Path
    index: Index
    tables: Tables


def records(file: Path) -> list[Any]:
    with gzip.open(file) if file.suffix == ".gz" else file.open("rb") as lines:
        return list(map(json.loads, lines))


def restore(script: str, file: Path) -> None:
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript(f"PRAGMA synchronous = OFF; {script}")


def prepared(spider: Path, name: str, scratch: Path) -> Prepared:
    """`spider` is the data set's folder. The database and what `init` writes go under `scratch`."""
    file = scratch / f"{name}.sqlite"
    if not file.exists():
        restore(gzip.decompress((spider / "databases" / f"{name}.sql.gz").read_bytes()).decode(), file)
    made = init(str(file), scratch / name)
    with Mediator(made.config) as mediator:
        index = build_index(mediator)

    items: dict[str, Any] = {item.iri: item for item in index.schema.items}
    words = made.vocabulary
    concepts: dict[object, Any] = {**words.classes, **words.attributes, **words.links}  # type: ignore[dict-item]
    ours = {theirs: items[concept.iri] for theirs, concept in concepts.items() if concept.iri in items}
    tables = [table for table in made.relations if table in ours]
    links = [link for table in tables for link in table.links if link in ours]
    pairs = [(link, *pair) for link in links for pair in zip(link.attributes, link.referenced, strict=True)]
    shortcuts = {}
    for table, concept in words.shortcuts.items():
        if concept.iri in items and {table, *table.links} <= ours.keys():
            in_order = sorted(table.links, key=lambda link: table.attributes.index(link.attributes[0]))
            ends = sorted((ours[link] for link in in_order), key=lambda end: end.object.iri != concept.domain)
            shortcuts[ours[table]] = Shortcut(items[concept.iri], *ends)
    return Prepared(
        file,
        made.config,
        index,
        Tables(
            index.schema,
            {table.name.lower(): ours[table] for table in tables},
            {
                (ours[table], x.name.lower()): ours[x]
                for table in tables
                for x in table.attributes
                if x in ours
            },
            {ours[own]: (ours[link], ours[key]) for link, own, key in pairs if {own, key} <= ours.keys()},
            shortcuts,
        ),
    )
