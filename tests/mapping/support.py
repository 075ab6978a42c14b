"""Short ways to write the rules that tests expect."""

import re
from pathlib import Path

import pytest

from mediator.errors import MappingError
from mediator.mapping.load import read_mappings
from mediator.mapping.model import Reference, Template, TermMap
from mediator.terms.term import iri

SAMPLES = Path(__file__).parent / "samples"
EX = "http://ex.org/"


def ex(name):
    return iri(EX + name)


def column(name, term_type="literal", **options):
    return TermMap(Reference(name), term_type, **options)


def parts(text):
    pieces = re.split(r"\{(.*?)\}", text)
    return tuple(Reference(piece) if index % 2 else piece for index, piece in enumerate(pieces) if piece)


def minted(text):
    return TermMap(Template(parts(EX + text), encoded=True), "iri")


def write(folder, name, text):
    path = folder / name
    path.write_text(text, encoding="utf-8")
    return path


def rules_of(*paths, base=None):
    return read_mappings({"db": paths}, base)


def refusal(*paths):
    with pytest.raises(MappingError) as caught:
        rules_of(*paths)
    return str(caught.value)
