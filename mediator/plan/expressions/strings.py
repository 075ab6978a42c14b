"""Functions of terms' parts and of strings."""

from operator import getitem

from mediator.plan import regexes
from mediator.plan import scalars as s
from mediator.plan.equality import equal
from mediator.plan.expressions.operators import settled
from mediator.plan.expressions.values import generic, is_string, typed
from mediator.plan.parameters import Const, attempt, derive, observe
from mediator.plan.recipes import ANY, ANY_LITERAL, UNBOUND, Binding, Recipe, constant, single
from mediator.plan.scalars import FALSE, TRUE, Op, Scalar
from mediator.terms import vocabulary as xsd
from mediator.terms.term import BLANK, IRI, iri, literal
from mediator.terms.types import BOOL, INT, TEXT


def _language_column(a: Recipe) -> Scalar | None:
    """The tag, where a mapping takes it from the data."""
    parts = s.args_of(s.kind(a.value), "concat") if a.general else ()
    return s.concat(*parts[1:]) if parts and parts[0] == Const("@", TEXT) else None


def _has_kind(a: Recipe, kind: str) -> Scalar:
    if a.kind == ANY:
        return s.same(s.kind(a.value), Const(kind, TEXT))
    return TRUE if a.kind == kind else FALSE


def is_iri(a: Recipe) -> Binding:
    return settled(_has_kind(a, IRI))


def is_blank(a: Recipe) -> Binding:
    return settled(_has_kind(a, BLANK))


def is_literal(a: Recipe) -> Binding:
    return settled(s.not_(s.or_(_has_kind(a, IRI), _has_kind(a, BLANK))))


def lexical_form(a: Recipe) -> Binding:
    return Binding.of([Recipe(xsd.STRING, s.text(a.value), s.not_(_has_kind(a, BLANK)))])


def language(a: Recipe) -> Binding:
    if a.general:
        return single(Recipe(xsd.STRING, tag)) if (tag := _language_column(a)) else generic("LANG", a)
    return UNBOUND if a.kind in (IRI, BLANK) else single(constant(literal(a.kind[1:] * (a.kind[0] == "@"))))


def datatype(a: Recipe) -> Binding:
    if a.general:
        return generic("DATATYPE", a)
    if a.kind in (IRI, BLANK):
        return UNBOUND
    return single(constant(iri(xsd.LANG_STRING if a.kind[0] == "@" else a.kind)))


def language_matches(tag: Recipe, wanted: Recipe) -> Binding:
    if not (s.args_of(tag.value, "tag") and wanted.kind == xsd.STRING and s.is_fixed(wanted.value)):
        return generic("LANGMATCHES", tag, wanted)
    if observe("*".__eq__, wanted.value):
        return settled(TRUE)
    folded = derive(str.lower, TEXT, wanted.value)
    narrower = Op("STRSTARTS", (tag.value, s.concat(folded, Const("-", TEXT))), BOOL)
    return settled(s.or_(equal(tag.value, folded), narrower))


def _string(a: Recipe) -> Scalar | None:
    """The text of a string, with or without a language, that is not a constant."""
    known = is_string(a.kind) or (a.kind == ANY_LITERAL and _language_column(a))
    return s.text(a.value) if known and not s.is_fixed(a.value) else None


def search(function: str, a: Recipe, b: Recipe) -> Binding:
    """CONTAINS, STRSTARTS and STRENDS."""
    if (text := _string(a)) and is_string(b.kind) and b.kind in (xsd.STRING, a.kind):
        return settled(Op(function, (text, s.text(b.value)), BOOL))
    return generic(function, a, b)


def regex(a: Recipe, *rest: Recipe) -> Binding:
    if all(x.kind == xsd.STRING and s.is_fixed(x.value) for x in rest) and (text := _string(a)):
        pattern, flags = rest[0].value, rest[1].value if rest[1:] else ""
        if plain := attempt(regexes.plain_search, TEXT, pattern, flags):
            return settled(Op(observe(getitem, plain, 0), (text, derive(getitem, TEXT, plain, 1)), BOOL))
        if portable := attempt(regexes.portable, TEXT, pattern, flags):
            return settled(Op("matches", (text, portable), BOOL))
    return generic("REGEX", a, *rest)


def length(a: Recipe) -> Binding:
    return (
        single(Recipe(xsd.INTEGER, Op("STRLEN", (text,), INT)))
        if (text := _string(a))
        else generic("STRLEN", a)
    )


def change_case(function: str, a: Recipe) -> Binding:
    if is_string(a.kind) and (text := _string(a)):
        return single(Recipe(a.kind, Op(function, (text,), TEXT)))
    return generic(function, a)


def _is_modest(number: int) -> bool:
    return 1 <= number < 2**30


def substring(a: Recipe, *bounds: Recipe) -> Binding:
    numbers = [x for recipe in bounds if (x := typed(recipe)) and x.type == INT and s.is_fixed(x)]
    text = _string(a) if is_string(a.kind) else None
    if text and len(numbers) == len(bounds) and all(observe(_is_modest, x) for x in numbers):
        return single(Recipe(a.kind, Op("SUBSTR", (text, *numbers), TEXT)))
    return generic("SUBSTR", a, *bounds)


def concatenate(*parts: Recipe) -> Binding:
    kinds = {part.kind for part in parts}
    columns = [column for part in parts for column in part.value.columns]
    # Only the reference evaluator limits a text that doubles at each level.
    if not all(map(is_string, kinds)) or len(set(columns)) < len(columns) or not columns:
        return generic("CONCAT", *parts)
    kind = kinds.pop() if len(kinds) == 1 else xsd.STRING
    return single(Recipe(kind, s.concat(*(s.text(part.value) for part in parts))))
