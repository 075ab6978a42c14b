import pytest

from nl_frontend.link import Linker
from tests.support.asking import EX, index_of, triples_map, write_graph

SCRIPT = """
CREATE TABLE singer (id INTEGER PRIMARY KEY, name TEXT, born TEXT, country TEXT, sex TEXT, state TEXT,
    retired TEXT, mpg INT, blood TEXT, code INT);
INSERT INTO singer VALUES (1, 'José González', '1978-07-31', 'Sweden', 'M', 'IN', 'N', 1, 'A+', 1),
    (2, 'Édith Piaf', '1915-12-19', 'France', 'F', 'OR', 'Y', 2, 'A-', 2),
    (3, 'Sinéad O''Connor', '1966-12-08', 'Australia', 'F', 'TX', 'Y', 3, 'B+', 2);
"""
COLUMNS = {x: x for x in ("country", "sex", "state", "retired", "mpg", "code")}
MAPS = [
    triples_map(
        "singer", "s/{id}", "Singer", singerName="name", dateOfBirth="born", bloodGroup="blood", **COLUMNS
    ),
    triples_map("SELECT id FROM singer WHERE code = 1", "s/{id}", "Guitarist"),
]


@pytest.fixture(scope="module")
def linker(tmp_path_factory):
    index = index_of(write_graph(tmp_path_factory.mktemp("singers"), SCRIPT, MAPS))
    return Linker(index, {EX + "country": ["homeland"]}, {EX + "code": {"2": ["soloist"]}})


def values(linker, question):
    return {(x.attribute and x.attribute.labels[0], x.text) for x in linker.link(question).values}


@pytest.mark.parametrize(
    ("words", "label", "match"),
    [
        ("date of birth", "date of birth", "exact"),
        ("birth dates", "date of birth", "stem"),
        ("names", "singer name", "stem"),
        ("blood", "blood group", "part"),
        ("contry", "country", "spelling"),
        ("vocalists", "singer", "synonym"),
        ("miles per gallon", "mpg", "synonym"),
        ("homeland", "country", "exact"),
    ],
)
def test_words_name_items(linker, words, label, match):
    best = max(linker.link(f"show the {words}").links, key=lambda link: link.score)
    assert (best.item.labels[0], best.match, best.start, best.end) == (
        label,
        match,
        2,
        2 + len(words.split()),
    )


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("edith piaf", ("singer name", "Édith Piaf")),
        ("Sinead O\u2019Connor's", ("singer name", "Sinéad O'Connor")),
        ("Piaf", ("singer name", "Piaf")),
        ("Swedn", ("country", "Sweden")),
        ("French", ("country", "France")),
        ("Australian", ("country", "Australia")),
        ("women", ("sex", "F")),
        ("Texas", ("state", "TX")),
        ("OR", ("state", "OR")),
        ("retired", ("retired", "Y")),
        ("guitarists", ("type", "guitarist")),
        ("soloists", ("code", "2")),
        ("twenty five", (None, "25")),
        ("March 2020", (None, "2020-03")),
        ("2:30 pm", (None, "14:30:00")),
        ("'no such'", (None, "no such")),
        ("Ziggy Stardust", (None, "Ziggy Stardust")),
    ],
)
def test_a_value_implies_its_attribute(linker, words, expected):
    assert values(linker, f"list the {words} please") == {expected} | (
        {(None, "Piaf")} if words == "Piaf" else set()
    )


def test_small_words_are_not_taken_for_codes(linker):
    assert values(linker, "singers in a band or not") == set()


def test_punctuation_tells_values_apart(linker):
    assert values(linker, "who has blood group A-") == {("blood group", "A-")}
    assert values(linker, "who has blood group A+ now") == {("blood group", "A+")}


def test_a_code_means_only_what_fits_its_fellows(linker):
    assert values(linker, "married men") == {("sex", "M")}
    assert values(linker, "singers from India") == {(None, "India")}


def test_a_comment_says_what_else_a_class_is_called(tmp_path):
    comment = ':Singer rdfs:comment "A crooner or recording act that has fans." .'
    linker = Linker(index_of(write_graph(tmp_path, SCRIPT, MAPS, comment)))
    for words, labels in (("crooners", ["singer"]), ("recording acts", ["singer"]), ("fans", [])):
        assert [link.item.labels[0] for link in linker.link(words).links] == labels
