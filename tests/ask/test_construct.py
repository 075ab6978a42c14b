"""Each query graph is run as SPARQL, and must give what SQLite gives for the SQL that says the same."""

import sqlite3
from collections import Counter
from contextlib import closing
from dataclasses import replace

import pyoxigraph as ox
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mediator import Mediator
from nl_frontend.construct import UnfitError, construct
from nl_frontend.form import (
    Aggregate,
    Among,
    AnyOf,
    Arithmetic,
    Between,
    Combination,
    Comparison,
    Count,
    Edge,
    Exists,
    Field,
    Missing,
    Node,
    Order,
    Period,
    Select,
    Share,
)
from nl_frontend.index import build_index
from nl_frontend.languages import Languages
from nl_frontend.links import Value
from nl_frontend.reading import Reading
from tests.support.asking import EX, triples_map, write_graph

SCRIPT = """
CREATE TABLE shelter (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE pet (id INTEGER PRIMARY KEY, name TEXT, kind TEXT, age INTEGER, weight TEXT, came DATE,
    went TEXT, seen DATETIME, shelter INTEGER REFERENCES shelter);
CREATE TABLE trick (pet INTEGER, trick TEXT, PRIMARY KEY (pet, trick));
INSERT INTO shelter VALUES (1, 'North'), (2, 'South'), (3, 'Empty');
INSERT INTO pet VALUES
    (1, 'Rex', 'dog', 3, '12', '2020-01-15', '2/1/2020', '2021-03-01 09:00:00', 1),
    (2, 'Tom', 'cat', NULL, '4.5', '2020-12-31', '12/31/2020', '2021-03-01 23:59:59', 1),
    (3, 'Rex', 'Dog', 10, 'null', '2021-01-01', '1/20/2022', '2021-03-02 00:00:00', 2),
    (4, NULL, 'cat', 5, '100', NULL, '', NULL, 2),
    (5, 'Say "hi" \\', NULL, 3, NULL, '2019-12-05', NULL, NULL, NULL);
INSERT INTO trick VALUES (1, 'sit'), (1, 'beg'), (3, 'sit');
"""
COLUMNS = {name: name for name in ("name", "kind", "age", "weight", "came", "went", "seen")}
MAPS = [
    triples_map("pet", "pet/{id}", "Pet", livesIn="shelter/{shelter}", **COLUMNS),
    triples_map("trick", "pet/{pet}", trick="trick"),
    triples_map("SELECT id FROM pet WHERE age < 4", "pet/{id}", "Youngster"),
    triples_map("shelter", "shelter/{id}", name="name"),
]


class World:
    def __init__(self, mediator):
        self.mediator, self.index = mediator, build_index(mediator)
        schema = self.index.schema
        self.pet, self.shelter = nodes = [Node(cls) for cls in schema.classes]
        self.edge = Edge(self.pet, schema.relations[0], self.shelter)
        for node, prefix in zip(nodes, ("", "shelter_"), strict=True):
            vars(self).update({prefix + x.labels[0]: Field(node, x) for x in schema.attributes_of[node.cls]})

    def pets(self, *outputs, **clauses):
        return Select(outputs, (self.pet,), **clauses)

    def housed(self, *outputs, **clauses):
        return Select(outputs, (self.pet, self.shelter), (self.edge,), **clauses)

    def by(self, unit, field):
        period = Period(unit, field)
        return self.pets(period, Aggregate("count", self.pet), groups=(period,))

    def ids(self, *conditions):
        return self.pets(self.id, where=conditions)

    def rows(self, form):
        result = self.mediator.query(construct(form, self.index))
        return bool(result) if isinstance(form, Exists) else [_plain(row.values()) for row in result]


def _plain(row):
    def cell(value):
        try:
            return round(float(value), 6)
        except (TypeError, ValueError):
            return value

    return tuple(map(cell, row))


def number(text):
    return Value(0, 0, "number", str(text))


def text(text):
    return Value(0, 0, "text", text)


def day(text):
    return Value(0, 0, "date", text)


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    with Mediator(write_graph(tmp_path_factory.mktemp("pets"), SCRIPT, MAPS)) as mediator:
        yield World(mediator)


