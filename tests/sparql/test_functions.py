from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from itertools import product
from random import Random

import pytest

from mediator.errors import LimitError
from mediator.sparql.functions import aggregate, apply, is_known, regexes, sort_key, strings, to_python
from mediator.sparql.functions.casts import CASTS
from mediator.sparql.functions.values import TRUE, number_of
from mediator.sparql.parser import parse
from mediator.sparql.syntax.signatures import ARITIES, SYNONYMS
from mediator.terms.term import BLANK, Term, iri, literal
from mediator.terms.vocabulary import DECIMAL, DOUBLE, INTEGER, XSD
from tests.sparql.mutations import ROUNDS
from tests.sparql.naive import Evaluation
from tests.sparql.samples import TERMS

OPERATORS = [
    "=",
    "!=",
    "<",
    "<=",
    ">",
    ">=",
    "+",
    "-",
    "*",
    "/",
    "&&",
    "||",
    "!",
    "IN",
    "BOUND",
    "EBV",
    "NEGATE",
    "PLUS",
]
FUNCTIONS = [*OPERATORS, *(name for name in ARITIES if name not in SYNONYMS), *CASTS]


def value(text):
    condition = parse(f"PREFIX : <{XSD}> ASK {{ FILTER({text}) }}").select.pattern.condition
    return Evaluation({}, "http://e/a/b").value(condition, {}, set())


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("1 / 2", "0.5"),
        ("84 / 2", "'42'^^:decimal"),
        ("-2 / 3", "-0.666666666666666666"),
        ("(1 / 3) * 1.5", "0.4999999999999999995"),
        ("1 / 0", "?error"),
        ("-1 / 0e0", "'-INF'^^:double"),
        ("0 / 0e0", "'NaN'^^:double"),
        ("1 / -(0e0)", "'-INF'^^:double"),
        ("1 / 4e0", "2.5E-1"),
        (f"{10**40} + 0.1 - {10**40}", "0.1"),
        pytest.param(f"{10**2500} * {10**2500}", "?error", id="too many digits"),
        (f"{10**400} + 1e0", "'INF'^^:double"),
        ("'0.1'^^:float + '0.2'^^:float", "'3.0E-1'^^:float"),
        ("'3e38'^^:float * 2", "'INF'^^:float"),
        (":float('16777217.0000000001')", "'1.6777218E7'^^:float"),
        (":float(16777217)", "'1.6777216E7'^^:float"),
        ("ROUND(-2.5)", "'-2'^^:decimal"),
        ("ROUND(0.49999999999999994e0)", "0.0E0"),
        ("'128'^^:byte + 1", "?error"),
        (":byte(127.9)", "'127'^^:byte"),
        (":unsignedInt('-1')", "?error"),
        (":integer('1_0')", "?error"),
        (":integer('\\u0663')", "?error"),
        (":double('infinity')", "?error"),
        (":integer(1, 2)", "?error"),
        (":string(1234567e0)", "'1.234567E6'"),
        ("STR(01.50)", "'01.50'"),
        ("false < true", "true"),
        ("'NaN'^^:double <= 'NaN'^^:double", "false"),
        ("!'x'^^:integer", "true"),
        ("!'a'@en", "false"),
        ("?error || true", "true"),
        ("?error && true", "?error"),
        ("1 IN (?error, 1.0)", "true"),
        ("<e:a> IN (?error, <e:b>)", "?error"),
        ("'2020-01-31'^^:date + 'P1M'^^:yearMonthDuration", "'2020-02-29'^^:date"),
        ("'0001-01-01'^^:date - 'P367D'^^:duration", "'-0001-12-31'^^:date"),
        ("'2020-01-01'^^:date = '2020-01-01Z'^^:date", "?error"),
        ("IRI('../c')", "<http://e/c>"),
        ("IRI('a b')", "?error"),
        ("STRLANG('a', 'en x')", "?error"),
        ("SUBSTR('abc', 2, 99999999999999999999999)", "'bc'"),
        ("REPLACE('abc', '(a)(x)?', '[$1$2$3$10\\\\$]')", "'[aa0$]bc'"),
        ("REPLACE('abc', 'b', '$')", "?error"),
        ("REPLACE('a.c', '.', '$1', 'q')", "'a$1c'"),
    ],
)
def test_values(expression, expected):
    assert value(expression) == value(expected)


