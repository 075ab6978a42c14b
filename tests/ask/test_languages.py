import tomllib
from datetime import date
from decimal import Decimal
from string import Formatter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mediator import Mediator
from mediator.errors import ConfigError, MediatorError, QueryError
from nl_frontend.languages import Languages, Period, Vocabulary
from nl_frontend.languages.language import FOLDER
from tests.support.asking import triples_map, write_graph

LANGUAGES = Languages()
TODAY = date(2024, 3, 15)
LABELS = (
    "patient, doctor, name, age, price, product, book, customer, order, order number, date of birth, flock"
)
AWKWARD = "je ni na ya wa ngapi mia 5 , ? \" ' - zaidi die hat und İ ß ½ ² _"
VOCABULARY = Vocabulary(LABELS.split(", "), {"amina", "juma", "moshi", "mti mrefu"})


def read(code, question):
    return LANGUAGES[code].read(question, VOCABULARY, TODAY)


def constants(code, question):
    return [token.value for token in read(code, question).tokens if token.value is not None]


@pytest.mark.parametrize(
    ("code", "text", "numbers"),
    [
        (
            "en",
            "two hundred and five, twenty-one, 2.5 million, 1,000, 40k",
            [205, 21, 2_500_000, 1000, 40_000],
        ),
        ("en", "between two hundred and three hundred, or ten and twenty", [200, 300, 10, 20]),
        ("en", "which one has -5 in room 12b", [-5]),
        ("sw", "elfu mbili mia tano na ishirini, elfu kumi na tano", [2520, 15_000]),
        ("sw", "laki mbili na elfu hamsini, milioni 2.5, watoto kumi na wawili", [250_000, 2_500_000, 12]),
        ("sw", "kati ya elfu kumi na elfu ishirini", [10_000, 20_000]),
        (
            "de",
            "zweihunderteinundzwanzig, 1.000, 2,5 und drei Millionen",
            [221, 1000, Decimal("2.5"), 3_000_000],
        ),
        ("de", "zwischen fünf und zwanzig hat ein Arzt mehr als einen", [5, 20, 1]),
    ],
)
def test_numbers(code, text, numbers):
    assert constants(code, text) == numbers


@pytest.mark.parametrize(
    ("code", "text", "days"),
    [
        ("en", "on March 5th, 2020", "2020-03-05 2020-03-05"),
        ("en", "in February 2020", "2020-02-01 2020-02-29"),
        ("en", "13/02/2024", "2024-02-13 2024-02-13"),
        ("en", "in the 1990s", "1990-01-01 1999-12-31"),
        ("en", "in the last year", "2023-03-15 2024-03-15"),
        ("en", "Q3 2023", "2023-07-01 2023-09-30"),
        ("en", "the first half of last year", "2023-01-01 2023-06-30"),
        ("en", "last March", "2023-03-01 2023-03-31"),
        ("en", "last February", "2024-02-01 2024-02-29"),
        ("en", "2023-02", "2023-02-01 2023-02-28"),
        ("en", "last week", "2024-03-04 2024-03-10"),
        ("en", "in the past two months", "2024-01-15 2024-03-15"),
        ("sw", "tarehe 5 mwezi wa Machi mwaka 2020", "2020-03-05 2020-03-05"),
        ("sw", "mwezi wa tatu mwaka wa elfu mbili na ishirini", "2020-03-01 2020-03-31"),
        ("sw", "mwaka jana", "2023-01-01 2023-12-31"),
        ("sw", "siku saba zilizopita", "2024-03-08 2024-03-15"),
        ("sw", "01/02/2024", "2024-02-01 2024-02-01"),
        ("de", "am 3. März 2021", "2021-03-03 2021-03-03"),
        ("de", "vor zwei Tagen", "2024-03-13 2024-03-13"),
    ],
)
def test_dates(code, text, days):
    assert constants(code, text) == [Period(*map(date.fromisoformat, days.split()))]


def test_a_column_named_year_leaves_this_year_a_date():
    tokens = LANGUAGES["en"].read("this year", Vocabulary(["year"]), TODAY).tokens
    assert [token.kind for token in tokens] == ["date"]


