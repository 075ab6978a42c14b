"""Expressions over raw columns. NULL stands for unbound and for error, so the logic is SQL's.

An `Op` named in lower case is one of these:

    and, or, not, coalesce   as in SQL
    bound(x), is_true(x)     x IS NOT NULL; x IS TRUE
    case(c1, v1, ..., else)  the value after the first true condition
    same(a, b)               the two, of one type, have the same lexical form (for TERM: are one term)
    one_of(x, array)         x is the same as an element of a fixed array
    hint(c)                  true; as a whole condition of a node, it lets a source drop rows where c is not
    text(x)                  the canonical lexical form; of a TERM, its text
    kind(t), pack(k, s)      a TERM's kind; the TERM of a kind and a text
    concat(...), encode(s)   texts joined; a text made IRI-safe
    cast(x)                  the same number in the op's type: a wider exact one, or DOUBLE
    shortest_single(x)       the DOUBLE that has the lexical form of x, which is a `single`, as an xsd:float
    matches(s, regex)        a search for a regular expression from `plan.regexes`
    sort_key(t)              bytes in the order of ORDER BY
    tag, resolve, single, in_zone, unwrap, day_of, midnight, shortest_decimal   as in `plan.conversions`

Any other name is a SPARQL operator or function, as in `sparql.algebra.Call`, and means exactly what the
reference evaluator computes. An argument that is not a TERM stands for a literal of its natural datatype.
Of comparisons there are only "=", "<" and "<=". "IN" takes a fixed array of TERMs, all exact numbers.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Mapping
from itertools import count
from typing import TypeAlias

from mediator.plan.catalogue import Field
from mediator.plan.parameters import Const, Param, derive, observe
from mediator.terms.encoding import encode as encode_text
from mediator.terms.lexical import format_value
from mediator.terms.term import unpack
from mediator.terms.types import BOOL, DOUBLE, TERM, TEXT, Type

_serials = count()


class Column:
    """Arms of a union may share a column. Otherwise one node makes it, and only that node."""

    __slots__ = ("field", "serial", "type")

    def __init__(self, type: Type, field: Field | None = None) -> None:
        self.type = type
        self.field = field
        self.serial = next(_serials)

    @property
    def columns(self) -> frozenset[Column]:
        return frozenset((self,))

    def __repr__(self) -> str:
        return f"{self.field.name if self.field else 'c'}#{self.serial}"


class Op:
    __slots__ = ("_hash", "args", "columns", "depth", "name", "size", "type")

    def __init__(self, name: str, args: tuple[Scalar, ...], type: Type) -> None:
        self.name = name
        self.args = args
        self.type = type
        self.columns: frozenset[Column] = columns_of(args)
        self.size: int = 1 + sum(arg.size if isinstance(arg, Op) else 1 for arg in args)
        self.depth: int = 1 + max((arg.depth for arg in args if isinstance(arg, Op)), default=0)
        self._hash = hash((name, args))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Op)
            and self._hash == other._hash
            and (self.name, self.args, self.type) == (other.name, other.args, other.type)
        )

    def __repr__(self) -> str:
        return f"{self.name}{self.args}"


Scalar: TypeAlias = Column | Const | Param | Op

TRUE = Const(True, BOOL)
FALSE = Const(False, BOOL)
UNKNOWN = Const(None, BOOL)
VOLATILE = frozenset({"RAND", "UUID", "STRUUID", "BNODE"})
_LENIENT = frozenset({"and", "or", "bound", "is_true", "case", "coalesce", "hint"})
_TOTAL = {
    "not",
    "same",
    "one_of",
    "text",
    "kind",
    "pack",
    "concat",
    "encode",
    "tag",
    "resolve",
    "cast",
    "single",
    "shortest_single",
}


def columns_of(scalars: Iterable[Scalar]) -> frozenset[Column]:
    found: set[Column] = set()
    for scalar in scalars:
        if isinstance(scalar, Column):
            found.add(scalar)
        else:
            found |= scalar.columns
    return frozenset(found)


def in_order(columns: Iterable[Column]) -> tuple[Column, ...]:
    return tuple(sorted(columns, key=operator.attrgetter("serial")))


def args_of(scalar: Scalar, name: str) -> tuple[Scalar, ...]:
    """The arguments if the scalar is that op, else none."""
    return scalar.args if isinstance(scalar, Op) and scalar.name == name else ()


def is_fixed(scalar: Scalar) -> bool:
    return isinstance(scalar, Const | Param)


def is_simple(scalar: Scalar) -> bool:
    """Whether a native query may repeat it. Repeating any scalar would double the query at each level."""
    return not isinstance(scalar, Op) or scalar.depth <= 2


def is_null(scalar: Scalar) -> bool:
    return isinstance(scalar, Const) and scalar.value is None


def required(scalar: Scalar) -> set[Scalar]:
    """The scalar and those parts of it that make it NULL when they are."""
    # In SQL, NULL is not among no values, rather than unknown.
    if isinstance(scalar, Op) and scalar.name not in _LENIENT and scalar.name not in ("one_of", "IN"):
        return {scalar}.union(*map(required, scalar.args))
    return {scalar}


def present(conditions: Iterable[Scalar]) -> set[Scalar]:
    """Scalars that are not NULL where all the conditions are true."""
    return set().union(
        *(required((args_of(c, "bound") or args_of(c, "one_of") or (c,))[0]) for c in conditions)
    )


def conjuncts(condition: Scalar) -> tuple[Scalar, ...]:
    """Conditions that are all true exactly where this one is."""
    if parts := args_of(condition, "and") or args_of(condition, "is_true"):
        return tuple(c for part in parts for c in conjuncts(part))
    if (arms := args_of(condition, "case")) and all(x in (FALSE, UNKNOWN) for x in (*arms[3::2], arms[-1])):
        return conjuncts(arms[0]) + conjuncts(arms[1])
    return () if condition == TRUE else (FALSE if condition == UNKNOWN else condition,)


def _connect(name: str, neutral: Const, absorbing: Const, parts: Iterable[Scalar]) -> Scalar:
    flat = dict.fromkeys(x for part in parts for x in args_of(part, name) or (part,))
    flat.pop(neutral, None)
    if absorbing in flat:
        return absorbing
    return Op(name, tuple(flat), BOOL) if len(flat) > 1 else next(iter(flat), neutral)


def and_(*parts: Scalar) -> Scalar:
    return _connect("and", TRUE, FALSE, parts)


def or_(*parts: Scalar) -> Scalar:
    return _connect("or", FALSE, TRUE, parts)


def not_(x: Scalar) -> Scalar:
    if isinstance(x, Const):
        return x if x.value is None else Const(not x.value, BOOL)
    return (args_of(x, "not") or (Op("not", (x,), BOOL),))[0]


def bound(x: Scalar) -> Scalar:
    if not isinstance(x, Column | Op):
        return FALSE if is_null(x) else TRUE
    if isinstance(x, Op) and x.name in _TOTAL:
        return and_(*map(bound, x.args))
    return TRUE if isinstance(x, Op) and x.name in ("bound", "is_true", "hint") else Op("bound", (x,), BOOL)


def is_true(x: Scalar) -> Scalar:
    if parts := args_of(x, "and"):
        return and_(*map(is_true, parts))
    return FALSE if is_null(x) else x if bound(x) == TRUE else Op("is_true", (x,), BOOL)


def case(arms: Iterable[tuple[Scalar, Scalar]], otherwise: Scalar) -> Scalar:
    kept: list[tuple[Scalar, Scalar]] = []
    for when, value in arms:
        if when == TRUE:
            otherwise = value
            break
        if when not in (FALSE, UNKNOWN):
            kept.append((when, value))
    while kept and kept[-1][1] == otherwise:
        kept.pop()
    if len({value for _, value in kept}) == 1:
        when, value = or_(*(when for when, _ in kept)), kept[0][1]
        if is_null(otherwise):
            implied = {Op("bound", (x,), BOOL) for x in required(value)}
            when = and_(*(c for c in conjuncts(when) if c not in implied))
        if when == TRUE:
            return value
        kept = [(when, value)]
    return Op("case", (*(x for arm in kept for x in arm), otherwise), otherwise.type) if kept else otherwise


def only_if(when: Scalar, value: Scalar) -> Scalar:
    return case([(when, value)], Const(None, value.type))


def coalesce(*parts: Scalar) -> Scalar:
    kept: list[Scalar] = []
    for part in parts:
        if not is_null(part):
            kept.append(part)
        if bound(part) == TRUE:
            break
    return Op("coalesce", tuple(kept), parts[0].type) if len(kept) > 1 else (kept or parts)[0]


def same(a: Scalar, b: Scalar) -> Scalar:
    if is_null(a) or is_null(b):
        return UNKNOWN
    if is_fixed(a) and is_fixed(b):
        return Const(observe(operator.eq, text_or_term(a), text_or_term(b)), BOOL)
    return Op("same", (b, a) if is_fixed(a) else (a, b), BOOL)


def text_or_term(x: Scalar) -> Scalar:
    return x if x.type == TERM else text(x)


def _strict(name: str, type: Type, function: Callable[..., object], *args: Scalar) -> Scalar:
    if any(map(is_null, args)):
        return Const(None, type)
    return derive(function, type, *args) if all(map(is_fixed, args)) else Op(name, args, type)


def _text_of(packed: str) -> str:
    return unpack(packed).text


def _kind_of(packed: str) -> str:
    return unpack(packed).kind


def _join(*texts: str) -> str:
    return "".join(texts)


def text(x: Scalar) -> Scalar:
    if x.type == TEXT:
        return x
    if x.type == TERM:
        return packed[1] if (packed := args_of(x, "pack")) else _strict("text", TEXT, _text_of, x)
    if is_fixed(x) and not is_null(x):
        return derive(format_value, TEXT, x, x.type)
    return _strict("text", TEXT, str, x)


def kind(x: Scalar) -> Scalar:
    return packed[0] if (packed := args_of(x, "pack")) else _strict("kind", TEXT, _kind_of, x)


def pack(kind: Scalar, text: Scalar) -> Scalar:
    return _strict("pack", TERM, "{} {}".format, kind, text)


def as_term(x: Scalar) -> Scalar:
    return x if x.type == TERM else pack(Const(x.type.datatype, TEXT), text(x))


def concat(*parts: Scalar) -> Scalar:
    flat: list[Scalar] = []
    for part in (x for given in parts for x in args_of(given, "concat") or (given,)):
        if flat and is_fixed(flat[-1]) and is_fixed(part):
            flat[-1] = _strict("concat", TEXT, _join, flat[-1], part)
        elif part != Const("", TEXT):
            flat.append(part)
    return flat[0] if len(flat) == 1 else _strict("concat", TEXT, _join, *flat)


def is_iri_safe(type: Type) -> bool:
    """Whether no lexical form of the type needs percent-encoding."""
    return type.is_number or type.name in ("bool", "date", "binary")


def encode(x: Scalar) -> Scalar:
    raw = args_of(x, "text")
    return x if raw and is_iri_safe(raw[0].type) else _strict("encode", TEXT, encode_text, x)


def _unchanged(value: object) -> object:
    return value


def cast(x: Scalar, type: Type) -> Scalar:
    return x if x.type == type else _strict("cast", type, float if type == DOUBLE else _unchanged, x)


def hint(condition: Scalar) -> Scalar:
    settled = isinstance(condition, Const) or args_of(condition, "hint")
    return condition if settled else Op("hint", (condition,), BOOL)


_BUILDERS: dict[str, Callable[..., Scalar]] = {
    "and": and_,
    "or": or_,
    "not": not_,
    "case": lambda *args: case(zip(args[:-1:2], args[1::2], strict=True), args[-1]),
    **{f.__name__: f for f in (bound, is_true, coalesce, same, text, kind, pack, concat, encode, hint)},
}


def rebuild(op: Op, args: Iterable[Scalar]) -> Scalar:
    """The op over other arguments, simplified."""
    args = tuple(args)
    if op.name in _BUILDERS:
        return _BUILDERS[op.name](*args)
    if op.name not in _LENIENT and any(map(is_null, args)):
        return Const(None, op.type)
    return cast(args[0], op.type) if op.name == "cast" else Op(op.name, args, op.type)


def substitute(scalar: Scalar, replacements: Mapping[Scalar, Scalar] | Mapping[Column, Scalar]) -> Scalar:
    if (replaced := replacements.get(scalar)) is not None:  # type: ignore[arg-type]
        return replaced
    if not isinstance(scalar, Op):
        return scalar
    args = tuple(substitute(arg, replacements) for arg in scalar.args)
    return scalar if all(map(operator.is_, args, scalar.args)) else rebuild(scalar, args)
