"""What an attribute's values mean, whatever they are stored as."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from mediator.terms import vocabulary as xsd
from mediator.terms.term import Term
from nl_frontend.schema import Kind
from nl_frontend.words import folded, word_lists

_KINDS: dict[str, Kind] = {
    **dict.fromkeys((*xsd.INTEGER_RANGES, xsd.DECIMAL, xsd.FLOAT, xsd.DOUBLE, xsd.XSD + "gYear"), "number"),
    **dict.fromkeys((xsd.DATE, xsd.DATE_TIME, xsd.DATE_TIME + "Stamp"), "date"),
    xsd.TIME: "time",
    xsd.BOOLEAN: "boolean",
}
_SPELLINGS: dict[Kind, re.Pattern[str]] = {
    "number": re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?"),
    "date": re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}([ T][0-9:.+Z-]+)?"),
    "time": re.compile(r"[0-2][0-9]:[0-5][0-9](:[0-9.]+)?"),
}
DATE_PARTS = r"^([0-9]+)[-/.]([0-9]+)[-/.]([0-9]+)([ T].*)?$"


def kind_of(datatype: str) -> Kind:
    return _KINDS.get(datatype, "text")


def meaning(datatypes: Collection[str], terms: Sequence[Term], declared: str) -> Kind:
    """Text is a number, a date or a time where all its values spell one, placeholders aside."""
    kinds = Counter(map(kind_of, datatypes))
    if len(kinds) == 1 and "text" not in kinds:
        return next(iter(kinds))
    if not (texts := _filled(terms)):
        return kind_of(declared)
    if date_layout(terms):
        return "date"
    for kind, spelling in _SPELLINGS.items():
        if all(spelling.fullmatch(text) for text in texts):
            return kind
    typed = Counter(kind_of(term.kind) for term in terms)
    return typed.most_common(1)[0][0]


def date_layout(terms: Sequence[Term]) -> str:
    """The order of year, month and day, if only one fits and the texts need reading to be compared."""
    if all(_SPELLINGS["date"].fullmatch(term.text) for term in terms):
        return ""
    matches = [re.match(DATE_PARTS, text) for text in _filled(terms)]
    fitting = [
        layout
        for layout in ("ymd", "mdy", "dmy")
        if all(match and _is_day(**dict(zip(layout, match.groups(), strict=False))) for match in matches)
    ]
    return fitting[0] if len(fitting) == 1 else ""


def _is_day(y: str, m: str, d: str) -> bool:
    return len(y) == 4 and len(m + d) <= 4 and 0 < int(m) <= 12 and 0 < int(d) <= 31


def _filled(terms: Sequence[Term]) -> list[str]:
    blank = set(word_lists()["blank"])
    return [term.text for term in terms if folded(term.text) not in blank]
