"""Comparison and arithmetic."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta

from mediator.plan import scalars as s
from mediator.plan.equality import array, equal, one_of
from mediator.plan.expressions.values import (
    as_condition,
    as_float,
    boolean,
    floating,
    generic,
    is_exact,
    is_string,
    operand,
    result,
    typed,
)
from mediator.plan.parameters import derive, observe
from mediator.plan.recipes import UNBOUND, Binding, Recipe, same_term, single
from mediator.plan.scalars import FALSE, TRUE, Op, Scalar
from mediator.plan.skeletons import widest
from mediator.terms import vocabulary as xsd
from mediator.terms.term import BLANK, IRI
from mediator.terms.types import BOOL, DOUBLE, INSTANT, INT, NUMERIC, TERM, TEXT, TIMESTAMP, Type, decimal

_RESOURCES = (IRI, BLANK)
_FEW_CHOICES = 4


def settled(value: Scalar) -> Binding:
    """A boolean that is no error wherever the operands are bound."""
    return single(Recipe(xsd.BOOLEAN, value))


def _promoted(kind: str, x: Scalar, other_kind: str, y: Scalar) -> tuple[str, tuple[Scalar, Scalar]]:
    """Two numbers, one of them floating, as DOUBLEs of their common datatype."""
    if xsd.DOUBLE in (kind, other_kind):
        return xsd.DOUBLE, (s.cast(x, DOUBLE), s.cast(y, DOUBLE))
    return xsd.FLOAT, (as_float(x), as_float(y))


def _shift(moment: datetime, hours: int) -> datetime:
    shifted = moment + timedelta(hours=hours)
    return shifted.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else shifted.replace(tzinfo=UTC)


def _compare_across_zones(operator: str, x: Scalar, y: Scalar) -> Binding:
    """A time with no zone is before or after one with a zone only if it is so in every zone."""
    moment, fixed = (x, y) if s.is_fixed(y) else (y, x)
    before = Op("<", (moment, derive(_shift, moment.type, fixed, -14)), BOOL)
    after = Op("<", (derive(_shift, moment.type, fixed, 14), moment), BOOL)
    holds = FALSE if operator == "=" else before if moment is x else after
    return Binding.of([Recipe(xsd.BOOLEAN, holds, s.or_(before, after))])


def _zoneless_hints(operator: str, x: Scalar, y: Scalar) -> Iterator[Scalar]:
    """Lets an index on a timestamp serve although the source's time zone is added to it."""
    for zoned, fixed in ((x, y), (y, x)):
        if (stored := s.args_of(zoned, "in_zone")) and s.is_fixed(fixed):
            if operator == "=" or zoned is x:
                yield s.hint(Op("<", (stored[0], derive(_shift, TIMESTAMP, fixed, 24)), BOOL))
            if operator == "=" or zoned is y:
                yield s.hint(Op("<", (derive(_shift, TIMESTAMP, fixed, -24), stored[0]), BOOL))


def compare(operator: str, a: Recipe, b: Recipe) -> Binding:
    """`operator` is "=", "<" or "<="."""
    if a.kind in _RESOURCES or b.kind in _RESOURCES:
        return settled(same_term(a, b)) if operator == "=" else UNBOUND
    if operator == "=" and is_string(a.kind) and is_string(b.kind):
        return settled(same_term(a, b))
    if s.is_fixed(a.value) and s.is_fixed(b.value):
        return generic(operator, a, b)
    if (
        operator != "="
        and a.kind != b.kind
        and not (a.general or b.general)
        and (is_string(a.kind) or is_string(b.kind))
    ):
        return UNBOUND
    x, y = typed(a), typed(b)
    if x is None or y is None:
        return generic(operator, a, b)
    if {x.type, y.type} == {TIMESTAMP, INSTANT}:
        return (
            _compare_across_zones(operator, x, y)
            if s.is_fixed(x) or s.is_fixed(y)
            else generic(operator, a, b)
        )
    if x.type.is_number and y.type.is_number:
        if DOUBLE in (x.type, y.type):
            return settled(Op(operator, _promoted(a.kind, x, b.kind, y)[1], BOOL))
    elif x.type != y.type:
        return settled(FALSE) if operator == "=" else UNBOUND
    elif x.type == BOOL:
        if operator == "=" and (s.is_fixed(x) or s.is_fixed(y)):
            flag, fixed = (x, y) if s.is_fixed(y) else (y, x)
            return boolean(flag if observe(bool, fixed) else s.not_(flag))
        return boolean(s.same(x, y) if operator == "=" else Op(operator, (x, y), BOOL))
    elif x.type == INSTANT:
        return settled(
            s.and_(
                equal(x, y) if operator == "=" else Op(operator, (x, y), BOOL),
                *_zoneless_hints(operator, x, y),
            )
        )
    return settled(equal(x, y) if operator == "=" else Op(operator, (x, y), BOOL))


