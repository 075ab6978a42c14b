"""What happens to a query graph between the ranker and SPARQL. The graphs are made by hand."""

from datetime import date

import pytest

from mediator import Mediator
from mediator.config import AskConfig
from nl_frontend.construct import UnfitError
from nl_frontend.form import (
    Aggregate,
    Among,
    Arithmetic,
    Comparison,
    Edge,
    Field,
    Missing,
    Node,
    Order,
    Select,
)
from nl_frontend.index import build_index
from nl_frontend.interpreter import Interpreter
from nl_frontend.languages import Languages
from nl_frontend.links import Value
from tests.support.asking import attribute, triples_map, write_graph

YEAR = date.today().year
SCRIPT = f"""
CREATE TABLE rep (id INTEGER PRIMARY KEY, name TEXT, city TEXT, salary INTEGER, born DATE,
    hired DATE, office TEXT, period TEXT);
CREATE TABLE sale (id INTEGER PRIMARY KEY, code TEXT, price INTEGER, cost INTEGER, day DATE,
    rep INTEGER REFERENCES rep);
INSERT INTO rep VALUES (1, 'Ann Quigley', 'Bath', 100, '{YEAR - 30}-01-01', '2010-01-01', 'York', 'week'),
    (2, 'Bo', 'York', 40, '{YEAR - 50}-01-01', '2020-01-01', 'Leeds', 'month'),
    (3, 'Cy', 'Hull', 7, NULL, NULL, NULL, NULL);
INSERT INTO sale VALUES (1, 'S1', 10, 4, '2020-01-01', 1), (2, 'S2', 30, 6, '2021-01-01', 1),
    (3, 'S3', 8, 8, NULL, 2);
"""
MAPS = [
    triples_map(
        "rep",
        "rep/{id}",
        "Rep",
        name="name",
        city="city",
        salary="salary",
        birthDate="born",
        hiredOn="hired",
        officeTown="office",
        period="period",
    ),
    triples_map(
        "sale", "sale/{id}", "Sale", saleNumber="code", price="price", cost="cost", day="day", by="rep/{rep}"
    ),
]


class Office:
    def __init__(self, mediator):
        self.mediator = mediator
        self.interpreter = Interpreter(build_index(mediator), Languages(), AskConfig())
        schema = self.interpreter.index.schema
        self.rep, self.sale = map(Node, schema.classes)
        self.edge = Edge(self.sale, schema.relations[0], self.rep)

    def field(self, label):
        found = attribute(self.interpreter.index, label)
        return Field(Node(found.owner), found)

    def reps(self, *outputs, **clauses):
        return Select(outputs, (self.rep,), **clauses)

    def joined(self, *outputs, **clauses):
        return Select(outputs, (self.rep, self.sale), (self.edge,), **clauses)

    def rows(self, question, make):
        """`make` is given the question's links."""
        linked = self.interpreter.link(question, "en")
        *_, query = self.interpreter.written(make(linked), linked)
        return sorted(tuple(row.values()) for row in self.mediator.query(query))


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    with Mediator(write_graph(tmp_path_factory.mktemp("office"), SCRIPT, MAPS)) as mediator:
        yield Office(mediator)


def compared(field, operator, linked):
    return tuple(Comparison(field, operator, value) for value in linked.values)


def test_a_sum_counts_what_the_question_names(office):
    total = office.joined(Aggregate("sum", office.field("salary")))
    assert office.rows("total salary of reps with a sale", lambda _: total) == [(140,)]
    assert office.rows("total salary over all sales", lambda _: total) == [(240,)]


def test_two_values_of_one_attribute_mean_either_or_nothing(office):
    def make(linked):
        return office.reps(office.field("salary"), where=compared(office.field("city"), "=", linked))

    assert office.rows("salaries in Bath and York", make) == [(40,), (100,)]
    with pytest.raises(UnfitError):
        office.rows("salaries from Bath to York", make)


def test_an_amount_is_no_year(office):
    def make(linked):
        return office.joined(office.field("price"), where=compared(office.field("day"), ">", linked))

    assert office.rows("sales after 2020", make) == [(30,)]
    with pytest.raises(UnfitError):
        office.rows("sales over 2020", make)


def test_a_forgotten_name_is_put_back(office):
    assert office.rows("salary of quigley", lambda _: office.reps(office.field("salary"))) == [(100,)]


def test_a_forgotten_period_is_put_back(office):
    assert office.rows("sales per year", lambda _: Select((office.sale,), (office.sale,))) == [
        (2020, 1),
        (2021, 1),
    ]


def test_what_is_named_is_not_missing(office):
    unborn = office.reps(office.field("name"), where=(Missing(office.field("birth date")),))
    assert office.rows("reps with no birth date", lambda _: unborn) == [("Cy",)]
    with pytest.raises(UnfitError):
        office.rows("reps with a birth date", lambda _: unborn)


