"""The parser's algebra and the reference functions, judged by W3C's expected results."""

import pytest

from mediator.sparql.parser import parse
from tests.sparql.naive import answer
from tests.support import w3c


@pytest.mark.parametrize("case", w3c.evaluation_cases() + w3c.result_format_cases(), ids=str)
def test_evaluation(case):
    case.check(answer(parse(case.text, case.base), case.quads()))
