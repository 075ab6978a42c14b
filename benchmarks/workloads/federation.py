"""Joins across servers, against Trino: people in PostgreSQL, purchases in MySQL, reviews in MongoDB."""

from urllib.parse import urlsplit

from benchmarks import measure, rows, shop
from benchmarks.bench import Bench, Budget
from benchmarks.queries import Case, Graph, Native, Query, columns
from benchmarks.rows import Report
from benchmarks.systems import trino
from benchmarks.workloads import small


async def run(bench: Bench) -> Report:
    count = bench.size(1_000_000, 2000)
    people, _ = await bench.shop("postgresql", count, mapped=["person"])
    purchases, _ = await bench.shop("mysql", count, held=["purchase"])
    reviews, _ = await bench.shop("mongodb", count, mapped=["review"])
    person = "postgresql.public.person p"
    purchase = f"mysql.{urlsplit(purchases.url).path[1:]}.purchase u"
    review = f"mongodb.{urlsplit(reviews.url).path[1:]}.review r"

    def selective(product: int) -> Query:
        sparql = f"""{shop.PREFIX}SELECT ?buyer ?name ?quantity ?stars {{
            ?purchase :product <{shop.BASE}product/{product}> ; :quantity ?quantity ; :buyer ?buyer .
            ?buyer :name ?name . ?review :author ?buyer ; :stars ?stars }}"""
        sql = f"""SELECT p.id, p.name, u.quantity, r.stars
            FROM {review} JOIN ({person} JOIN {purchase} ON u.person_id = p.id) ON r.person_id = p.id
            WHERE u.product_id = {product}"""
        found = columns("name", "quantity", "stars", buyer=shop.BASE + "person/{}")
        return Query(sparql, {"trino": Native(sql, (), found)})

    def by_city(link: str, value: str, table: str) -> Query:
        sparql = f"""{shop.PREFIX}SELECT ?city (COUNT(*) AS ?count) (SUM(?value) AS ?total) {{
            ?person :city ?city . ?row :{link} ?person ; :{value} ?value }} GROUP BY ?city"""
        sql = f"""SELECT city, count(*), sum({value})
            FROM {person} JOIN {table} ON person_id = p.id GROUP BY city"""
        return Query(sparql, {"trino": Native(sql, (), columns("city", "count", "total"))})

    large = f"{count:,} x {count:,} join and aggregate, PostgreSQL and"
    cases = [
        small.changing(f"Selective join over three sources of {count:,} rows", selective, count // 10),
        Case(f"{large} MySQL", [by_city("buyer", "quantity", purchase)]),
        Case(f"{large} MongoDB", [by_city("author", "stars", review)]),
    ]
    graph = Graph([people, purchases, reviews])
    budget = bench.budget(Budget(warm_up=3, jvm_warm_up=60, case=5, cap=60))
    systems = [trino.server(graph, bench.folder), bench.mediator(graph)]
    times = measure.medians(await measure.compare(bench, systems, cases, budget))
    return Report(
        [
            rows.ahead(name, "ms", each, "trino", 100 if name == cases[0].name else 2)
            for name, each in times.items()
        ]
    )
