"""Tests of equality that are made on raw columns wherever the text around them can be undone."""

from collections.abc import Callable, Iterator
from datetime import datetime, time
from typing import Any, NamedTuple

from mediator.errors import LimitError
from mediator.plan import conversions, skeletons
from mediator.plan import scalars as s
from mediator.plan.catalogue import Field
from mediator.plan.numeric_keys import rules_out
from mediator.plan.parameters import Const, Fixed, Param, attempt, derive, observe
from mediator.plan.scalars import FALSE, Op, Scalar
from mediator.terms.lexical import format_value, parse_canonical
from mediator.terms.term import unpack
from mediator.terms.types import BOOL, TERM, TEXT, Type

_MOST_CUTS = 1000


class Inverse(NamedTuple):
    """`part` is `function` of the whole's value and `extras`, or None if the whole can't have that value."""

    part: Scalar
    function: Callable[..., Any]
    extras: tuple[Any, ...] = ()


def _hole_value(text: str, invert: Callable[[str], Any], index: int) -> Any:
    return values[index] if (values := invert(text)) else None


def _text_if_kind(packed: str, kind: str) -> str | None:
    return term.text if (term := unpack(packed)).kind == kind else None


def _term_part(packed: str, index: int) -> str:
    return unpack(packed)[index]


def _narrow(number: Any, wide: Type, narrow: Type) -> Any:
    return parse_canonical(format_value(number, wide), narrow)


def _day_if_midnight(moment: datetime) -> Any:
    return moment.date() if moment.time() == time() else None


def inverses(whole: Scalar) -> list[Inverse]:
    """The parts that determine the whole and that it determines."""
    if not isinstance(whole, Op):
        return []
    first, *rest = whole.args or (whole,)
    match whole.name:
        case "pack" if isinstance(first, Const):
            return [Inverse(rest[0], _text_if_kind, (first.value,))]
        case "pack":
            return [Inverse(part, _term_part, (index,)) for index, part in enumerate(whole.args)]
        case "cast" if whole.type.is_exact_number:
            return [Inverse(first, _narrow, (whole.type, first.type))]
        case "unwrap":
            return [Inverse(first, conversions.wrap, tuple(rest))]
        case "midnight":
            return [Inverse(first, _day_if_midnight)]
        case "concat" | "encode" | "text":
            skeleton, parts = skeletons.split(whole)
            if parts != (whole,):
                return [
                    Inverse(part, _hole_value, (skeletons.inverter(skeleton), index))
                    for index, part in enumerate(parts)
                ]
    return []


def determined_by(whole: Scalar) -> Iterator[Scalar]:
    """The scalar, and all that can be told from its value."""
    yield whole
    for inverse in inverses(whole):
        yield from determined_by(inverse.part)


def array(*values: Any) -> tuple[Any, ...]:
    return values


def lexical_forms(values: tuple[Any, ...], type: Type) -> tuple[str, ...]:
    return tuple(format_value(value, type) for value in values)


def _has_skeleton(text: str, invert: Callable[[str], Any]) -> bool:
    return invert(text) is not None


def may_equal(a: Scalar, b: Scalar) -> bool:
    """False only if the two never have the same lexical form."""
    if isinstance(a, Param) != isinstance(b, Param):
        fixed, other = (a, b) if isinstance(a, Param) else (b, a)
        skeleton = skeletons.split(other)[0]
        return skeleton == skeletons.ANY_TEXT or bool(
            observe(_has_skeleton, s.text(fixed), skeletons.inverter(skeleton))
        )
    return skeletons.overlap(skeletons.split(a)[0], skeletons.split(b)[0])


def equal(a: Scalar, b: Scalar) -> Scalar:
    """Whether two values that are not NULL have the same lexical form or, being TERMs, are one term."""
    if isinstance(a, Const | Param):
        a, b = b, a
    if s.is_fixed(a) or s.is_null(b):
        return s.same(a, b)
    if isinstance(b, Const | Param):
        if a.type == b.type:
            return _equal_to(a, b)
        value = attempt(parse_canonical, a.type, s.text(b), a.type)
        return _equal_to(a, value) if value else FALSE
    if a.type == TERM:
        left, right = s.args_of(a, "pack"), s.args_of(b, "pack")
        return s.and_(*map(equal, left, right)) if left and right else s.same(a, b)
    (first, left), (second, right) = skeletons.split(a), skeletons.split(b)
    if not skeletons.overlap(first, second):
        return FALSE
    if first != second:
        common, (left_sources, right_sources) = skeletons.unify((first, second))
        left = skeletons.refill(common, left_sources, left)
        right = skeletons.refill(common, right_sources, right)
    return s.and_(*map(_equal_parts, left, right))


