"""Cypher expressions with the types that they may have, and the texts, identities and order of their terms.

A scalar of type TEXT stands for its value's lexical form, and one of type TERM for its natural term, so
most values stay just as they are stored. Note that `null IS :: T` is true for any T.
"""

import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

from mediator.native.cypher import stored as t
from mediator.native.cypher.patterns import NAME, quote
from mediator.native.cypher.stored import Types
from mediator.native.cypher.tables import Index, Kind, Property
from mediator.terms.encoding import UNRESERVED

ENCODED: Types = frozenset({"MAP"})
"""What only the adapter can read: a term of any kind, or the parts of a sum."""
Forms: TypeAlias = dict[str | tuple[str, ...], str]
"""Cypher by type, in which `{v}` stands for the value."""
_HIDDEN = re.compile(rf"coalesce\(([nr][0-9]+)\)(\.{NAME})")
_DATED = (t.DATE, t.LOCAL_DATETIME, t.ZONED_DATETIME)


class Origin(NamedTuple):
    """A single-valued property, or with no name the id, of the element that a variable holds."""

    variable: Hashable
    kinds: tuple[Kind, ...]
    name: str | None


@dataclass(frozen=True, slots=True)
class Value:
    cypher: str
    types: Types
    pending: bool = False
    """Whether it may still be a list, which stands for a row for each distinct element."""
    present: bool = False
    """Whether it is known to be neither null nor an empty list."""
    stored: Property | None = None
    index: Index | None = None
    origin: Origin | None = None
    reading: t.Reading | None = None
    """How it must still be respelt."""

    @property
    def bare(self) -> str:
        """As an index knows it, which will do for a comparison."""
        return found[1] + found[2] if (found := _HIDDEN.fullmatch(self.cypher)) else self.cypher


def property_of(variable: str, name: str, *, is_sought: bool) -> str:
    """After a seek for 7, the server says that the property is 7 though it is 7.0, unless this hides it."""
    return f"coalesce({variable}).{quote(name)}" if is_sought else f"{variable}.{quote(name)}"


def typed(cypher: str, *types: str) -> Value:
    return Value(cypher, frozenset(types))


def boolean(cypher: str) -> Value:
    return typed(f"({cypher})", t.BOOLEAN)


def switch(value: Value, forms: Forms, otherwise: str = "null") -> str:
    """The form for each value's type. Those for types that it can't have are left out."""
    arms: dict[str, set[str]] = {}
    for names, form in forms.items():
        if possible := value.types.intersection([names] if isinstance(names, str) else names):
            arms.setdefault(form, set()).update(possible)
    if value.types == set().union(*arms.values()) and arms:
        otherwise = arms.popitem()[0]
    whens = "".join(f"WHEN {{v}} IS :: {t.spelt(names)} THEN {form} " for form, names in arms.items())
    whole = f"CASE {whens}{f'ELSE {otherwise} ' * (otherwise != 'null')}END" if arms else otherwise
    return whole.replace("{v}", value.cypher)


def _if_present(form: str) -> str:
    """For a form that fails on null."""
    return f"CASE WHEN {{v}} IS NOT NULL THEN {form} END"


UTC = _if_present("datetime({datetime: {v}, timezone: 'Z'})")
# Java writes a double canonically, except between these bounds, where it uses no exponent.
_DOUBLE_TEXT = (
    "CASE WHEN {v} = 0 THEN '0.0E0' WHEN abs({v}) >= 1e-3 AND abs({v}) < 1e7 THEN "
    "[d IN [btrim(replace(toString({v}), '.', ''), '-0')] | CASE WHEN {v} < 0 THEN '-' ELSE '' END "
    "+ left(d, 1) + '.' + CASE size(d) WHEN 1 THEN '0' ELSE substring(d, 1) END + 'E' "
    "+ (size([e IN range(-2, 6) WHERE toFloat('1e' + e) <= abs({v})]) - 3)][0] "
    "ELSE replace(toString({v}), 'Infinity', 'INF') END"
)
_POINT_TEXT = (
    f"CASE WHEN {{v}}.srid < 7000 THEN '' ELSE '<{t.CRS}' + {{v}}.srid + '/> ' END "
    "+ CASE WHEN {v}.srid IN [4979, 9157] THEN 'POINT Z (' + {v}.x + ' ' + {v}.y + ' ' + {v}.z "
    "ELSE 'POINT (' + {v}.x + ' ' + {v}.y END + ')'"
)
_DURATION_TEXT = "CASE WHEN toString({v}) CONTAINS '-' THEN '-' ELSE '' END + replace(toString({v}), '-', '')"


def lexical(value: Value) -> str:
    """The string that is the value's lexical form."""
    forms: Forms = {
        t.STRING: "{v}",
        (t.INTEGER, t.BOOLEAN, t.DATE, t.LOCAL_DATETIME, t.LOCAL_TIME, t.ZONED_TIME): "toString({v})",
        t.FLOAT: _DOUBLE_TEXT,
        t.ZONED_DATETIME: f"toString({UTC})",
        t.DURATION: f"({_DURATION_TEXT})",
        t.POINT: f"({_POINT_TEXT})",
    }
    return switch(value, forms)


