"""Invented pairs of databases, for training.

The public tasks with values have one table a side, and names that a program garbled. These add what real
databases have: synonyms, and unrelated tables whose ids, names and dates look the same.
"""

import re
import string
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from benchmarks.quality.alignment_sets import Task
from mediator.modeling.align import Entity
from mediator.terms.vocabulary import DATE, DECIMAL, INTEGER, STRING

INVENTED = "invented"
_STYLES: list[Callable[[str], str]] = [
    lambda name: name.replace(" ", "_"),
    lambda name: name.replace(" ", "_").upper(),
    lambda name: name.title().replace(" ", ""),
    lambda name: name.replace(" ", ""),
]
_SYMBOLS = {"A": string.ascii_uppercase, "a": string.ascii_lowercase, "9": string.digits}


class _Column(NamedTuple):
    names: list[str]
    values: str


class _Table(NamedTuple):
    names: list[str]
    columns: list[_Column]


def invented(count: int = 180) -> Iterator[Task]:
    tables, random = list(_tables()), Random(0)
    for number in range(count):
        size = random.choice((1, 1, 2, 3, 5))
        pool = random.sample(tables, size + random.randint(0, 2 * size))
        strays = _strays([table for table in tables if table not in pool], pool)
        left, right = (
            list(
                _database(
                    side,
                    [_varied(x, spare, random) for x in random.sample(pool, size)],
                    random,
                    number % 3 > 0,
                )
            )
            for side, spare in (("left", strays[0::2]), ("right", strays[1::2]))
        )
        twins = {(entity.iri, entity.iri.replace("left", "right", 1)) for entity in left}
        there = {entity.iri for entity in right}
        yield Task(INVENTED, frozenset({INVENTED}), left, right, {pair for pair in twins if pair[1] in there})


def _tables() -> Iterator[_Table]:
    _, lists, *blocks = Path(__file__).with_name("alignment_schemas.txt").read_text().strip().split("\n\n")
    named = dict(line.split(": ") for line in lists.splitlines())
    for head, *lines in map(str.splitlines, blocks):
        columns = (line.split(" = ") for line in lines)
        yield _Table(
            head.split(" | "), [_Column(names.split(" | "), named.get(x, x)) for names, x in columns]
        )


def _strays(others: list[_Table], pool: list[_Table]) -> list[_Column]:
    """Columns of other tables that have no name in common with those of the pool, or with each other."""
    taken, strays = {name for table in pool for column in table.columns for name in column.names}, []
    for column in (column for table in others for column in table.columns):
        if taken.isdisjoint(column.names):
            taken.update(column.names)
            strays.append(column)
    return strays


def _varied(table: _Table, strays: list[_Column], random: Random) -> _Table:
    """With its key, some of its other columns, and a few that the other side can't have."""
    key, *rest = table.columns
    kept = random.sample(
        rest, random.choice((2, len(rest) // 2 + 1, len(rest) - 2, len(rest) - 1, len(rest)))
    )
    return _Table(table.names, [key, *kept, *random.sample(strays, random.randint(0, 3))])


def _database(side: str, tables: list[_Table], random: Random, with_values: bool) -> Iterator[Entity]:
    style = random.choice(_STYLES)

    def named(names: list[str]) -> str:
        return style(names[0] if random.random() < 0.4 else random.choice(names))

    for table in tables:
        yield Entity(owner := f"{side}/{table.names[0]}", "class", named(table.names))
        rows = random.choice((10, 50, 200))
        for column in table.columns:
            datatype, values = _values(column.values, rows, random)
            gaps = random.choice((0, 0, 0, 0.1, 0.5))
            sample = ["" if random.random() < gaps else value for value in values if with_values]
            iri = f"{owner}/{column.names[0]}"
            yield Entity(
                iri, "attribute", named(column.names), domain=[owner], range=[datatype], values=sample
            )


def _values(kind: str, count: int, random: Random) -> tuple[str, list[str]]:
    if kind == "key":
        start = random.choice((1, 1, 1, 1000))
        return INTEGER, [str(start + row) for row in range(count)]
    if kind.startswith("like "):
        return STRING, ["".join(random.choice(_SYMBOLS.get(x, x)) for x in kind[5:]) for _ in range(count)]
    if bounds := re.fullmatch(r"(date )?([\d.]+?)\.\.([\d.]+)", kind):
        numbers = [random.uniform(float(bounds[2]), float(bounds[3])) for _ in range(count)]
        if bounds[1]:
            return DATE, [f"{x:.0f}-{random.randint(1, 12):02}-{random.randint(1, 28):02}" for x in numbers]
        return (
            (DECIMAL, [f"{x:.2f}" for x in numbers])
            if "." in bounds[2]
            else (INTEGER, [f"{x:.0f}" for x in numbers])
        )
    words = random.choice(kind.split(" / ")).split(", ")
    return STRING, random.choices(random.sample(words, max(2, len(words) * 2 // 3)), k=count)
