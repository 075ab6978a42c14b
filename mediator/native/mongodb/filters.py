"""A scan with its conditions, for any documents. The server narrows them, and the client decides."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from mediator.native.mongodb import expressions
from mediator.native.mongodb.matching import Matcher, by_columns, presence
from mediator.native.mongodb.scope import Scope, every
from mediator.native.mongodb.stream import matching, places_of, scan_stages, table_of
from mediator.native.mongodb.tables import Document
from mediator.native.mongodb.values import KINDS
from mediator.native.query import UnsupportedError
from mediator.plan import scalars as s
from mediator.plan.nodes import Scan
from mediator.plan.scalars import Column, Scalar

ODD = "~odd"
"""A field that is true in a document for which the server could not decide a `flagged` test."""
_RARE = 0.5
"""The server drops the documents that lack a field only if fewer than this share have it."""


class Recheck(NamedTuple):
    """A condition for the client, which may skip it while the server's word is exact."""

    condition: Scalar
    exact: Mapping[Column, frozenset[str]] | None = None
    """That is while each column is absent or one value of these kinds."""
    flagged: bool = False


class Filtered(NamedTuple):
    stages: list[Document]
    odd: Any
    """The expression for `ODD`, if a test needs it."""
    rechecks: list[Recheck]
    untouched: list[Scalar]
    """The conditions, other than of presence, with which the server does not help at all."""


def filtered(scan: Scan, conditions: Sequence[Scalar]) -> Filtered:
    places, collated = places_of(scan), bool(table_of(scan).collection.collation)
    matcher = Matcher(places, collated)
    queries, tests, doubts = [], [], []
    rechecks: list[Recheck] = []
    untouched: list[Scalar] = []
    for group in by_columns(conditions):
        condition = s.and_(*group)
        if (column := presence(group)) and places[column].sample.present >= _RARE:
            rechecks.append(Recheck(condition))
            continue
        queries.append((match := matcher.match(group)).query)
        if match.decides(places) or column:
            rechecks.append(Recheck(condition, match.exact))
            continue
        with suppress(UnsupportedError):
            scope = Scope(places, (), collated)
            tests.append(scope.checked(expressions.holds(condition, scope), True))
            doubts += [scope.checked(False, True)] * bool(scope.assumed)
            exact = dict.fromkeys(scope.single, KINDS) | scope.kinds
            rechecks.append(Recheck(condition, exact, bool(scope.assumed)))
            continue
        rechecks.append(Recheck(condition, match.exact))
        untouched += group if match.query == {} else ()
    stages = scan_stages(scan, conditions, queries) + matching({"$expr": every(tests)} if tests else {})
    return Filtered(stages, {"$or": doubts} if doubts else None, rechecks, untouched)