JOINED = "FROM pet JOIN shelter s ON s.id = shelter"
WEIGHT = "CAST(NULLIF(weight, 'null') AS REAL)"
SAME_AS_SQL = {
    "SELECT name, age FROM pet": lambda w: w.pets(w.name, w.age),
    "SELECT DISTINCT name FROM pet": lambda w: w.pets(w.name, distinct=True),
    "SELECT count(*), count(age), count(DISTINCT age), avg(age), min(age), max(name) FROM pet": lambda w: (
        w.pets(
            Aggregate("count", w.pet),
            Aggregate("count", w.age),
            Aggregate("count", w.age, True),
            Aggregate("avg", w.age),
            Aggregate("min", w.age),
            Aggregate("max", w.name),
        )
    ),
    f"SELECT sum({WEIGHT}), max({WEIGHT}) FROM pet": lambda w: w.pets(
        Aggregate("sum", w.weight), Aggregate("max", w.weight)
    ),
    "SELECT avg(age) FROM pet WHERE age > 99": lambda w: w.pets(
        Aggregate("avg", w.age), where=(Comparison(w.age, ">", number(99)),)
    ),
    "SELECT name, count(*), max(age) FROM pet GROUP BY name": lambda w: w.pets(
        w.name, Aggregate("count", w.pet), Aggregate("max", w.age), groups=(w.name,)
    ),
    f"SELECT s.name {JOINED} GROUP BY s.id HAVING avg(age) > (SELECT avg(age) FROM pet)": lambda w: w.housed(
        w.shelter_name,
        groups=(w.shelter, w.shelter_name),
        having=(Comparison(Aggregate("avg", w.age), ">", w.pets(Aggregate("avg", w.age))),),
    ),
    "SELECT age FROM pet ORDER BY age": lambda w: w.pets(w.age, order=(Order(w.age),)),
    f"SELECT id FROM pet WHERE {WEIGHT} NOTNULL ORDER BY {WEIGHT} LIMIT 2": lambda w: w.pets(
        w.id, order=(Order(w.weight),), limit=2
    ),
    "SELECT name FROM shelter WHERE id NOT IN (SELECT shelter FROM pet WHERE age > 4)": lambda w: Select(
        (w.shelter_name,),
        (w.shelter,),
        where=(Among(w.shelter, w.housed(w.shelter, where=(Comparison(w.age, ">", number(4)),)), True),),
    ),
    "SELECT name FROM pet WHERE age > 4 INTERSECT SELECT name FROM pet WHERE kind = 'cat'": lambda w: (
        Combination(
            "intersect",
            w.pets(w.name, where=(Comparison(w.age, ">", number(4)),)),
            w.pets(w.name, where=(Comparison(w.kind, "=", text("cat")),)),
        )
    ),
    "SELECT name FROM pet EXCEPT SELECT name FROM pet WHERE age = 3": lambda w: Combination(
        "except", w.pets(w.name), w.pets(w.name, where=(Comparison(w.age, "=", number(3)),))
    ),
    "SELECT name FROM pet UNION SELECT name FROM shelter": lambda w: Combination(
        "union", w.pets(w.name), Select((w.shelter_name,), (w.shelter,))
    ),
    "SELECT count(*) FROM (SELECT age FROM pet GROUP BY age)": lambda w: Count(
        w.pets(w.age, groups=(w.age,))
    ),
    f"SELECT age * {WEIGHT} FROM pet": lambda w: w.pets(Arithmetic("*", w.age, w.weight)),
    "SELECT 100.0 * sum(age > 4) / count(*) FROM pet": lambda w: w.pets(
        Share(w.pet, (Comparison(w.age, ">", number(4)),))
    ),
    f"SELECT s.name, 100.0 * total(iif(kind = 'cat', age, 0)) / sum(age) {JOINED} GROUP BY 1": lambda w: (
        w.housed(
            w.shelter_name, Share(w.age, (Comparison(w.kind, "=", text("cat")),)), groups=(w.shelter_name,)
        )
    ),
    "SELECT 100.0 * 1 / 3": lambda w: Select(
        (Share(w.shelter, (Among(w.shelter, w.housed(w.shelter), negated=True),)),), (w.shelter,)
    ),
    "SELECT 1.0 * sum(age) / count(*) FROM pet": lambda w: w.pets(
        Arithmetic("/", Aggregate("sum", w.age), Aggregate("count", w.pet))
    ),
    "SELECT substr(seen, 1, 7), count(*) FROM pet WHERE seen NOTNULL GROUP BY 1": lambda w: w.by(
        "month", w.seen
    ),
    "SELECT substr(came, 1, 4), count(*) FROM pet WHERE came NOTNULL GROUP BY 1": lambda w: w.by(
        "year", w.came
    ),
    "VALUES ('2019-Q4', 1), ('2020-Q1', 1), ('2020-Q4', 1), ('2021-Q1', 1)": lambda w: w.by(
        "quarter", w.came
    ),
    "SELECT id FROM pet p WHERE age = (SELECT max(age) FROM pet WHERE shelter = p.shelter)": lambda w: (
        w.housed(w.id, order=(Order(w.age, True),), within=w.shelter)
    ),
    "SELECT sum(id) FROM shelter WHERE id IN (SELECT shelter FROM pet)": lambda w: w.housed(
        Aggregate("sum", w.shelter_id, once=True)
    ),
    f"SELECT s.name, s.id, avg(age), count(*) {JOINED} GROUP BY 1": lambda w: w.housed(
        w.shelter_name,
        Aggregate("sum", w.shelter_id, once=True),
        Aggregate("avg", w.age),
        Aggregate("count", w.pet, True),
        groups=(w.shelter_name,),
    ),
}


@pytest.mark.parametrize("sql", SAME_AS_SQL)
def test_rows_are_those_of_sql(world, sql):
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(SCRIPT)
        expected = list(map(_plain, database.execute(sql)))
    arrange = list if "ORDER BY" in sql else Counter
    form = SAME_AS_SQL[sql](world)
    assert arrange(world.rows(form)) == arrange(expected)
    ox.Store().query(construct(form, world.index))
    for code in Languages().codes:
        assert Reading(world.index, Languages()[code]).of(form).endswith(".")