_DECIMAL_TEXT = _if_present(
    "[p IN [split(toString(abs({v})), 'E') + '0'] | "
    "[z IN [reduce(o = '', i IN range(0, abs(toInteger(p[1]))) | o + '0')] | "
    "CASE WHEN {v} + 0.0 < 0 THEN '-' ELSE '' END + CASE WHEN NOT p[0] CONTAINS '.' "
    "THEN replace(p[0], 'Infinity', 'INF') ELSE rtrim(rtrim(CASE WHEN p[1] = '0' THEN p[0] "
    "WHEN p[1] STARTS WITH '-' THEN '0.' + substring(z, 2) + replace(p[0], '.', '') "
    "ELSE left(replace(p[0], '.', '') + z, size(z)) + '.' + substring(replace(p[0], '.', '') + z, size(z)) "
    "END, '0'), '.') END][0]][0]"
)
_RESPELLINGS = {
    t.Reading.DECIMAL: ({t.FLOAT: _DECIMAL_TEXT}, t.STRING),
    t.Reading.DAY: ({t.LOCAL_DATETIME: "date({v})", t.ZONED_DATETIME: f"date({UTC})"}, t.DATE),
    t.Reading.MOMENT: ({t.DATE: _if_present("localdatetime({date: {v}})")}, t.LOCAL_DATETIME),
}


def respelt(value: Value) -> Value:
    if value.reading is None:
        return value
    forms, type = _RESPELLINGS[value.reading]
    if value.types.isdisjoint(forms):
        return replace(value, reading=None)
    cypher = switch(value, dict(forms.items()), "{v}")
    return Value(cypher, value.types.difference(forms) | {type}, present=value.present, stored=value.stored)


def as_string(value: Value) -> Value:
    return value if value.types == t.STRINGS else Value(lexical(value), t.STRINGS, present=value.present)


def datatype(value: Value) -> str:
    forms: Forms = {name: f"'{iri}'" for name, iri in t.DATATYPES.items()}
    return unless_null(value, switch(value, forms))


def unless_null(value: Value, cypher: str) -> str:
    return cypher if value.present else f"CASE WHEN {value.cypher} IS NOT NULL THEN {cypher} END"


def is_one_family(types: Types) -> bool:
    """Whether values of these types have the same text only if they are the same term."""
    return t.STRING not in types or len(types) == 1


def identity(value: Value) -> str:
    """Equal exactly where terms are. To Cypher 7 is 7.0, NaN is not NaN, and an instant has many zones."""
    forms: Forms = {
        t.ZONED_DATETIME: UTC,
        t.FLOAT: "CASE WHEN {v} = {v} THEN [{v}] WHEN {v} <> {v} THEN ['NaN'] END",
    }
    return switch(value, forms, "{v}")


def from_identity(variable: str, types: Types) -> str:
    if t.FLOAT not in types:
        return variable
    number = f"toFloat({variable}[0])"
    return (
        number
        if len(types) == 1
        else f"CASE WHEN {variable} IS :: LIST<ANY> THEN {number} ELSE {variable} END"
    )


def _respelt(string: str, kept: str, other: str) -> str:
    """The string with each character `c` that is not of the class `kept` replaced."""
    characters = "[i IN range(0, size(s) - 1) | substring(s, i, 1)]"
    each = f"CASE WHEN c =~ '[{kept}]' THEN c ELSE {other} END"
    whole = f"CASE WHEN NOT s =~ '[{kept}]*' THEN reduce(o = '', c IN {characters} | o + {each}) ELSE s END"
    return f"[s IN [{string}] | {whole}][0]"


def by_code_point(string: str) -> str:
    """Sorts as the string does by code point, although the server may compare UTF-16 units."""
    return _respelt(string, r"\\x00-\\x{FFFE}", r"CASE c WHEN '\uFFFF' THEN c + ' ' ELSE '\uFFFF~' + c END")


def as_if_encoded(string: str) -> str:
    """Sorts as the IRI-safe string does: escapes start with %, and go in the order of their characters."""
    kept = "".join(c if c.isascii() else f"\\x{{{ord(c):X}}}" for c in UNRESERVED)
    return _respelt(string, kept.replace("\\", "\\\\"), "'%' + c")


def _instant(types: Iterable[str]) -> Forms:
    forms = {
        t.DATE: _if_present("datetime({date: {v}, timezone: 'Z'})"),
        t.LOCAL_DATETIME: UTC,
        t.ZONED_DATETIME: UTC,
        t.LOCAL_TIME: _if_present("datetime({date: DAY, time: {v}, timezone: 'Z'})"),
        t.ZONED_TIME: _if_present("datetime({datetime: datetime({date: DAY, time: {v}}), timezone: 'Z'})"),
    }
    return {name: forms[name].replace("DAY", "date('1972-12-31')") for name in types}


def order_key(value: Value) -> str:
    """In Cypher's order as the term is in SPARQL's, with equal keys for equal values. Null stays null."""
    if value.types in ({t.INTEGER}, {t.BOOLEAN}, {t.DATE}, {t.LOCAL_DATETIME}, {t.LOCAL_TIME}):
        return value.cypher
    ranks: list[Forms] = [
        {t.INTEGER: "{v}", t.FLOAT: "({v} + 0.0)"},
        _instant(_DATED),
        _instant((t.LOCAL_TIME, t.ZONED_TIME)),
        {t.DURATION: "(localdatetime('1696-09-01T00:00') + {v})"},
        {t.STRING: by_code_point("{v}")},
        {t.BOOLEAN: "{v}"},
        {t.POINT: _POINT_TEXT},
    ]
    ranks = [forms for forms in ranks if not value.types.isdisjoint(forms)]
    if len(ranks) == 1:
        return switch(value, ranks[0])
    ranked = {name: f"[{rank}, {form}]" for rank, forms in enumerate(ranks) for name, form in forms.items()}
    return unless_null(value, switch(value, ranked))
