"""pyoxigraph's answers over a materialised graph, and their comparison with the engine's, however large."""

from collections import Counter
from decimal import Decimal
from functools import cache

from mediator.sparql.algebra import Variable
from mediator.sparql.parser import parse
from mediator.terms.term import Term
from mediator.terms.vocabulary import DECIMAL, DOUBLE, FLOAT
from tests.support.answers import Table, by_value, difference, from_oxigraph


def rounded(value):
    """For quotients and sums of doubles, whose last digits the specification leaves open."""
    if value and value.kind in (DECIMAL, DOUBLE, FLOAT):
        return Term(
            value.kind,
            f"{Decimal(value.text):.{4 if value.kind == FLOAT else 11}e}" if float(value.text) else "0",
        )
    return by_value(value)


class Expected:
    """The answer to one query."""

    def __init__(self, store, text, normalise=by_value):
        self.answer = from_oxigraph(store.query(text))
        self._normalise = cache(normalise)
        select = parse(text).select
        keys = [key.expression for key in select.order]
        # Rows that tie may come in any order, which can be judged only where the keys are shown.
        shown = keys if all(key in select.variables for key in keys) else select.variables
        self._order = [key.name for key in shown if isinstance(key, Variable)]
        self._summary = self._summarise(self.answer)

    def _summarise(self, answer):
        if not isinstance(answer, Table) or not answer.rows:
            return None
        columns = zip(answer.variables, zip(*answer.rows, strict=True), strict=True)
        columns = {name: list(map(self._normalise, values)) for name, values in sorted(columns)}
        rows = dict(Counter(zip(*columns.values(), strict=True)))
        return list(columns), rows, [columns[name] for name in self._order]

    def check(self, actual):
        if self._summary is None or self._summarise(actual) != self._summary:
            found = difference(actual, self.answer, self._order, normalise=self._normalise)
            assert found is None, found[:2000]