@pytest.mark.parametrize(
    ("pattern", "flags", "text", "expected"),
    [
        ("a$", "", "a\n", False),
        ("a$", "m", "a\nb", True),
        ("^$", "m", "a\n", False),
        ("^.$", "", "\r", False),
        ("^.$", "", "\U0001f46a", True),
        (r"\d", "", "\u0663", True),
        (r"\w", "", "_", False),
        (r"\w", "", "+", True),
        (r"\s", "", "\xa0", False),
        (r"^\i\c+$", "", "a-1", True),
        (r"\p{Lu}", "i", "a", False),
        (r"[^\P{IsGreek}x]", "", "λ", True),
        ("[a-z-[aeiou-[e]]]", "", "a", False),
        ("[a-z-[aeiou-[e]]]", "", "e", True),
        ("[^Q]", "i", "q", False),
        ("[a&&b-]", "", "&", True),
        ("ss", "i", "ß", False),
        ("a b[ ]#", "x", "ab #", True),
        (r"^(a)?b\1$", "", "b", True),
        (r"^(a)\10$", "", "aa0", True),
        (r"(?i)\bA\/", "", "b a/", True),
        *(
            (invalid, "", "a", None)
            for invalid in (
                "(",
                ")",
                "[]",
                "[b-a]",
                "a**",
                "a{2,1}",
                "a{e}",
                "\\",
                r"\1(a)",
                r"\p{No-such}",
                "(?=a)",
                "(?R)",
            )
        ),
        ("a", "g", "a", None),
    ],
)
def test_xpath_regular_expressions(pattern, flags, text, expected):
    assert regexes.matches(text, pattern, flags) is expected


def test_random_patterns_never_crash():
    random = Random(6)
    pieces = [
        *"ab()[]^$.*+?{}|-\\,12 &~#:pé",
        "(?:",
        r"\p{L}",
        r"\P{Lu}",
        r"\W",
        r"\w",
        r"\1",
        "{2}",
        "-[",
        "[^",
        "(?i)",
    ]
    outcomes = set()
    for _ in range(3000 * ROUNDS):
        pattern = "".join(random.choices(pieces, k=random.randrange(9)))
        flags = "".join(random.sample("smix", random.randrange(3)))
        outcomes.add(regexes.matches("ab 1\n", pattern, flags))
        regexes.replace("ab 1\n", pattern, "$1", flags)
    assert outcomes == {True, False, None}


@pytest.mark.parametrize("pattern", ["^(a|aa)+$", "((a{999}){999}){999}", "(" * 5000, "[a-" * 5000])
def test_ruinous_patterns_are_stopped(pattern, monkeypatch):
    monkeypatch.setattr(regexes, "MAX_REGEX_SECONDS", 0.02)
    for function, more in (("REGEX", []), ("REPLACE", [literal("")])):
        with pytest.raises(LimitError):
            apply(function, [literal("a" * 80 + "!"), literal(pattern), *more])


@pytest.mark.parametrize("flags", ["", "i", "q"])
def test_a_long_run_of_characters_is_matched(flags):
    """As one run, it would take the `regex` package minutes to prepare."""
    assert regexes.matches("b" + "a" * 10_000, "a" * 10_000, flags) is True


def test_texts_do_not_grow_without_end(monkeypatch):
    monkeypatch.setattr(regexes, "MAX_TEXT", 5)
    monkeypatch.setattr(strings, "MAX_TEXT", 5)
    for expression in ("CONCAT('abc', 'abc')", "REPLACE('abc', '.', '$0$0')"):
        with pytest.raises(LimitError):
            value(expression)


