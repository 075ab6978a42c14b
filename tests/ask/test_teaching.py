import json
from textwrap import dedent
from urllib.parse import quote

import pytest

from mediator import Mediator
from mediator.cli import main
from mediator.errors import MediatorError
from nl_frontend.index import build_index
from nl_frontend.languages import Languages
from nl_frontend.link import Linker
from nl_frontend.teaching import Teaching
from tests.support.asking import EX, triples_map, write_graph
from tests.support.people import served

SCRIPT = """
CREATE TABLE town (id INTEGER PRIMARY KEY, name TEXT, population INT, region TEXT);
INSERT INTO town VALUES (1, 'Arusha', 600, 'North'), (2, 'Moshi', 200, 'North'), (3, 'Mbeya', 500, 'South');
CREATE TABLE patient (id INTEGER PRIMARY KEY, name TEXT, age INT, sex INT, born DATE, town INT, ward TEXT);
INSERT INTO patient VALUES (1, 'Amina', 70, 2, '1950-01-02', 1, 'East'),
    (2, 'Juma', 30, 1, '1990-03-04', 1, 'West'), (3, 'Neema', 80, 2, '1940-05-06', 2, 'West'),
    (4, 'O''Brien', 67, 1, '1953-07-08', 3, 'East');
CREATE TABLE bus (id INTEGER PRIMARY KEY, start TEXT, stop TEXT, fare INT);
INSERT INTO bus VALUES (1, 'Arusha', 'Moshi', 5), (2, 'Moshi', 'Arusha', 6), (3, 'Mbeya', 'Moshi', 30);
"""
MAPS = [
    triples_map("town", "t/{id}", "Town", townName="name", population="population", region="region"),
    triples_map(
        "patient",
        "p/{id}",
        "Patient",
        name="name",
        age="age",
        sex="sex",
        born="born",
        ward="ward",
        home="t/{town}",
    ),
    triples_map("SELECT id FROM patient WHERE ward = 'East'", "p/{id}", "Inpatient"),
    triples_map("bus", "b/{id}", "Bus", start="start", stop="stop", fare="fare"),
]
HEAD = f'version: 1\nprefixes: {{"": "{EX}", xsd: "http://www.w3.org/2001/XMLSchema#"}}\n'
WORDS = """
synonyms:
  Patient: [case, mteja]
  population: headcount
  Inpatient: boarder
codes:
  sex: {1: [male, man], 2: [female, woman]}
terms:
  elderly: age over 65
  northerner: patient in the North region
"""
RESIDENTS = 'SELECT ?n { ?p :name ?n ; :home [ :townName "Arusha" ] }'
EXAMPLES = {
    "Who is booked in Arusha?": RESIDENTS,
    "Which frail patients are over 75?": "SELECT ?n { ?p :name ?n ; :age ?a ; :sex 2 FILTER(?a > 75) }",
    "What is the hub of the North?": """SELECT ?n { ?t :townName ?n ; :region "North" ; :population ?p }
        ORDER BY DESC(?p) LIMIT 1""",
    "What is the ticket from Arusha to Moshi?": 'SELECT ?f { [] :start "Arusha" ; :stop "Moshi" ; :fare ?f }',
    "Show the 2 veterans": "SELECT ?n { ?p :name ?n ; :age ?a } ORDER BY DESC(?a) LIMIT 2",
    "Who arrived before 1 January 1951?": """SELECT ?n { ?p :name ?n ; :born ?b
        FILTER(?b < "1951-01-01"^^xsd:date) }""",
    "Is Amina insured?": 'ASK { [] :name "Amina" ; :ward "East" }',
    "Tally the male beds": "SELECT (COUNT(*) AS ?beds) { ?p :sex 1 ; :age ?a FILTER(?a > 60) }",
}


def listed(examples):
    return "examples:\n" + "".join(
        f"  - question: {question}\n    query: |\n      {' '.join(query.split())}\n"
        for question, query in examples.items()
    )


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    folder = tmp_path_factory.mktemp("taught")
    (folder / "teaching.yml").write_text(HEAD + WORDS + listed(EXAMPLES))
    return write_graph(folder, SCRIPT, MAPS, settings='[ask]\nteaching = "teaching.yml"')


@pytest.fixture(scope="module")
def mediator(config):
    with Mediator(config) as mediator:
        yield mediator


@pytest.fixture(scope="module")
def index(mediator):
    return build_index(mediator)


class Pupil:
    """Teaching without the trained model behind it."""

    def __init__(self, path, index):
        self.languages = Languages()
        self.teaching = Teaching(path, index, self.languages)
        self.linker = Linker(index, self.teaching.synonyms, self.teaching.codes)
        self.teaching.learn(self.linker)

    def read(self, question):
        vocabulary = self.linker.vocabulary
        return self.teaching.expand(self.languages.detect(question, vocabulary).read(question, vocabulary))

    def answer(self, question):
        plain = self.read(question)
        return self.teaching.answer(self.linker.link(plain), self.languages[plain.language])