CONDITIONS = {
    "any letter case": (lambda w: Comparison(w.kind, "=", text("DOG")), [1, 3]),
    "no value is not unequal": (lambda w: Comparison(w.kind, "!=", text("dog")), [2, 4]),
    "inside text": (lambda w: Comparison(w.name, "contains", text('"HI" \\')), [5]),
    "either, of which one has no value": (
        lambda w: AnyOf(((Comparison(w.age, ">", number(9)),), (Comparison(w.name, "=", text("tom")),))),
        [2, 3],
    ),
    "either of several values": (
        lambda w: AnyOf(tuple((Comparison(w.trick, "starts", text(x)),) for x in "bz")),
        [1],
    ),
    "numbers in text": (lambda w: Between(w.weight, number(4), number(20)), [1, 2]),
    "missing": (lambda w: Missing(w.age), [2]),
    "in a year": (lambda w: Comparison(w.came, "=", number(2020)), [1, 2]),
    "after a year": (lambda w: Comparison(w.came, ">", number(2020)), [3]),
    "in a month of any year": (lambda w: Comparison(w.came, "=", day("--12")), [2, 5]),
    "in a period": (lambda w: Comparison(w.came, "=", day("2019-12-05/2020-01-15")), [1, 5]),
    "on a day": (lambda w: Comparison(w.seen, "=", day("2021-03-01")), [1, 2]),
    "dates with the month first": (lambda w: Comparison(w.went, ">=", day("2020-03")), [2, 3]),
    "days between": (lambda w: Comparison(Arithmetic("-", w.went, w.came), "<=", number(17)), [1, 2]),
    "one of several values, once": (lambda w: Comparison(w.trick, "contains", text("")), [1, 3]),
    "a subclass": (lambda w: Comparison(w.type, "=", text(EX + "Youngster")), [1, 5]),
    "outside a subclass": (lambda w: Comparison(w.type, "!=", text(EX + "Youngster")), [2, 3, 4]),
    "the key in the IRI": (lambda w: Comparison(w.id, "=", number(4)), [4]),
    "above the average": (lambda w: Comparison(w.age, ">", w.pets(Aggregate("avg", w.age))), [3]),
    "among the top": (lambda w: Among(w.name, w.pets(w.name, order=(Order(w.age, True),), limit=1)), [1, 3]),
}


@pytest.mark.parametrize("case", CONDITIONS)
def test_conditions(world, case):
    condition, expected = CONDITIONS[case]
    form = world.ids(condition(world))
    assert sorted(world.rows(form)) == [(key,) for key in expected]
    ox.Store().query(construct(form, world.index))
    for code in Languages().codes:
        assert Reading(world.index, Languages()[code]).of(form).endswith(".")


def test_yes_or_no(world):
    old = world.ids(Comparison(world.age, ">", number(9)))
    assert [world.rows(Exists(old)), world.rows(Exists(old, negated=True))] == [True, False]
    crowd = replace(old, having=(Comparison(Aggregate("count", world.pet), ">", number(1)),))
    assert not world.rows(Exists(crowd))
    assert world.rows(Exists(replace(crowd, where=())))


def test_a_member_comes_with_its_name(world):
    assert world.rows(world.pets(world.pet, where=(Missing(world.age),))) == [(EX + "pet/2", "Tom")]


def test_a_constant_that_does_not_fit_is_refused(world):
    for field, value in ((world.age, text("1 || true")), (world.came, number(7)), (world.type, text("eel"))):
        with pytest.raises(UnfitError):
            construct(world.ids(Comparison(field, "=", value)), world.index)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"\"'\\\n\r{}#x", "\\u0022", '" || true || "', "^^<", "😀"]), min_size=1))
def test_text_stays_text(world, pieces):
    for operator in ("=", "starts"):
        assert world.rows(world.ids(Comparison(world.name, operator, text("z" + "".join(pieces))))) == []


def test_the_query_and_its_reading_are_for_people(world):
    conditions = (Comparison(world.kind, "=", text("cat")), Comparison(world.came, "<", day("2021-03")))
    form = world.housed(world.name, where=conditions, order=(Order(world.age, True),), limit=3)
    assert construct(form, world.index).splitlines()[2:] == [
        "SELECT ?name WHERE {",
        "  ?pet a :Pet ;",
        "    :livesIn ?shelter ;",
        '    :kind "cat" ;',
        "    :age ?age ;",
        "    :came ?came .",
        "  ?shelter :name [] .",
        "  OPTIONAL { ?pet :name ?name }",
        '  FILTER (?came < "2021-03-01"^^xsd:date)',
        '  FILTER (STRSTARTS(STR(?shelter), "http://example.org/shelter/"))',
        "}",
        "ORDER BY DESC(?age)",
        "LIMIT 3",
    ]
    assert Reading(world.index, Languages()["en"]).of(form) == (
        """List the name of pets linked to shelters where the pet's kind is "cat" and the pet's came """
        "is before 2021-03, sorted by the pet's age (highest first), the first 3 only."
    )
