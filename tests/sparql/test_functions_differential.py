"""The reference functions against pyoxigraph. Each difference must be one of the listed deviations."""

from functools import cache
from itertools import product
from random import Random

import pyoxigraph as ox
import pytest

from mediator.sparql.algebra import Call, Variable
from mediator.sparql.functions import aggregate, apply
from mediator.sparql.functions.durations import DURATIONS
from mediator.sparql.functions.moments import FORMS, Moment
from mediator.sparql.functions.values import FALSE, NUMERIC_PARSERS, TRUE, number_of, term_of, value_of
from mediator.sparql.syntax.signatures import AGGREGATES, ARITIES, SYNONYMS
from mediator.sparql.writer import write_expression, write_term
from mediator.terms.term import literal
from mediator.terms.vocabulary import BOOLEAN, DECIMAL, DOUBLE, FLOAT, INTEGER, LANG_STRING, STRING, XSD
from tests.sparql.mutations import ROUNDS
from tests.sparql.samples import TERMS
from tests.support.answers import by_value, from_oxigraph

ORDERINGS = ("<", "<=", ">", ">=")
SIGNATURES = [
    *product(
        ("!", "EBV", "NEGATE", "PLUS", STRING, BOOLEAN, INTEGER, DECIMAL, FLOAT, DOUBLE, *FORMS, *DURATIONS),
        [1],
    ),
    *product(("=", "!=", *ORDERINGS, "+", "-", "*", "/", "&&", "||"), [2]),
    *product(["IN"], [1, 2, 3]),
    *(
        (name, count)
        for name, (least, most) in ARITIES.items()
        for count in range(max(least, 1), 3 if most is None else most + 1)
        if name not in (*SYNONYMS, "BNODE")
    ),
]

LOGICAL = ("!", "EBV", "&&", "||", "IF")
EQUALITIES = ("=", "!=", "IN")


def any_term(test):
    return lambda function, arguments, ours, theirs: any(test(term) for term in arguments if term)


def is_nan(term):
    return term.text == "NaN" and term.kind != STRING


def is_rewritten(term):
    return from_oxigraph(ox.Store().query(f"SELECT ?x {{ VALUES ?x {{ {cell(term)} }} }}")).rows != [(term,)]


def is_ill_formed(term):
    return term.kind in (*NUMERIC_PARSERS, BOOLEAN) and value_of(term) is None


# What pyoxigraph 0.5 does where the specifications say otherwise, and how to know the case.
DEVIATIONS = {
    "it rewrites literals to its own canonical form": lambda f, a, ours, theirs: (
        f in ("STR", "DATATYPE", "SAMETERM") and any(map(is_rewritten, filter(None, a)))
    ),
    "it does not check the ranges of derived integer types": any_term(lambda term: term.kind == XSD + "byte"),
    "a tagged string or ill-formed value is neither true nor false": lambda f, a, ours, theirs: (
        f in LOGICAL and theirs is None and any(t.language or is_ill_formed(t) for t in filter(None, a))
    ),
    "booleans are not ordered": lambda f, a, ours, theirs: (
        f in ORDERINGS and theirs is None and a[0].kind == BOOLEAN
    ),
    "ordering with NaN is an error, not false": lambda f, a, ours, theirs: (
        f in ORDERINGS and ours == FALSE and any(map(is_nan, a))
    ),
    "any term is ordered against itself": lambda f, a, ours, theirs: (
        f in ORDERINGS and ours is None and a[0] == a[1]
    ),
    "= that depends on a missing zone is false, against W3C's date-2": lambda f, a, ours, theirs: (
        f in EQUALITIES
        and ours is None
        and isinstance(a[0] and value_of(a[0]), Moment)
        and theirs == (TRUE if f == "!=" else FALSE)
    ),
    "it takes --02-29 for ill-formed": any_term(lambda term: term.text == "--02-29"),
    "it never casts a float to a string with an exponent": lambda f, a, ours, theirs: (
        f == STRING and "E" in ours.text and float(ours.text) == float(theirs.text)
    ),
    "it does not trim a string before a cast": lambda f, a, ours, theirs: (
        f.startswith(XSD) and a[0].text == " 1"
    ),
    "it casts an xsd:float to more digits than the float has": lambda f, a, ours, theirs: (
        f == DECIMAL and a[0].kind == FLOAT and theirs and theirs.text.startswith(ours.text)
    ),
    "a cast between durations fails rather than drop a part": lambda f, a, ours, theirs: (
        f in DURATIONS and a[0].kind in DURATIONS and theirs is None
    ),
    "its integers and decimals overflow": lambda f, a, ours, theirs: (
        theirs is None and ours.kind in (INTEGER, DECIMAL) and abs(number_of(ours)) >= 2**63
    ),
    "zero times or over a fraction is an error": lambda f, a, ours, theirs: (
        f in ("*", "/") and theirs is None and ours == (DECIMAL, "0")
    ),
    "IN with an empty list can be an error": lambda f, a, ours, theirs: (
        f == "IN" and len(a) == 1 and ours == FALSE
    ),
    "STRDT makes an rdf:langString with no language": lambda f, a, ours, theirs: (
        theirs and theirs.kind == LANG_STRING
    ),
    "REPLACE takes a pattern that matches the empty string": lambda f, a, ours, theirs: (
        f == "REPLACE" and ours is None and not a[1].text
    ),
}


