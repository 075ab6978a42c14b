"""Conditions in the language of `$match`, which is what indexes serve.

A query made here keeps every document, whatever it holds, that has a row for which the condition is true.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from mediator.native.mongodb import ranges
from mediator.native.mongodb.ranges import Range, Subject
from mediator.native.mongodb.tables import Document, Place
from mediator.native.mongodb.template import NATIVE, hole, render
from mediator.native.mongodb.values import KINDS, bson_types
from mediator.plan import scalars as s
from mediator.plan.parameters import Const, Param, derive, observe
from mediator.plan.scalars import Column, Op, Scalar
from mediator.terms import vocabulary as xsd
from mediator.terms.types import TERM, TEXT

_FLIPPED = {"=": "=", "<": ">", "<=": ">="}
_SEARCHES = ("CONTAINS", "STRSTARTS", "STRENDS", "REGEX", "matches")
_LISTS = (ranges.among, ranges.roughly_among, ranges.among_numbers)


class Match(NamedTuple):
    query: Any
    exact: Mapping[Column, frozenset[str]] | None
    """The query is the condition itself where each column is absent or one value of these kinds."""

    def decides(self, places: Mapping[Column, Place]) -> bool:
        """Whether that is so for documents like the sampled ones."""
        return self.exact is not None and all(
            not places[column].sample.arrays and places[column].sample.usual <= kinds
            for column, kinds in self.exact.items()
        )


class _Test(NamedTuple):
    """A call of a function from `ranges`, whose last arguments are a query's constants."""

    function: Callable[..., Range]
    given: tuple[Any, ...]
    constants: int
    shown: str


def _range(tests: tuple[_Test, ...], *constants: Any) -> Range:
    rest = iter(constants)
    return ranges.intersection(*(x.function(*x.given, *islice(rest, x.constants)) for x in tests))


def _subject(scalar: Scalar) -> tuple[Column, str | None] | None:
    """The column, and the datatype that goes with its lexical form unless its terms are the natural ones."""
    match scalar:
        case Column(type=type) if type in (TERM, TEXT):
            return scalar, xsd.STRING if type == TEXT else None
        case Op(name="text", args=(Column() as column,)) if column.type == TERM:
            return column, xsd.STRING
        case Op(name="pack", args=(Const(value=label), text)) if found := _subject(text):
            return found[0], label
    return None


def has_value(path: str) -> Document:
    """Exact for any document, with arrays too."""
    return {path: {"$type": bson_types(KINDS)}}


def all_of(queries: Iterable[Any]) -> Any:
    kept = [query for query in queries if query != {}]
    if len(kept) > 1 and all(isinstance(query, dict) for query in kept):
        merged = {key: test for query in kept for key, test in query.items()}
        if len(merged) == sum(map(len, kept)):
            return merged
    return {"$and": kept} if len(kept) > 1 else (kept or [{}])[0]


def _together(matches: Sequence[Match]) -> Mapping[Column, frozenset[str]] | None:
    exact: dict[Column, frozenset[str]] = {}
    for match in matches:
        if match.exact is None:
            return None
        exact |= {column: kinds & exact.get(column, KINDS) for column, kinds in match.exact.items()}
    return exact