@pytest.fixture(scope="module")
def pupil(config, index):
    return Pupil(config.parent / "teaching.yml", index)


@pytest.fixture
def taught(tmp_path, index):
    def teach(text):
        (tmp_path / "t.yml").write_text(text)
        return Pupil(tmp_path / "t.yml", index)

    return teach


def answers(result):
    return bool(result) if result.form == "ASK" else sorted(row[-1].text for row in result.terms())


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        ("How many cases are female?", ["2"]),
        ("What is the headcount of Moshi?", ["200"]),
        ("How many boarders are there?", ["2"]),
        ("List the names of the elderly male patients", ["O'Brien"]),
        ("How many northerners are there?", ["3"]),
        ("Kuna wateja wangapi wa kiume?", ["2"]),
    ],
)
def test_words_take_effect_without_training(mediator, question, wanted):
    assert answers(mediator.ask(question).results) == wanted


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("elderly patients in Moshi", "patients with age over 65 in Moshi"),
        ("Which patients are elderly?", "Which patients are with age over 65?"),
        ('Who is called "elderly"?', 'Who is called "elderly"?'),
        ("the headcount of Moshi", "the population of Moshi"),
        ("Count the northerners", "Count the patient in the North region"),
    ],
)
def test_a_term_gives_way_to_its_definition(pupil, question, text):
    assert pupil.read(question).text == text


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        ("Who is booked in Arusha?", ["Amina", "Juma"]),
        ("please tell me who was booked at mbeya", ["O'Brien"]),
        ("Which frail patients are over sixty?", ["Amina", "Neema"]),
        ("What is the hub of the South?", ["Mbeya"]),
        ("What is the ticket from Moshi to Arusha?", ["6"]),
        ("What is the ticket to Moshi from Mbeya?", ["30"]),
        ("Show the three veterans", ["Amina", "Neema", "O'Brien"]),
        ("Who arrived before 1945-06-01?", ["Neema"]),
        ("Is O'Brien insured?", True),
        ("Is Juma insured?", False),
        ("Tally the female beds", ["2"]),
        ("Who is booked in the hub of the South?", ["O'Brien"]),
        ("Nani aliwasili kabla ya tarehe 1 Juni 1945?", ["Neema"]),
        ('Who is booked in "x\\ } ?"?', []),
    ],
)
def test_examples_serve_other_values_and_wordings(pupil, mediator, question, wanted):
    assert answers(mediator.query(pupil.answer(question).query)) == wanted


@pytest.mark.parametrize(
    "question",
    [
        "Who is not booked in Arusha?",
        "Who is booked in Arusha or Moshi?",
        "Who is booked in Arusha and Moshi?",
        "Who is booked in Arusha in the East ward?",
        "Who is booked in Arusha since 2020?",
        "Which women are booked in Arusha?",
        "How many are booked in Arusha?",
        "Is anybody booked in Arusha?",
        "Who is in Arusha?",
        "Who is booked?",
        "Who is booked in Atlantis?",
        "Which frail patients are under 75?",
        "Which frail patients are at least 75?",
        "Which frail patients are 75?",
        "Which patients are over 75?",
        "Which frail patients are over 75 and smoke?",
        "Who arrived after 1 January 1951?",
        "What is the population of the hub of the North?",
        "What is the average ticket from Arusha to Moshi?",
    ],
)
def test_an_example_never_takes_a_question_that_says_more_or_less(pupil, question):
    assert pupil.answer(question) is None


def test_the_same_words_in_another_order_are_another_question(taught):
    pupil = taught(
        HEAD + listed({"towns of patients in the East ward": 'SELECT ?t { [] :ward "East" ; :home ?t }'})
    )
    assert pupil.answer("towns of patients in the West ward")
    assert pupil.answer("patients of towns in the West ward") is None


def test_a_value_that_is_said_twice_stays_fixed(taught):
    query = "SELECT ?n { ?p :name ?n ; :age ?a ; :home [ :population ?h ] FILTER(?a > 50 && ?h > 50) }"
    pupil = taught(HEAD + listed({"patients over 50 in towns over 50": query}))
    assert pupil.answer("patients over 50 in towns over 50")
    assert pupil.answer("patients over 75 in towns over 50") is None


def test_conditions_of_different_examples_combine(taught, mediator):
    examples = {
        "guests booked in Arusha": RESIDENTS,
        "guests older than 60": "SELECT ?n { ?p :name ?n ; :age ?a FILTER(?a > 60) }",
        "guests": "SELECT ?n { ?p :name ?n }",
    }
    found = taught(HEAD + listed(examples)).answer("guests older than 40 booked in Arusha")
    assert answers(mediator.query(found.query)) == ["Amina"]