def test_the_first_of_one_class_keeps_all_of_the_other(office):
    form = office.joined(office.field("price"), order=(Order(office.field("salary"), True),), limit=1)
    assert office.rows("prices of the rep with the highest salary", lambda _: form) == [(10,), (30,)]


def test_a_date_of_birth_gives_an_age(office):
    age = office.field("age")
    assert office.rows("ages over 40", lambda x: office.reps(age, where=compared(age, ">", x))) == [(50,)]
    youngest = office.reps(office.field("name"), order=(Order(age),), limit=1)
    assert office.rows("name of the youngest", lambda _: youngest) == [("Ann Quigley",)]


def test_a_member_without_a_name_comes_with_its_number(office):
    rows = office.rows("sales", lambda _: Select((office.sale,), (office.sale,)))
    assert [number for _, number in rows] == ["S1", "S2", "S3"]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("margin by rep name, where margin is price minus cost", [30, 0]),
        ("margin (the difference between price and cost) by rep name", [30, 0]),
        ("rep name and markup, which is price divided by cost", [4, 1]),
        ("yield by rep name. Yield is the sum of price and cost, divided by the salary.", [0.5, 0.4]),
        ("ticket by rep name, where ticket = total price / number of sales", [20, 8]),
    ],
)
def test_a_question_may_define_a_term(office, question, expected):
    def make(linked):
        (term,) = linked.formulas
        return office.joined(office.field("name"), Field(Node(term.owner), term))

    assert [float(amount) for _, amount in office.rows(question, make)] == expected


def test_a_definition_with_an_unknown_word_is_left_in_the_question(office):
    linked = office.interpreter.link("margin of sales, where margin is price minus tax", "en")
    assert not linked.formulas
    assert "tax" in linked.text


@pytest.mark.parametrize(
    ("question", "tested", "grouped", "expected"),
    [
        ("average number of sales per rep", None, None, [(1,)]),
        ("average number of sales with a price over 9 per rep", "price", None, [(2 / 3,)]),
        ("average number of sales per rep with a salary over 9", "salary", None, [(1.5,)]),
        ("average number of sales per rep by city", None, "city", [("Bath", 2), ("Hull", 0), ("York", 1)]),
        ("average number of sales per rep by price", None, "price", [(8, 1), (10, 1), (30, 1)]),
        ("sales divided by the reps with a sale", None, None, [(1.5,)]),
    ],
)
def test_an_average_count_takes_in_members_with_none(office, question, tested, grouped, expected):
    def form(linked):
        ratio = Arithmetic("/", *(Aggregate("count", node, True) for node in (office.sale, office.rep)))
        groups = (office.field(grouped),) if grouped else ()
        where = (Comparison(office.field(tested), ">", Value(0, 0, "number", "9")),) if tested else ()
        return office.joined(*groups, ratio, where=where, groups=groups)

    rows = [(*keys, float(average)) for *keys, average in office.rows(question, form)]
    assert rows == [(*keys, pytest.approx(average)) for *keys, average in expected]


def test_the_newest_is_not_the_youngest(office):
    form = office.reps(office.field("name"), order=(Order(office.field("birth date"), True),), limit=1)
    assert office.rows("name of the newest rep", lambda _: form) == [("Bo",)]
    assert office.rows("name of the rep with the latest birth date", lambda _: form) == [("Ann Quigley",)]


def test_a_value_goes_to_the_attribute_that_a_word_names(office):
    def make(linked):
        city = office.field("city")
        (value,) = (x for x in linked.values if x.attribute == city.attribute)
        return office.reps(office.field("salary"), where=(Comparison(city, "=", value),))

    assert office.rows("salaries in York", make) == [(40,)]
    assert office.rows("salaries at the York office", make) == [(100,)]


def test_a_denial_is_of_what_the_question_names(office):
    idle = (Among(office.rep, office.joined(office.rep), negated=True),)
    form = office.reps(office.field("salary"), where=idle)
    assert office.rows("salary of reps with no deals", lambda _: form) == [(7,)]
    with pytest.raises(UnfitError, match="is an attribute"):
        office.rows("salary of reps with no city", lambda _: form)
    with pytest.raises(UnfitError, match="both has and lacks"):
        office.rows(
            "prices of reps with no deals", lambda _: office.joined(office.field("price"), where=idle)
        )


def test_the_unit_of_an_amount_asks_for_no_groups(office):
    assert office.interpreter.link("reps paid over 50 per month", "en").text.endswith("50 a month")
    for question in ("sales per month", "sales over 50 per year"):
        assert office.interpreter.link(question, "en").text == question
