"""Many clients for a long time, over four servers. Some read slowly, and some hang up."""

import asyncio
from collections import Counter
from pathlib import Path
from random import Random
from statistics import median
from time import monotonic

import pyarrow.compute as pc

from benchmarks import shop
from benchmarks.reliability import stage as s
from tools.services import private

_TABLES = {"postgresql": "person", "mysql": "purchase", "mongodb": "review", "neo4j": "product"}
_QUERY_SECONDS = 20
_MOST_GROWTH = 1.1
"""Of the median size, from the first quarter to the last."""
_MOST_PEAK_GROWTH = 1.2
"""From the second quarter to the last."""


def _join(product: int) -> s.Check:
    """One product's purchases, with their buyers' points and reviews."""
    people, products, purchases, reviews = (x.rows for x in shop.tables(s.ROWS, list(shop.MAPS)))
    rows = (
        purchases.filter(pc.field("product_id") == product).drop_columns("id").join(people, "person_id", "id")
    )
    rows = rows.join(reviews.drop_columns("id"), "person_id", join_type="inner").join(
        products, "product_id", "id"
    )
    query = f"""SELECT ?points ?stars ?weight {{ <{shop.BASE}product/{product}> :weight ?weight .
        ?purchase :product <{shop.BASE}product/{product}> ; :buyer ?buyer . ?buyer :points ?points .
        ?review :author ?buyer ; :stars ?stars }}"""
    return s.check(query, *(rows[name].to_pylist() for name in ("points", "stars", "weight")))


async def _client(
    stage: s.Stage, mix: dict[str, list[s.Check]], random: Random, end: float, seen: Counter[str]
) -> None:
    while await asyncio.sleep(random.uniform(0, 4), monotonic() < end):
        (kind,) = random.choices(list(mix), [3, 3, 64, 30])
        check, (manner,) = random.choice(mix[kind]), random.choices(["plain", "slow", "hang up"], [7, 2, 1])
        pause = (lambda: asyncio.sleep(0.2)) if manner == "slow" else None
        try:
            async with asyncio.timeout(random.uniform(0, 0.05) if manner == "hang up" else None):
                seen[await stage.outcome(check, _QUERY_SECONDS, pause)] += 1
        except TimeoutError:
            seen["hung up"] += 1


async def run(folder: Path, clients: int, seconds: float) -> bool:
    by_table = [s.checks_of(name) for name in _TABLES.values()]
    mix = {kind: [checks[kind] for checks in by_table] for kind in ("stream", "sum", "look-up")}
    mix["join"] = [_join(product) for product in range(1, 21)]
    seen, sizes = Counter[str](), list[float]()
    with private(folder / "servers") as servers:
        sources = await asyncio.to_thread(s.shop_sources, servers, _TABLES, folder)
        async with s.staged(folder, sources) as stage:
            end = monotonic() + seconds
            async with asyncio.TaskGroup() as group:
                for number in range(clients):
                    group.create_task(_client(stage, mix, Random(number), end, seen))
                while await asyncio.sleep(seconds / 200, monotonic() < end):
                    sizes.append(stage.megabytes())
            is_idle = await stage.is_idle()
    quarters = [sizes[n * len(sizes) // 4 : (n + 1) * len(sizes) // 4] for n in range(4)]
    medians, peaks = list(map(median, quarters)), list(map(max, quarters))
    print(f"{clients} clients for {seconds:g} s: {dict(seen)}")
    print("Median MB in each quarter:", ", ".join(f"{size:.0f}" for size in medians))
    print(f"Peak: {max(sizes):.0f} MB")
    for line in (errors := s.stray_errors(folder))[:5]:
        print(line)
    is_right = not any(outcome.startswith(s.WRONG) for outcome in seen)
    is_flat = medians[3] <= _MOST_GROWTH * medians[0] and peaks[3] <= _MOST_PEAK_GROWTH * peaks[1]
    return is_right and is_idle and not errors and is_flat
