"""`mediator init` on Spider's databases: python -m benchmarks.quality.bootstrap PART."""

import argparse
import gzip
import re
import shutil
import sqlite3
import tempfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import datetime
from decimal import Decimal
from itertools import pairwise
from pathlib import Path

from mediator import Mediator
from mediator.modeling.init import Initialised, init
from mediator.modeling.merge.decisions import REFERS, SAME_KEYS
from mediator.native.sql.dialect import Dialect
from mediator.sources.inventory import Link, Relation
from tools.datasets.files import public

quote = Dialect().quote
_FOREIGN_KEY = re.compile(r",\s*(CONSTRAINT \S+ )?FOREIGN KEY \([^)]*\) REFERENCES [^(]*\([^)]*\)", re.I)


def _dumps() -> Iterator[tuple[str, str]]:
    for path in sorted(public("questions/spider/databases").glob("*.sql.gz")):
        yield path.name.removesuffix(".sql.gz"), gzip.decompress(path.read_bytes()).decode()


def _initialised(folder: Path, name: str, script: str) -> tuple[Path, Initialised]:
    with closing(sqlite3.connect(path := folder / f"{name}.sqlite")) as connection:
        connection.executescript(f"PRAGMA synchronous = off; PRAGMA journal_mode = off; {script}")
    return path, init(path, folder / name)


def _comparable(value: object) -> object:
    """SQLite holds times as text, and booleans and decimals as numbers."""
    if isinstance(value, int | float | Decimal):
        return float(value)
    if isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?)?", value):
        return re.sub(r"([T :]00)*(\.0+)?$", "", value).replace("T", " ")
    if value is None or isinstance(value, str | bytes):
        return value
    return _comparable(value.isoformat(" ") if isinstance(value, datetime) else str(value))


def _faults(
    relation: Relation, result: Initialised, mediator: Mediator, database: sqlite3.Connection
) -> Iterator[str]:
    """Each row must be one individual with the row's values, and each foreign key must link as SQL joins."""
    terms, table = result.vocabulary, quote(relation.name)
    cursor = database.execute(f"SELECT * FROM {table}")
    stored = Counter(tuple(map(_comparable, row)) for row in cursor)
    values: dict[str, dict[str, list[object]]] = defaultdict(lambda: defaultdict(list))
    columns = [terms.attributes[relation.attribute(name)].iri for name, *_ in cursor.description]
    for iri in columns:
        for row in mediator.query(f"SELECT ?x ?value {{ ?x <{iri}> ?value }}"):
            values[str(row["x"])][iri].append(_comparable(row["value"]))
    individuals = (
        values.pop(str(x["x"]), {})
        for x in mediator.query(f"SELECT ?x {{ ?x a <{terms.classes[relation].iri}> }}")
    )
    mapped = Counter(tuple(x for iri in columns for x in own.get(iri) or [None]) for own in individuals)
    if mapped != stored or values:
        yield f"{relation.name}: lost {list(stored - mapped)[:1]}, made up {list(mapped - stored)[:1]}"
    for link in relation.links:
        on = (
            f"a.{quote(a.name)} = b.{quote(b.name)}"
            for a, b in zip(link.attributes, link.referenced, strict=True)
        )
        joined = f"SELECT count(*) FROM {table} a JOIN {quote(link.target.name)} b ON {' AND '.join(on)}"
        (expected,) = database.execute(joined).fetchone()
        if (found := len(mediator.query(f"SELECT * {{ ?x <{terms.links[link].iri}> ?y }}"))) != expected:
            yield f"{terms.links[link].name}: {found} links, where SQL joins {expected}"


def spider(folder: Path) -> None:
    """Compares the graph with the database, row by row."""
    counts = Counter[str]()
    for name, script in _dumps():
        path, result = _initialised(folder, name, script)
        with Mediator(result.config) as mediator, closing(sqlite3.connect(path)) as database:
            faults = [*result.warnings, *(x.message for x in mediator.check() if x.level != "note")]
            for (table,) in database.execute(
                "SELECT name FROM sqlite_master WHERE type = 'table'"
            ).fetchall():
                relation = next(x for x in result.relations if x.name == table)
                faults += _faults(relation, result, mediator, database)
                (rows,) = database.execute(f"SELECT count(*) FROM {quote(table)}").fetchone()
                counts.update({"tables": 1, "rows": rows, "foreign keys": len(relation.links)})
        counts.update({"databases": 1, "databases with no fault": not faults})
        for fault in faults:
            print(f"{name}: {fault}", flush=True)
    print(", ".join(f"{count:,} {what}" for what, count in counts.items()))