def test_any_arguments_give_a_term_or_none():
    random = Random(7)
    kinds = sorted({term.kind for term in TERMS})
    odd = [Term(kind, text) for kind in kinds for text in ("", "9" * 3999, "9" * 5000, "\ud800\0")]
    pool = [*TERMS, *odd, None, Term(BLANK, "b")]
    for function in FUNCTIONS:
        assert is_known(function)
        singles = [[term] for term in pool]
        for arguments in singles + [
            random.choices(pool, k=random.choice((0, 2, 2, 2, 3, 4))) for _ in range(200 * ROUNDS)
        ]:
            result = apply(function, arguments)
            assert result is None or (type(result.text) is str and " " not in result.kind)
    assert all(sort_key(term) and (term is None or to_python(term) is not None) for term in pool)
    assert not is_known("e:unknown") and apply("e:unknown", []) is None


def test_fresh_and_repeatable_values():
    for function in ("RAND", "UUID", "STRUUID", "BNODE"):
        assert apply(function, []) != apply(function, [])
    pairs = [("a", "bc"), ("ab", "c"), ("a", "c"), ("a", "bc")]
    assert len({apply("BNODE", list(map(literal, pair))) for pair in pairs}) == 3
    assert to_python(apply("NOW", [])).utcoffset() == timedelta(0)


def test_aggregates():
    one, half = value("1"), value("0.5")
    assert [aggregate(name, []) for name in ("SUM", "AVG", "MIN", "SAMPLE")] == [value("0")] * 2 + [None] * 2
    assert aggregate("AVG", [one, one, value("0")]) == value("0.666666666666666666")
    assert aggregate("SUM", [one, literal("1")]) is None
    assert aggregate("MIN", [one, half]) == half
    assert aggregate("GROUP_CONCAT", [one, iri("e:a"), value("'b'@en")], "|") == literal("1|e:a|b")
    assert aggregate("GROUP_CONCAT", [Term(BLANK, "b")]) is None


def test_sort_keys_rise():
    texts = [
        "?unbound",
        "BNODE()",
        "<e:a>",
        "'-INF'^^:float",
        "-10",
        "-1.5",
        "-1",
        "0",
        "1e-300",
        "0.1",
        "0.1e0",
    ]
    texts += ["9007199254740992e0", "9007199254740993", "'INF'^^:double", "'NaN'^^:double"]
    texts += ["'a'", "'a'@en", "'a\\u0000'", "'\\uFFFD'", "'\\U00010000'"]
    keys = [sort_key(value(text)) for text in texts]
    assert keys == sorted(set(keys))


def test_equal_values_have_equal_keys():
    assert len({sort_key(value(text)) for text in ("10", "10.0", "1e1", "'010'^^:byte", "'10'^^:float")}) == 1
    assert sort_key(value("-0e0")) == sort_key(value("0"))
    assert sort_key(value("'2020-01-01T01:00:00+01:00'^^:dateTime")) == sort_key(
        value("'2019-12-31T24:00:00Z'^^:dateTime")
    )


def test_sort_keys_agree_with_less_than():
    for left, right in product(TERMS, repeat=2):
        if apply("<", [left, right]) == TRUE:
            assert sort_key(left) < sort_key(right), (left, right)
    random = Random(8)
    numbers = []
    for _ in range(500):
        number = Decimal(random.randint(-120, 120)).scaleb(random.randint(-4, 4))
        numbers += (
            literal(f"{number:f}", DECIMAL),
            literal(f"{number:e}", DOUBLE),
            literal(str(int(number)), INTEGER),
        )
    exact = [Decimal(number_of(term)) for term in sorted(numbers, key=sort_key)]
    assert exact == sorted(exact)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("'7'^^:int", 7),
        ("1.50", Decimal("1.5")),
        ("'0.1'^^:float", 0.1),
        ("'1'^^:boolean", True),
        ("'2020-02-29Z'^^:date", date(2020, 2, 29)),
        ("'12:00:00.1234567'^^:time", time(12, 0, 0, 123456)),
        (
            "'2020-02-29T24:00:00-05:30'^^:dateTime",
            datetime(2020, 3, 1, tzinfo=timezone(-timedelta(hours=5.5))),
        ),
        ("'12020-01-01'^^:date", "12020-01-01"),
        ("'x'^^:integer", "x"),
        ("'a'@en", "a"),
        ("<e:a>", "e:a"),
    ],
)
def test_python_values(text, expected):
    found = to_python(value(text))
    assert found == expected and type(found) is type(expected)
