"""Damaged files give rules or a MappingError that names the file. MEDIATOR_FUZZ sets the number of rounds."""

import os
import random
import re

import pytest

from mediator.errors import MappingError
from mediator.mapping.ontology import read_ontology
from tests.mapping.support import SAMPLES, rules_of

ROUNDS = int(os.environ.get("MEDIATOR_FUZZ", "120"))
TOKEN = re.compile(rb'"[^"\n]*"|<[^<>\s]*>|[\w:$#@/~-]+|\s+|.', re.DOTALL)
ODD = [
    *(bytes([byte]) for byte in b"[]{}()<>\"'\\,;.:#&*!|%~$@^-?=\n\t\0\xff"),
    *(
        b'""',
        b"[]",
        b"{}",
        b"_:b",
        b"$(",
        b"\\u",
        b"\\ud800",
        b"*table",
        b"<<",
        b"%YAML 1.9\n",
        b"1",
        b"null",
    ),
]


def damaged(data, rng):
    tokens = TOKEN.findall(data)
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        at = rng.randrange(len(tokens))
        alike = [token for token in tokens if token[:1] == tokens[at][:1] or token[:1].isalpha()]
        match rng.randrange(6):
            case 0:
                tokens[at : at + rng.choice([1, 1, 3, 9])] = [b""]
            case 1:
                tokens.insert(at, rng.choice(ODD))
            case 2:
                cut = rng.randrange(len(tokens[at]) + 1)
                tokens[at] = tokens[at][:cut] + rng.choice(ODD) + tokens[at][cut:]
            case 3:
                lines = b"".join(tokens).splitlines(keepends=True)
                lines[rng.randrange(len(lines))] = rng.choice([b"\n", *lines])
                tokens = TOKEN.findall(b"".join(lines))
            case _:
                tokens[at] = rng.choice(alike)
    return b"".join(tokens)


@pytest.mark.parametrize("sample", sorted(SAMPLES.iterdir()), ids=lambda path: path.name)
def test_damaged_files(tmp_path, sample):
    rng = random.Random(sample.name)
    data, path = sample.read_bytes(), tmp_path / sample.name
    refusals = 0
    for _ in range(ROUNDS):
        path.write_bytes(damaged(data, rng))
        try:
            read_ontology([path]) if re.search("ontology|wards", sample.name) else rules_of(path)
        except MappingError as error:
            assert str(error).startswith(str(path))
            refusals += 1
    assert 0 < refusals < ROUNDS