def _among_kind(x: Recipe, kind: str, choices: Sequence[Recipe]) -> Scalar | None:
    """One test for many constants of one kind, where equal values have equal texts."""
    first = compare("=", x, choices[0])
    if kind == IRI or is_string(kind):
        texts = derive(array, TEXT, *(choice.value for choice in choices))
        if not x.general:
            return one_of(s.text(x.value), texts) if x.kind == kind else as_condition(first)
        among = one_of(x.value, derive(_packed, TERM, kind, texts))
        return among if kind == IRI else s.or_(among, as_condition(first))
    value = typed(x)
    if value is not None and not value.type.is_number and value.type != BOOL:
        alike = [y for choice in choices if (y := typed(choice)) and y.type == value.type]
        return one_of(value, derive(array, value.type, *alike)) if len(alike) == len(choices) else None
    if kind == xsd.INTEGER and is_exact(x.kind) and value is not None:
        return one_of(s.text(value), derive(_canonical_integers, TEXT, *(choice.value for choice in choices)))
    return None


def _packed(kind: str, texts: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(f"{kind} {text}" for text in texts)


def _canonical_integers(*texts: str) -> tuple[str, ...]:
    signs_and_digits = (("-" * text.startswith("-"), text.lstrip("+-").lstrip("0")) for text in texts)
    return tuple(sign + digits if digits else "0" for sign, digits in signs_and_digits)


def among(x: Recipe, choices: Sequence[Recipe]) -> Binding:
    """IN, over constants."""
    by_kind: dict[str, list[Recipe]] = {}
    for choice in choices:
        by_kind.setdefault(choice.kind, []).append(choice)
    tests = []
    for kind, alike in by_kind.items():
        test = None
        if len(alike) > _FEW_CHOICES and not s.is_fixed(x.value):
            test = _among_kind(x, kind, alike)
            if test is None and is_exact(kind):
                test = Op("IN", (operand(x), derive(array, TERM, *(choice.term for choice in alike))), BOOL)
        tests += [test] if test else [as_condition(compare("=", x, choice)) for choice in alike]
    return boolean(s.or_(*tests))


def _exact_type(operator: str, a: Type, b: Type) -> Type:
    if operator == "/" or NUMERIC in (a, b):
        return NUMERIC
    if operator == "*":
        return decimal(a.digits + b.digits, a.scale + b.scale)
    common = widest((a, b))
    return common if common == NUMERIC else decimal(common.digits + 1, common.scale)


def calculate(operator: str, a: Recipe, b: Recipe) -> Binding:
    x, y = typed(a), typed(b)
    if (
        x is None
        or y is None
        or (s.is_fixed(x) and s.is_fixed(y))
        or not (x.type.is_number and y.type.is_number)
    ):
        return generic(operator, a, b)
    if DOUBLE in (x.type, y.type):
        kind, operands = _promoted(a.kind, x, b.kind, y)
        return single(floating(kind, Op(operator, operands, DOUBLE)))
    value = Op(operator, (x, y), _exact_type(operator, x.type, y.type))
    if operator == "/":
        return result(xsd.DECIMAL, value)
    return single(Recipe(xsd.DECIMAL if xsd.DECIMAL in (a.kind, b.kind) else xsd.INTEGER, value))


def round_or_sign(function: str, a: Recipe) -> Binding:
    """NEGATE, PLUS, ABS, CEIL, FLOOR and ROUND."""
    x = typed(a)
    if x is None or s.is_fixed(x) or not x.type.is_number:
        return generic(function, a)
    kind = xsd.INTEGER if a.kind in xsd.INTEGER_RANGES else a.kind
    signed = function in ("NEGATE", "ABS")
    if x.type == DOUBLE:
        return single(floating(kind, x if function == "PLUS" else Op(function, (x,), DOUBLE)))
    if function == "PLUS" or (kind == xsd.INTEGER and not signed):
        return single(Recipe(kind, x))
    return single(Recipe(kind, Op(function, (x,), _exact_type("+", x.type, INT))))


def is_numeric(a: Recipe) -> Binding:
    if (x := typed(a)) is not None:
        return settled(TRUE if x.type.is_number else FALSE)
    return generic("ISNUMERIC", a) if a.general or a.kind.startswith(xsd.XSD) else settled(FALSE)


def part_of_time(function: str, a: Recipe) -> Binding:
    """YEAR to MINUTES."""
    x = typed(a)
    types = (
        ("timestamp", "instant", "date") if function in ("YEAR", "MONTH", "DAY") else ("timestamp", "instant")
    )
    if x is None or s.is_fixed(x) or x.type.name not in types:
        return generic(function, a)
    return single(Recipe(xsd.INTEGER, Op(function, (x,), INT)))


def cast_number(datatype: str, a: Recipe) -> Binding:
    x = typed(a)
    if x is not None and datatype in (xsd.FLOAT, xsd.DOUBLE):
        x = (s.args_of(x, "text") or s.args_of(x, xsd.STRING) or (x,))[
            0
        ]  # a number's text reads back as it was
    if x is not None and not s.is_fixed(x) and x.type.is_number:
        if datatype in (xsd.FLOAT, xsd.DOUBLE):
            return single(floating(datatype, x))
        if a.kind in xsd.INTEGER_RANGES or (datatype == a.kind == xsd.DECIMAL):
            return single(Recipe(datatype, x))
    return generic(datatype, a)


def cast_string(a: Recipe) -> Binding:
    x = typed(a)
    if a.kind == IRI or (x is not None and (x.type == TEXT or x.type.is_exact_number)):
        return single(Recipe(xsd.STRING, s.text(x or a.value)))
    if x is not None and a.kind == xsd.DOUBLE and not s.is_fixed(x):
        return single(Recipe(xsd.STRING, Op(xsd.STRING, (x,), TEXT)))
    return generic(xsd.STRING, a)