@pytest.mark.parametrize("text", ["01/02/2024", "2023-02-30", "9999999999 years ago"])
def test_what_is_no_certain_date_is_not_guessed(text):
    assert not any(isinstance(value, Period) for value in constants("en", text))


@pytest.mark.parametrize(
    ("code", "question", "english"),
    [
        ("en", "unpaid customer orders in our system", "customer orders that are not paid"),
        ("en", "the United income under it", "the United income under it"),
        (
            "en",
            "# of cust aged 20-30, not 555-1234",
            "number of customer aged between 20 and 30, not 555-1234",
        ),
        ("en", "from January to March 2023", "from January 2023 to March 2023"),
        ("en", "more than a week ago", "before 2024-03-08"),
        ("en", "the mininum with 5+ books", "the minimum with at least 5 books"),
        ("en", "Could you please tell me who doesn't smoke?", "who does not smoke?"),
        ("en", "I'd like to see Juma's books named 'Tom's hat'", "show Juma's books named \"Tom's hat\""),
        ("sw", "Je, kuna wagonjwa wangapi?", "how many patients are there?"),
        ("sw", "Je, Amina anaishi Moshi?", "does Amina live in Moshi?"),
        ("sw", "Tafadhali nionyeshe majina ya madaktari wote", "show the names of all doctors"),
        ("sw", "Ni wateja gani hawajalipa?", "which customers have not paid?"),
        ("sw", "Taja vitabu vilivyoandikwa na Juma", "list books written by Juma"),
        ("sw", "Wagonjwa walioandikwa ni wangapi?", "how many patients written?"),
        ("sw", "Wateja wasiouza vitabu", "customers that do not sell books"),
        ("sw", "Juma husambaza vitabu?", "does Juma supply books?"),
        ("sw", "Madaktari bila wagonjwa", "doctors without patients"),
        ("sw", "Kila daktari ana wagonjwa wangapi?", "how many patients does each doctor have?"),
        ("sw", "Wastani wa bei ni kiasi gani?", "what is the average price?"),
        ("sw", "Wagonjwa wenye miaka zaidi ya sitini", "patients with age more than 60"),
        ("sw", "Madaktari wenye wagonjwa zaidi ya watano", "doctors with more than 5 patients"),
        ("sw", "Vitabu ghali kuliko Mti Mrefu", "books more expensive than Mti Mrefu"),
        ("sw", "Nipe vitabu vitatu vizito zaidi", "show the 3 heaviest books"),
        ("sw", "tarehe ya kuzaliwa ya Amina", "birth date of Amina"),
        ("sw", "Idadi ya oda", "the number of orders"),
        ("sw", "Makundi ya wapakiaji", "flocks of loaders"),
        ("de", "Zeigen Sie bitte die Kundennamen an", "show the customer names"),
        ("de", "Ärzte, die keine Bücher geschrieben haben", "doctors that have written no books"),
    ],
)
def test_questions_become_plain_english(code, question, english):
    assert LANGUAGES.detect(question, VOCABULARY).code == code
    assert read(code, question).text == english


def test_a_function_word_in_a_stored_name_has_no_role():
    tokens = LANGUAGES["en"].read("Who is not Bob Nobody?", Vocabulary([], {"bob nobody"})).tokens
    assert [token.text for token in tokens if token.role == "not"] == ["not"]


def test_the_schema_chooses_the_sense():
    assert LANGUAGES["sw"].read("ndege", Vocabulary(["bird"])).text == "bird"
    assert LANGUAGES["sw"].read("ndege", Vocabulary(["aircraft"])).text == "aircraft"
    assert LANGUAGES["sw"].read("mabanzi", Vocabulary(["banzi"])).text == "banzi"
    assert LANGUAGES["de"].read("Pigmentierung", Vocabulary(["pigment"])).text == "pigment"


