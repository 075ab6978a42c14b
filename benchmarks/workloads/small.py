"""Small queries on PostgreSQL: look-ups, new shapes, and the probes that clients send."""

from collections.abc import Callable, Iterator
from itertools import islice
from random import Random

from benchmarks import measure, rows, shop
from benchmarks.bench import Bench, Budget
from benchmarks.queries import Case, Graph, Query
from benchmarks.rows import Figures, Report
from benchmarks.systems import bare

_PROBES = {
    "any ten triples": "SELECT * { ?s ?p ?o } LIMIT 10",
    "ASK for any triple": "ASK { ?s ?p ?o }",
    "ASK for a class": f"ASK {{ ?s a <{shop.BASE}Purchase> }}",
    "list of classes": "SELECT DISTINCT ?class { ?s a ?class }",
    "list of predicates": "SELECT DISTINCT ?p { ?s ?p ?o }",
}


def changing(name: str, query: Callable[[int], Query], keys: int) -> Case:
    """With many more keys than any system's cache of queries holds."""
    return Case(name, [query(key) for key in Random(name).sample(range(1, keys + 1), min(keys, 20_000))])


def new_shapes(people: int) -> Iterator[Query]:
    """Small queries for one person, no two with the same patterns in the same order."""
    random, seen = Random(0), set()
    while True:
        names = random.sample(shop.PERSON, random.randint(2, 5))
        required = random.randint(1, len(names))
        patterns = [f"KEY :{name} ?{name} ." for name in names[:required]]
        related = ["?u :buyer KEY ; :quantity ?quantity .", "?r :author KEY ; :stars ?stars ."]
        related += ["?v :buyer KEY ; :product ?product . ?product :title ?title ."]
        patterns += random.sample(related, random.randint(0, 2))
        random.shuffle(patterns)
        patterns += [f"OPTIONAL {{ KEY :{name} ?{name} }}" for name in names[required:]]
        if "points" in names[:required] and random.random() < 0.5:
            patterns.append(f"FILTER (?points {random.choice('<>')} 50000)")
        shape = f"SELECT {random.choice(['', 'DISTINCT '])}* {{ {' '.join(patterns)} }}"
        if shape not in seen:
            seen.add(shape)
            yield Query(
                shop.PREFIX + shape.replace("KEY", f"<{shop.BASE}person/{random.randint(1, people)}>")
            )


async def look_ups(bench: Bench) -> Report:
    people = bench.size(1_000_000, 2000)
    source, _ = await bench.shop("postgresql", people)
    count = bench.size(8000, 200)
    shapes = list(islice(new_shapes(people), 2 * count))
    cases = [
        changing("key look-up", shop.look_up, people),
        changing("small join", shop.small_join, people // shop.PURCHASES_OF_A_PRODUCT),
        Case("repeated", [shop.look_up(people // 2)]),
        Case("new shape", shapes[:count], warm_up=shapes[count:], once=True),
    ]
    budget = bench.budget(Budget(warm_up=3, jvm_warm_up=40, case=2.5))
    systems = [bare.server(source.url, bench.folder), *bench.on_one_source(Graph([source]), budget)]
    times = measure.medians(await measure.compare(bench, systems, cases, budget))
    targets = {
        "key look-up": ("Key look-up, constants changing", 8),
        "small join": ("Three-table join for one key, constants changing", 15),
        "repeated": ("The same look-up repeated", 3),
        "new shape": ("A query shape never seen before", 1),
    }
    found = [
        rows.ahead(title, "ms", {k: v for k, v in times[name].items() if k != "bare"}, "ontop", factor)
        for name, (title, factor) in targets.items()
        if name in times
    ]
    if "bare" in (key := times.get("key look-up", {})):
        pair = {new: key[old] for old, new in (("mediator", "mediator"), ("bare", "floor")) if old in key}
        found.append(rows.within("Key look-up against a bare aiohttp handler", "ms", pair, 2))
    return Report(found, times)


async def probes(bench: Bench) -> Report:
    budget = bench.budget(Budget(warm_up=1, jvm_warm_up=5, case=0.3, cap=4))
    cases = [Case(name, [Query(text)]) for name, text in _PROBES.items()]
    sizes = bench.size(10_000, 200), bench.size(1_000_000, 2000)
    graphs = [Graph([(await bench.shop("postgresql", size))[0]]) for size in sizes]
    small, large = [
        measure.medians(await measure.compare(bench, bench.on_one_source(graph, budget), cases, budget))
        for graph in graphs
    ]
    found = [
        rows.flat(f"Probe on {sizes[1]:,} rows a table: {name}", "ms", small[name], large[name], 2, plus=1)
        for name in large
    ]
    times: dict[str, Figures] = {
        f"{name}, {size:,} rows": each[name]
        for name in large
        for size, each in zip(sizes, (small, large), strict=True)
    }
    return Report(found, times)