def agree(ours, theirs):
    """pyoxigraph writes every value in its own canonical form."""
    return by_value(canonical(ours)) == by_value(canonical(theirs))


def canonical(term):
    return term and (term_of(value_of(term)) or term)


def cell(term):
    return write_term(term) if term else "UNDEF"


def samples(function, count):
    terms, random = [*TERMS, None], Random(function)
    if count == 1:
        return [(term,) for term in terms]
    # Most random tuples are just type errors, so draw as many again from those that are not.
    drawn = [tuple(random.choices(terms, k=count)) for _ in range(300 * ROUNDS)]
    for _ in range(1000 * ROUNDS):
        first = random.choice(TERMS)
        kinds = (first.kind, first.kind, random.choice((STRING, INTEGER, DOUBLE, *DURATIONS)))
        drawn.append((first, *(random.choice(of_kind(random.choice(kinds))) for _ in range(count - 1))))
    drawn += [(TERMS[1], *[term] * (count - 1)) for term in TERMS]
    return list(dict.fromkeys(drawn))


@cache
def of_kind(kind):
    return [term for term in TERMS if term.kind == kind]


@cache
def disagreements(function, count):
    rows, variables = samples(function, count), tuple(map(Variable, "abcd"[:count]))
    table = " ".join(f"({number} {' '.join(map(cell, row))})" for number, row in enumerate(rows))
    header = " ".join(map(write_expression, variables))
    call = write_expression(Call(function, variables))
    query = f"SELECT ({call} AS ?result) {{ VALUES (?n {header}) {{ {table} }} }} ORDER BY ?n"
    results = from_oxigraph(ox.Store().query(query)).rows
    both = [(row, apply(function, row), theirs) for row, (theirs,) in zip(rows, results, strict=True)]
    return [(row, ours, theirs) for row, ours, theirs in both if not agree(ours, theirs)]


def explanations(function, count):
    for case in disagreements(function, count):
        yield case, next((name for name, fits in DEVIATIONS.items() if fits(function, *case)), None)


@pytest.mark.parametrize(("function", "count"), SIGNATURES)
def test_functions_agree(function, count):
    assert [case for case, reason in explanations(function, count) if reason is None] == []


def test_each_deviation_occurs():
    assert {reason for signature in SIGNATURES for _, reason in explanations(*signature)} >= set(DEVIATIONS)


@pytest.mark.parametrize("function", [name for name in AGGREGATES if name not in ("COUNT", "SAMPLE")])
def test_aggregates_agree(function):
    """On values whose order is defined. pyoxigraph's GROUP_CONCAT takes only strings, and keeps their tag."""
    random = Random(function)
    numbers = [term for term in TERMS if term.kind in (INTEGER, DECIMAL, DOUBLE) and len(term.text) < 10]
    numbers = [term for term in numbers if number_of(term) is not None and not is_nan(term)]
    zoned = [term for term in of_kind(XSD + "dateTime") if term.text.endswith("Z")]
    pools = [of_kind(STRING)] if function == "GROUP_CONCAT" else [numbers, numbers, of_kind(STRING), zoned]
    for _ in range(150 * ROUNDS):
        values = random.choices(random.choice(pools), k=random.randrange(5))
        query = f"SELECT ({function}(?x) AS ?result) {{ VALUES ?x {{ {' '.join(map(cell, values))} }} }}"
        [(theirs,)] = from_oxigraph(ox.Store().query(query)).rows or [(None,)]
        ours = aggregate(function, values)
        if values and function in ("MIN", "MAX"):  # Of equal values, either may be picked.
            assert apply("=", [ours, theirs]) == TRUE, values
        elif values:
            assert agree(ours, theirs), values


def test_regular_expressions_agree():
    """On the part of the syntax that means the same to XPath and to pyoxigraph."""
    random = Random(5)
    atoms = ["a", "B", "é", ".", r"\d", r"\s", r"\.", "[a-c]", r"[^a\d]", "(a|b)", "(?:a?B)", "(a*1)", r"\n"]
    for _ in range(300 * ROUNDS):
        quantifiers = ["", "", "?", "*", "+", "+?", "{2}", "{1,2}"]
        body = "".join(random.choice(atoms) + random.choice(quantifiers) for _ in range(random.randint(1, 3)))
        pattern = literal(random.choice(["", "^"]) + body + random.choice(["", "$"]))
        flags = literal("".join(random.sample("smi", random.randrange(3))))
        text = literal("".join(random.choices("aabB1 .É\n", k=random.randrange(6))) + random.choice("ab1"))
        calls = [Call("REGEX", (text, pattern, flags))]
        if apply("REGEX", [literal(""), pattern, flags]) == FALSE:
            calls.append(Call("REPLACE", (text, pattern, literal("<$0|$1>"), flags)))
        for call in calls:
            [(theirs,)] = from_oxigraph(
                ox.Store().query(f"SELECT ({write_expression(call)} AS ?r) {{}}")
            ).rows
            assert apply(call.function, call.arguments) == theirs, call
