from random import Random

import pytest

from mediator.errors import MediatorError
from mediator.sparql.parser import parse
from mediator.sparql.scope import certain, in_scope
from mediator.sparql.shape import split
from tests.sparql.mutations import mutants


def test_damaged_queries_parse_or_get_a_clear_error():
    outcomes = set()
    for text in mutants(Random(1), 4000):
        try:
            pattern = parse(text, "http://e/").select.pattern
        except MediatorError as error:
            assert str(error).isprintable(), text
            outcomes.add("refused")
        else:
            assert certain(pattern) <= set(in_scope(pattern)), text
            outcomes.add("parsed")
    assert outcomes == {"parsed", "refused"}


@pytest.mark.parametrize(
    "unit", ["a.", "a-", "a1", '\\"', '\\"""', "<", "<a", ":a.", ".", "_:", "1.", "\\u", "@a-"]
)
@pytest.mark.parametrize("start", ["", '"', '"""', ":", "<"])
def test_repetitive_text_is_lexed_in_one_pass(start, unit):
    """An expression that rescans would take minutes over this."""
    text = "ASK { " + start + unit * 50_000
    assert split(text)[0]
    with pytest.raises(MediatorError):
        parse(text)