@pytest.mark.parametrize(
    "query",
    [
        """SELECT ?who { ?p :name ?who OPTIONAL { ?p :home ?t . ?t :townName ?n ; :population 500 }
            FILTER(?n = "PLACE") }""",
        'SELECT ?who { ?p :name ?who MINUS { ?p :home/:townName "PLACE" } }',
        'SELECT ?fare { { ?b :start "PLACE" } UNION { ?b :stop "PLACE" } ?b :fare ?fare } ORDER BY ?fare',
        """SELECT ?ward (AVG(?months) AS ?mean) { ?p :ward ?ward ; :age ?a ; :home [ :townName ?n ]
            BIND(12 * ?a AS ?months) FILTER(?n != "PLACE") } GROUP BY ?ward HAVING (COUNT(*) > 0)""",
        'SELECT * { ?p :age ?age FILTER NOT EXISTS { ?p :home [ :townName "PLACE" ] } }',
        'SELECT ?fare { ?b :start ?s ; :fare ?fare FILTER(LCASE(?s) = "place") }',
        'SELECT ?fare { VALUES ?s { "PLACE" } ?b :start ?s ; :fare ?fare }',
    ],
)
def test_a_query_keeps_its_meaning_and_its_columns(taught, mediator, query):
    def written(town):
        return query.replace("PLACE", town).replace("place", town.lower())

    pupil = taught(HEAD + listed({"the report for Arusha": written("Arusha")}))
    for town in ("Arusha", "Mbeya"):
        found = mediator.query(pupil.answer(f"the report for {town}").query)
        wanted = mediator.query(f"PREFIX : <{EX}> {written(town)}")
        assert (found.variables, sorted(found.terms())) == (wanted.variables, sorted(wanted.terms()))


def test_the_reply_says_which_example_it_follows(mediator):
    reply = mediator.ask("Tally the female beds")
    assert (reply.type, reply.reading) == ("count", 'As in the example "Tally the male beds", for "2".')
    assert mediator.ask("Is Juma insured?").type == "boolean"


def test_a_limited_user_is_taught_nothing_about_what_is_hidden(tmp_path):
    hidden = [EX + name for name in ("age", "sex", "name")]
    settings = f'[ask]\nteaching = "teaching.yml"\n[users.bob]\ntoken = "b"\nhidden_properties = {hidden}'
    (tmp_path / "teaching.yml").write_text(HEAD + WORDS + listed(EXAMPLES))
    with served(write_graph(tmp_path, SCRIPT, MAPS, settings=settings)) as client:
        hub, insured, elderly = (
            client.send("GET", f"/ask?question={quote(question)}", None, {"Authorization": "Bearer b"})
            for question in ("What is the hub of the South?", "Is Juma insured?", "Count elderly patients")
        )
    assert {hub.status, insured.status, elderly.status} == {200}
    assert "Mbeya" in hub.text
    assert "Amina" not in insured.text
    assert "65" not in (json.loads(elderly.text)["query"] or "")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("terms: {}", "line 1: the file must state `version: 1`"),
        ("version: 2", "line 1: this release reads version 1"),
        ("version: 1\nsynonym: {}", "line 2: 'synonym' is not a key here; did you mean 'synonyms'?"),
        (
            "version: 1\nsynonyms:\n  Pateint: case",
            "line 3: no class or property is named 'Pateint'; did you",
        ),
        ("version: 1\nsynonyms:\n  Patient:", "line 3: expected one or more words"),
        ("version: 1\ncodes:\n  Patient: {1: male}", "line 3: no property is named 'Patient'"),
        ("version: 1\ncodes:\n  sex: male", "line 3: expected keys with values"),
        ("version: 1\nterms:\n  obese: girth over 30", "line 3: nothing in the data is called 'girth'"),
        ("version: 1\nterms:\n  obese:", "line 3: '' names nothing"),
        ("version: 1\nexamples:\n  - question: Who?", "line 3: the example has no query"),
        ("version: 1\nexamples:\n  - {question: '?', query: 'ASK {}'}", "line 3: expected one or more words"),
        (
            "version: 1\nexamples:\n  - question: Who?\n    query: SELECT {",
            "line 4: the query is wrong at its",
        ),
        (
            "version: 1\nexamples:\n  - question: Who?\n    query: DESCRIBE ?x",
            "line 4: a question's query is",
        ),
    ],
)
def test_mistakes_are_named_with_their_line(taught, text, message):
    with pytest.raises(MediatorError) as error:
        taught(text)
    assert f"t.yml, {message}" in str(error.value)


def test_check_holds_examples_against_the_graph(tmp_path, capsys):
    config = write_graph(tmp_path, SCRIPT, MAPS, settings='[ask]\nteaching = "teaching.yml"')
    examples = """\
        examples:
          - question: Who is there?
            query: SELECT ?n { ?p :nmae ?n }
          - question: who is there
            query: SELECT ?n { ?p :name ?n }
        """
    (tmp_path / "teaching.yml").write_text(HEAD + dedent(examples))
    assert main(["check", str(config)]) == 1
    shown = capsys.readouterr()
    assert f"teaching.yml, line 5: no class or property is <{EX}nmae>; did you mean '{EX}name'?" in shown.err
    assert "teaching.yml, line 6: line 4 has the same question with another query" in shown.out