def _half(name: str) -> str:
    return ("tuning", "held-out")[zlib.crc32(name.encode()) % 2]


def _report(counts: dict[str, Counter[str]]) -> None:
    for half, x in counts.items():
        print(
            f"{half}: {x['databases']} databases, {x['wanted']} keys, "
            f"precision {x['both'] / x['found']:.3f}, recall {x['both'] / x['wanted']:.3f}"
        )


def keys(folder: Path, detail: bool = False) -> None:
    """Hides the declared foreign keys, and counts those of one column that are found again."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for name, script in _dumps():
        half = _half(name)
        if detail and half != "tuning":
            continue
        with closing(sqlite3.connect(":memory:")) as database:
            database.executescript(";".join(re.findall(r"CREATE TABLE.*?\n\)", script, re.DOTALL)))
            declared = {
                tuple(map(str.lower, row))
                for row in database.execute(
                    """SELECT name, "from", "table" FROM sqlite_master, pragma_foreign_key_list(name)
                    GROUP BY name, id HAVING count(*) = 1"""
                )
            }
        _, result = _initialised(folder, name, _FOREIGN_KEY.sub("", script))
        found = {
            tuple(map(str.lower, (x.name, y.attributes[0].name, y.target.name))) for x, y in _links(result)
        }
        counts[half].update(databases=1, wanted=len(declared), found=len(found), both=len(declared & found))
        for what, wrong in (("missed", declared - found), ("further", found - declared)) if detail else ():
            print(*(f"{name}: {what} {a}.{b} -> {c}\n" for a, b, c in sorted(wrong)), sep="", end="")
    _report(counts)


def _links(result: Initialised) -> Iterator[tuple[Relation, Link]]:
    return ((x, link) for x in result.relations for link in x.links if len(link.attributes) == 1)


def split(folder: Path) -> None:
    """Deals each database's tables out to two files, and counts the foreign keys found between them."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for name, script in _dumps():
        path, whole = _initialised(folder, name, script)
        side = {relation.name: place % 2 for place, relation in enumerate(whole.relations)}
        files = [shutil.copy(path, folder / f"{name}-{part}.sqlite") for part in (0, 1)]
        for part, file in enumerate(files):
            with closing(sqlite3.connect(file)) as database:
                drops = (f"DROP TABLE {quote(table)};" for table in side if side[table] != part)
                database.executescript("PRAGMA synchronous = off;" + "".join(drops))
        parted = init(files, folder / f"{name}-split")
        wanted, found = (
            {
                (x.name, y.attributes[0].name, y.target.name)
                for x, y in links
                if side[x.name] != side[y.target.name]
            }
            for links in map(_links, (whole, parted))
        )
        counts[_half(name)].update(
            databases=1, wanted=len(wanted), found=len(found), both=len(wanted & found)
        )
    _report(counts)


def strangers(folder: Path) -> None:
    """Pairs the databases that have a table's name in common, and lists all that joins them unasked."""
    holders = defaultdict(list)
    for name, script in _dumps():
        path, result = _initialised(folder, name, script)
        for concept in result.vocabulary.classes.values():
            holders[concept.label].append(path)
    pairs = sorted({pair for paths in holders.values() for pair in pairwise(paths) if pair[0] != pair[1]})
    counts = Counter[str]()
    for number, pair in enumerate(pairs):
        for link in init(pair, folder / f"pair{number}").alignment:
            is_across = len({iri.partition("#")[0] for iri in link.pair}) > 1
            if is_across and (what := {SAME_KEYS: "merges", REFERS: "references"}.get(link.predicate)):
                counts[f"{what} {link.status}"] += 1
                print(*[f"{what}: {link.subject}: {link.reason}\n"] * link.holds, end="", flush=True)
    print(f"{len(pairs)} pairs:", ", ".join(f"{count} {what}" for what, count in sorted(counts.items())))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parts = parser.add_subparsers(required=True)

    def part(run: Callable[..., None]) -> argparse.ArgumentParser:
        own = parts.add_parser(run.__name__, help=run.__doc__)
        own.set_defaults(run=run)
        return own

    for run in (spider, split, strangers):
        part(run)
    part(keys).add_argument("--detail", action="store_true", help="list the errors of the tuning half")
    options = vars(parser.parse_args())
    with tempfile.TemporaryDirectory() as folder:
        options.pop("run")(Path(folder), **options)


if __name__ == "__main__":
    main()
