"""Times `mediator init` on many tables of 2,000 rows: `python -m benchmarks.quality.wide`."""

import argparse
import sqlite3
import tempfile
import time
from collections import Counter
from contextlib import closing
from itertools import islice, product

from mediator.modeling.init import init
from tools.datasets.dumps import restore

_NOUNS = "account order product store region vendor invoice contract claim ward"
_KINDS = """main archived draft retail online partner internal legacy annual pending urgent foreign local
private public weekly daily final early late"""


def wide_script(tables: int, rows: int) -> str:
    """Tables of twelve columns, each with one declared foreign key and one that is not."""
    names = ["_".join(words) for words in islice(product(*map(str.split, (_KINDS, _KINDS, _NOUNS))), tables)]
    numbers = f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {rows})"
    statements: list[str] = []
    for place, name in enumerate(names):
        parent = f"REFERENCES {names[place - 1]} (id)" if place else ""
        statements += (
            f"""CREATE TABLE {name} (id INTEGER PRIMARY KEY, owner_ref INTEGER {parent},
            {names[place // 2]}_id INTEGER, name TEXT, status TEXT, notes TEXT, city TEXT, qty INTEGER,
            price DECIMAL(8, 2), weight DOUBLE PRECISION, created DATE, serial_no TEXT)""",
            f"""INSERT INTO {name} {numbers} SELECT i, i, 1 + i * 7 % {rows}, 'name {place} ' || i,
            's' || i % 4, 'note ' || i * 31, 'city ' || i % 50, i % 90, i / 4.0, i / 8.0, '2024-03-01',
            'X' || i * 7919 FROM n""",
        )
    return ";\n".join(statements)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=500)
    parser.add_argument("--url", help="an empty PostgreSQL database to fill, in place of a SQLite file")
    arguments = parser.parse_args()
    script = wide_script(arguments.tables, 2000)
    with tempfile.TemporaryDirectory() as folder:
        if url := arguments.url:
            restore(url, script)
        else:
            with closing(sqlite3.connect(url := f"{folder}/wide.sqlite")) as connection:
                connection.executescript(f"BEGIN; {script}; COMMIT")
        start, work = time.perf_counter(), time.process_time()
        result = init(url, f"{folder}/out")
        seconds, work = time.perf_counter() - start, time.process_time() - work
    links = Counter(link.origin for relation in result.relations for link in relation.links)
    print(f"{len(result.relations)} tables, {links['declared']} declared and {links['found']} found links")
    print(f"{seconds:.1f} s; {work:.1f} s of processor time")


if __name__ == "__main__":
    main()