def _equal_parts(a: Scalar, b: Scalar) -> Scalar:
    if s.is_fixed(a) or s.is_fixed(b):
        return equal(a, b)
    if rules_out(a, b) or rules_out(b, a):
        return FALSE
    left, right = s.args_of(a, "unwrap"), s.args_of(b, "unwrap")
    if left and left[1:] == right[1:]:
        return s.and_(s.same(left[0], right[0]), s.bound(a))
    return s.same(a, b)


def _equal_to(whole: Scalar, value: Fixed) -> Scalar:
    if rules_out(whole, value):
        return FALSE
    if s.args_of(whole, "resolve"):
        return one_of(whole, derive(array, TEXT, value))
    if (arms := s.args_of(whole, "case")) and all(map(s.is_fixed, arms[1::2])) and not s.is_null(arms[-1]):
        return _equal_to_case(arms, value)
    if not (undone := inverses(whole)):
        return s.and_(s.same(whole, value), *_start_hint(whole, derive(array, whole.type, value)))
    tests = []
    for part, function, extras in undone:
        if (part_value := attempt(function, part.type, value, *extras)) is None:
            return FALSE
        tests.append(equal(part, part_value))
    return s.and_(*tests)


def _equal_to_case(arms: tuple[Scalar, ...], value: Fixed) -> Scalar:
    tests: list[Scalar] = []
    earlier: list[Scalar] = []
    for when, result in zip((*arms[:-1:2], s.TRUE), (*arms[1::2], arms[-1]), strict=True):
        test = s.and_(when, equal(result, value))
        tests.append(s.and_(*(s.not_(s.is_true(x)) for x in earlier if not _exclude(x, test)), test))
        earlier.append(when)
    return s.or_(*tests)


def _exclude(a: Scalar, b: Scalar) -> bool:
    """Whether the two conditions compare one value with different constants."""
    match s.args_of(a, "same"), s.args_of(b, "same"):
        case (x, Const() | Param() as first), (y, Const() | Param() as second) if x == y:
            return s.same(first, second) == FALSE
    return False


def _each(values: tuple[Any, ...], function: Callable[..., Any], *extras: Any) -> tuple[Any, ...]:
    return tuple({x: None for value in values if (x := function(value, *extras)) is not None})


def one_of(whole: Scalar, values: Fixed) -> Scalar:
    """Whether a value that is not NULL is the same as an element of an array of its own type."""
    if resolved := s.args_of(whole, "resolve"):
        return one_of(resolved[0], derive(conversions.unresolve, TEXT, values, resolved[1]))
    undone = inverses(whole)
    tests = [
        one_of(part, derive(_each, part.type, values, function, *extras))
        for part, function, extras in undone
        if not s.is_fixed(part)
    ]
    test = Op("one_of", (whole, values), BOOL)
    if len(undone) == len(tests) == 1:
        return tests[0]
    hints = [s.hint(c) for part_test in tests for c in s.conjuncts(part_test)]
    return s.and_(test, *hints, *_start_hint(whole, values))


def key_hints(whole: Scalar, keys: Fixed) -> list[Scalar]:
    """Hints that drop rows whose value is not among the keys."""
    if (arms := s.args_of(whole, "case")) and len(arms) == 3 and s.is_null(arms[2]):
        return key_hints(arms[1], keys)
    return [s.hint(condition) for condition in s.conjuncts(one_of(whole, keys))] if whole.columns else []


def _starts(texts: tuple[str, ...], separator: str) -> tuple[str, ...]:
    if any(text.count(separator) > _MOST_CUTS for text in texts):
        raise LimitError(f"an IRI has more than {_MOST_CUTS} places at which its template's values may meet")
    cuts = ((text, i) for text in texts for i in range(len(text)) if text.startswith(separator, i))
    return tuple({text[:i]: None for text, i in cuts})


def _start_hint(whole: Scalar, texts: Fixed) -> list[Scalar]:
    """Lets an index on `a` serve `{a}-{b}`, although any hyphen in a text may be the one between the two."""
    match s.args_of(whole, "concat"):
        case (s.Column(field=Field(indexed=True)) as first, Const(value=separator), *_):
            return [s.hint(one_of(first, derive(_starts, TEXT, texts, separator)))]
    return []
