import pytest

from mediator.errors import QuerySyntaxError
from mediator.sparql.algebra import Query
from mediator.sparql.parser import parse
from tests.support import w3c


@pytest.mark.parametrize("case", w3c.syntax_cases(positive=True), ids=str)
def test_good_syntax_is_accepted(case):
    assert isinstance(parse(case.text, case.base), Query)


@pytest.mark.parametrize("case", w3c.syntax_cases(positive=False), ids=str)
def test_bad_syntax_is_refused(case):
    with pytest.raises(QuerySyntaxError):
        parse(case.text, case.base)


@pytest.mark.parametrize("case", w3c.update_syntax_cases(), ids=str)
def test_updates_are_refused(case):
    # An update may also be empty, and then nothing tells it from an unfinished query.
    with pytest.raises(QuerySyntaxError, match=r"starts a SPARQL update|found the end of the query"):
        parse(case.text, case.base)