def test_labels_and_values_are_translated_only_if_they_need_it():
    found = LANGUAGES.in_english(["jina la mteja", "tarehe kuzaliwa", "idadi ya mayai", "hapana", "Nakuru"])
    assert [texts[0] for texts in found.values()] == ["customer name", "born date", "number of eggs", "no"]
    assert LANGUAGES.in_english(["Kundennummer", "Straße"])["Kundennummer"][0] == "customer number"
    assert LANGUAGES.in_english(["name", "student", "data", "order date", "Mali"]) == {}


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(AWKWARD.split()) | st.text()))
def test_any_text_is_read_with_its_spans(words):
    question = " ".join(words)
    for code in LANGUAGES.codes:
        assert all(0 <= x.start <= x.end <= len(question) for x in read(code, question).tokens)


@pytest.mark.parametrize("code", LANGUAGES.codes)
def test_every_language_has_every_phrase(code):
    def parts(code):
        phrases = tomllib.loads((FOLDER / code / "reading.toml").read_text("utf-8"))
        return {key: {x[1] for x in Formatter().parse(text)} - {None} for key, text in phrases.items()}

    assert parts(code) == parts("en")


def test_unknown_languages_are_refused():
    assert LANGUAGES["sw-KE"].code == "sw"
    with pytest.raises(QueryError, match="'fr' is not one of de, en, sw"):
        LANGUAGES["fr"]
    with pytest.raises(ConfigError, match="a dictionary is for 'fr'"):
        Languages({"fr": []})


@pytest.mark.parametrize(
    "text",
    [
        "sw\ten\tpos\nkibuyu\tgourd\tn\n-kwangua\tto scrape (off), scratch\tv\n",
        '\ufeffMy words\r\n\r\nEN;SW\r\ngourd;Kibuyu\r\n;\r\n"scrape; scratch";kwangua\r\n',
    ],
)
def test_a_users_dictionary_is_inflected_too(tmp_path, text):
    (path := tmp_path / "words.txt").write_bytes(text.encode())
    assert Languages({"sw": [path]})["sw"].read("vibuyu vilivyokwanguliwa").text == "gourds scraped"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("kibuyu\tgourd\n", "line 1: expected a header"),
        ("sw,en\nkibuyu,gourd,flask\n", "line 2: the header has 2"),
    ],
)
def test_a_bad_dictionary_is_refused(tmp_path, text, message):
    (path := tmp_path / "words.txt").write_text(text)
    with pytest.raises(MediatorError, match=message):
        Languages({"sw": [path]})


@pytest.fixture(scope="module", params=["en", "sw"])
def mediator(request, tmp_path_factory):
    cls, name, price, colour, red, white = {
        "en": ("Book", "bookName", "price", "colour", "red", "white"),
        "sw": ("Kitabu", "jinaLaKitabu", "bei", "rangi", "nyekundu", "nyeupe"),
    }[request.param]
    script = f"""CREATE TABLE t (id INTEGER PRIMARY KEY, a TEXT, b INT, c TEXT);
    INSERT INTO t VALUES (1, 'Mti Mrefu', 10, '{red}'), (2, 'Utengano', 30, '{red}'),
        (3, 'Siku Njema', 50, '{white}');"""
    maps = [triples_map("t", "t/{id}", cls, **{name: "a", price: "b", colour: "c"})]
    with Mediator(write_graph(tmp_path_factory.mktemp("books"), script, maps)) as mediator:
        yield mediator


@pytest.mark.parametrize(
    ("code", "question", "answer", "reading"),
    [
        ("en", "What is the average price of red books?", 20, "the average price"),
        ("sw", "Bei ya wastani ya vitabu vyekundu ni ngapi?", 20, "wastani wa bei"),
        ("sw", "Bei ya Siku Njema ni kiasi gani?", 50, "jina la kitabu"),
        ("de", "Wie viele Bücher haben einen Preis über zwanzig?", 2, "Preis ist größer als 20"),
    ],
)
def test_each_language_asks_each_schema(mediator, code, question, answer, reading):
    reply = mediator.ask(question)
    assert (reply.language, [Decimal(row[0].text) for row in reply.results.terms()]) == (code, [answer])
    assert reading in reply.reading


def test_a_refusal_names_the_users_own_words(mediator):
    reply = mediator.ask("Orodhesha vitabu vyenye uzito wa zaidi ya kilo 3 vilivyoibiwa Zanzibar")
    assert reply.query is None
    assert all(words in reply.question and words in reply.reason for words in reply.words)
    assert reply.reason.startswith("Hakuna")