class Matcher:
    """If `loosely`, it looks at no constant when planning, and its queries also hold before an `$unwind`."""

    def __init__(self, places: Mapping[Column, Place], collated: bool, *, loosely: bool = False) -> None:
        self._places = {column: x for column, x in places.items() if x.path.dotted and x.identity is None}
        self._collated = collated
        self._loosely = loosely

    def match(self, conditions: Iterable[Scalar]) -> Match:
        tests: dict[Column, list[tuple[_Test, tuple[Scalar, ...]]]] = {}
        others: list[Scalar] = []
        for condition in (part for whole in conditions for part in s.conjuncts(whole)):
            if found := self._test(condition):
                tests.setdefault(found[0], []).append(found[1:])
            elif not s.args_of(condition, "hint"):
                others.append(condition)
        matches = [self._column(column, own) for column, own in tests.items()]
        matches += (self._other(x) for x in others if not tests.keys() & s.args_of(x, "bound"))
        return Match(all_of(x.query for x in matches), None if self._loosely else _together(matches))

    def _test(self, condition: Scalar) -> tuple[Column, _Test, tuple[Scalar, ...]] | None:
        if not isinstance(condition, Op) or len(condition.args) < 2:
            return None
        name, (first, *rest) = condition.name, condition.args
        if name in _FLIPPED and s.is_fixed(first):
            name, first, rest = _FLIPPED[name], rest[0], [first]
        if not (found := _subject(first)) or found[0] not in self._places or not all(map(s.is_fixed, rest)):
            return None
        column, label = found
        subject = Subject(label, self._places[column].reading, self._collated)
        if name == "one_of" and first.type == TEXT and self._loosely:
            usual = self._places[column].sample.usual
            return column, _Test(ranges.roughly_among, (subject, usual), 1, "$in"), tuple(rest)
        if name in ("same", "one_of") and (first.type == TEXT or label is None):
            function = ranges.equal_to if name == "same" else ranges.among
            return column, _Test(function, (subject,), 1, "$in"), tuple(rest)
        if name == "IN":
            return column, _Test(ranges.among_numbers, (subject,), 1, "$in"), tuple(rest)
        if name in ranges.OPERATORS:
            test = _Test(ranges.compared, (name, subject), 1, ranges.OPERATORS[name])
        elif name in _SEARCHES:
            test = _Test(ranges.searched, (name, subject), len(rest), "$regex")
        else:
            return None
        return column, test, tuple(map(s.as_term, rest))

    def _column(self, column: Column, own: list[tuple[_Test, tuple[Scalar, ...]]]) -> Match:
        path, tests = self._places[column].path.dotted, tuple(test for test, _ in own)
        found = derive(_range, NATIVE, tests, *(x for _, constants in own for x in constants))
        shown = "{" + f"{render(path)}: " + "{" + ", ".join(f'"{test.shown}": ?' for test in tests) + "}}"
        lists = tuple(x for test, (x, *_) in own if test.function in _LISTS and isinstance(x, Const | Param))
        query = hole(derive(ranges.as_query, NATIVE, path, found), shown, lists=lists)
        return Match(query, None if self._loosely else {column: observe(ranges.exact_kinds, found)})

    def _other(self, condition: Scalar) -> Match:
        match condition:
            case Op(name="or"):
                matches = [self.match([part]) for part in condition.args]
                if all(match.query != {} for match in matches):
                    return Match({"$or": [match.query for match in matches]}, _together(matches))
            case Op(name="bound", args=(Column() as column,)) if column in self._places:
                return Match(has_value(str(self._places[column].path)), {column: KINDS})
            case Op(name="not", args=(Op(name="bound", args=(Column() as column,)),)):
                if column in self._places and not self._loosely:
                    return Match({"$nor": [has_value(str(self._places[column].path))]}, {column: KINDS})
        return Match({}, None)


def by_columns(conditions: Iterable[Scalar]) -> list[list[Scalar]]:
    """The conditions that are no hints, with those on the same columns together."""
    groups: dict[frozenset[Column], list[Scalar]] = {}
    for condition in conditions:
        if not s.args_of(condition, "hint"):
            groups.setdefault(condition.columns, []).append(condition)
    return list(groups.values())


def hinted(conditions: Iterable[Scalar]) -> list[Scalar]:
    return [hint for condition in conditions for hint in s.args_of(condition, "hint")]


def presence(conditions: Sequence[Scalar]) -> Column | None:
    """The column, if all that the conditions ask is that it has a value."""
    tested = s.args_of(conditions[0], "bound") if len(conditions) == 1 else ()
    return tested[0] if tested and isinstance(tested[0], Column) else None
