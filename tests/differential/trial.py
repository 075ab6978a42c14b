"""One world's queries through the mediator and through pyoxigraph.

Where pyoxigraph differs, as it is known to in places, an evaluator that follows the specification's
definitions word for word has the last say, and the case is counted.

    python -m tests.differential.trial [--cases N] [--seed N] [STORE[+STORE...]]...
"""

import argparse
import asyncio
import tempfile
from collections import Counter
from decimal import Decimal
from itertools import count, product
from pathlib import Path
from random import Random

import pyoxigraph as ox

from mediator.plan.nodes import Scan
from mediator.sparql.algebra import Variable
from mediator.sparql.parser import parse
from mediator.terms.term import Term
from mediator.terms.vocabulary import DECIMAL, DOUBLE, INTEGER
from tests.differential.oracle import oracle
from tests.differential.queries import QueryMaker
from tests.differential.stores import STORES, stored
from tests.differential.worlds import World
from tests.sparql import naive
from tests.support import trino
from tests.support.answers import Table, by_value, difference, term
from tests.support.engines import ask, opened, rows_of
from tests.support.servers import running_urls

PLACEMENTS = (*STORES, "postgresql+mysql+mongodb+neo4j", "sqlite+json+csv+duckdb+parquet")
SHAPES = 25
_LARGEST_ANSWER = 3000


def _rounded(value):
    """Doubles are summed in any order."""
    return (
        Term(DOUBLE, f"{float(value.text) + 0.0:.10e}") if value and value.kind == DOUBLE else by_value(value)
    )


def _as_number(value):
    """Which of several equal numbers MIN or a slice picks is not defined."""
    if value and value.kind in (INTEGER, DECIMAL, DOUBLE):
        return Term(DOUBLE, f"{float(Decimal(value.text)) + 0.0:.10e}")
    return value


def _fruitful(world, document, seed):
    """A seed for a shape. Most random queries have no answer, and few of those are kept."""
    for attempt in range(6):
        answer = oracle(document, QueryMaker(world, f"{seed} {attempt}", f"{seed} 0").query())
        if any(map(any, answer.rows)) if isinstance(answer, Table) else answer:
            break
    return f"{seed} {attempt}"


async def verdict_on(engine, text, document, quads):
    query = parse(text)
    order = [key.expression.name for key in query.select.order if isinstance(key.expression, Variable)]
    expected = oracle(document, text)
    if isinstance(expected, Table) and len(expected.rows) > _LARGEST_ANSWER:
        return "skipped as too large", None
    actual = await ask(engine, text, timeout=60)
    if len(text) % 2:  # a source may take a quicker way once it has seen that the result is short
        actual = await ask(engine, text, timeout=60, listed=True)
    if expected is not None and difference(actual, expected, order, normalise=_rounded) is None:
        return "equal to pyoxigraph", None
    picks = any(word in text for word in ("MIN(", "MAX(", "ORDER BY"))
    found = difference(actual, naive.answer(query, quads), order, normalise=_as_number if picks else _rounded)
    return ("equal to the specification, not to pyoxigraph", None) if found is None else ("different", found)


async def try_world(placement, seed, folder, urls, *, push_down=True, shapes=range(SHAPES), in_trino=None):
    """How many cases had each verdict, and a description of each difference.

    Given a counter as `in_trino`, Trino is the engine, and what became of its statements is counted there.
    """
    world = World(Random(f"{placement} {seed}"), placement.split("+"))
    document = ox.serialize(world.quads, format=ox.RdfFormat.N_QUADS)
    verdicts, differences = Counter(), []
    with stored(world, folder, urls) as config:
        async with opened(config) if in_trino is None else trino.as_engine(config, in_trino) as engine:
            for table in engine.preparer.graph.schema.tables.values() if seed % 2 else ():
                table.rows = world.random.choice([5, 3000, 1e6])  # wrong estimates lead to other plans
            if not push_down:
                engine.preparer.supports = lambda _, node: isinstance(node, Scan)
            graph = Table(tuple("spog"), await rows_of(await engine.materialize()))
            quads = [
                (*map(term, x.triple), term(x.graph_name) if isinstance(x.graph_name, ox.NamedNode) else None)
                for x in world.quads
            ]
            if found := difference(graph, Table(tuple("spog"), quads), normalise=lambda value: value):
                differences.append(f"{placement} --seed {seed}: the whole graph: {found}")
            seeds = {shape: _fruitful(world, document, f"{seed} {shape}") for shape in shapes}
            for shape, constants in product(shapes, range(2)):
                text = QueryMaker(world, seeds[shape], f"{seed} {shape} {constants}").query()
                try:
                    verdict, found = await verdict_on(engine, text, document, world.quads)
                except Exception as error:
                    verdict, found = "different", repr(error)
                    if len(shapes) == 1:
                        raise
                verdicts[verdict] += 1
                if found:
                    plan = await engine.explain(text) if len(shapes) == 1 else ""
                    differences.append(
                        f"{placement} --seed {seed} --shape {shape}\n{text.splitlines()[1]}\n{found}\n{plan}"
                    )
    return verdicts, differences


async def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("placements", nargs="*", default=PLACEMENTS)
    parser.add_argument("--cases", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--shape", type=int, help="run just this one, and show its plan")
    parser.add_argument("--local", action="store_true", help="push nothing but scans into the sources")
    parser.add_argument("--trino", action="store_true", help="send all that it can compute to Trino")
    options = parser.parse_args()
    shapes = range(SHAPES) if options.shape is None else [options.shape]
    total, in_trino = Counter(), Counter() if options.trino else None
    for seed in count(options.seed):
        for placement in options.placements:
            with tempfile.TemporaryDirectory() as folder:
                verdicts, differences = await try_world(
                    placement,
                    seed,
                    Path(folder),
                    running_urls(),
                    push_down=not options.local,
                    shapes=shapes,
                    in_trino=in_trino,
                )
            total += verdicts + Counter(different=len(differences) - verdicts["different"])
            print("".join(f"{found}\n" for found in differences), end="", flush=True)
        if total.total() >= options.cases or options.shape is not None:
            break
    print(dict(total), *([] if in_trino is None else ["Trino:", dict(in_trino)]))
    raise SystemExit(bool(total["different"]))


if __name__ == "__main__":
    asyncio.run(main())
