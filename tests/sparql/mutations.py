"""Damaged copies of the W3C queries."""

import os
import re

from tests.support import w3c

ROUNDS = int(os.environ.get("MEDIATOR_FUZZ_ROUNDS", "1"))
"""A multiplier for the number of random cases."""

_PIECE = re.compile(r"\s+|\w+|.", re.DOTALL)
_ODD = [
    *"\"'\\#<>@^_:?$.+-%(){}[]|/!*,;\0\r\n\t\xa0\ufeff\ud800é\u0130\u0663",
    *("'''", '"""', "^^", "_:", "\\u0041", "\\u0022", "\\U0011FFFF", "1e", "-.5", "MD5", "@en", "<>", " a "),
    *("COUNT(*)", " GROUP BY ?s ", " DISTINCT ", " UNDEF ", " LIMIT 1 ", "x" * 70),
]


def queries():
    return [case.text for case in w3c.cases() if case.query]


def mutants(random, count):
    pieces = [_PIECE.findall(text) for text in queries()]
    for _ in range(count * ROUNDS):
        mutant = random.choice(pieces).copy()
        for _ in range(random.choice((1, 1, 1, 2, 3))):
            donor = random.choice(pieces)
            at, start = random.randint(0, len(mutant)), random.randint(0, len(donor))
            inserted = random.choice(([], [random.choice(_ODD)], donor[start : start + random.randint(1, 9)]))
            mutant[at : at + random.choice((0, 0, 1, 1, 3))] = inserted
        yield "".join(mutant)
