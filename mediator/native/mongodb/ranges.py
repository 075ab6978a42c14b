"""The stored values for which a comparison or a search may hold. This runs on a query's constants."""

import math
import re
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from mediator.native.mongodb import values
from mediator.native.mongodb.tables import Document
from mediator.native.mongodb.values import DAY_MILLISECONDS, KINDS, NUMBERS, DateValue, Reading
from mediator.plan import regexes
from mediator.sparql.functions.moments import Moment, parse_moment
from mediator.sparql.functions.values import value_of
from mediator.terms import vocabulary as xsd
from mediator.terms.term import unpack

OPERATORS = {"=": "$eq", "<": "$lt", "<=": "$lte", ">": "$gt", ">=": "$gte"}
_SPELT = frozenset({"string", "objectId", "binary"})
"""Kinds whose natural term may be a string, and whose text may look like anything else's."""
WIDEST_ZONE = 14 * 3_600_000
_LONGEST_PATTERN = 8000
_FEW_KEYS = 20
_SEARCHES = {"CONTAINS": "{}", "STRSTARTS": "^{}", "STRENDS": r"{}\z"}
_PUNCTUATION = re.compile(r"[\x00-\x1f]|[\\.^$|?*+(){}\[\]]")
_REPEAT = re.compile(r"\\.|\[[^]]*\]|([?*+{])")


class Subject(NamedTuple):
    """How a condition sees a stored value."""

    label: str | None
    """The datatype that goes with its lexical form, or None for its natural term."""
    reading: Reading
    collated: bool


class Range(NamedTuple):
    """At least the values that pass, and of the `exact` kinds no others."""

    parts: dict[str, list[Document]]
    """For each kind that may pass, or "number", the operators that its values must all meet."""
    exact: frozenset[str]
    """Besides those that are not among the parts."""
    near: bool = False
    """Whether its strings exclude the part "far", which is days in years of five digits or more."""


def _whole(kinds: Iterable[str]) -> dict[str, list[Document]]:
    return {"number" if kind in NUMBERS else kind: [] for kind in sorted(kinds)}


ANYTHING = Range(_whole(KINDS), frozenset())


def _around(operator: str, number: float) -> Document:
    """Strict bounds let in each decimal that rounds to a double in range, and no other double."""
    below, above = math.nextafter(number, -math.inf), math.nextafter(number, math.inf)
    bounds = {"<=": {"$lt": above}, ">=": {"$gt": below}, "=": {"$gt": below, "$lt": above}}
    return bounds.get(operator) or {OPERATORS[operator]: number}


def _numbers(operator: str, subject: Subject, number: int | Decimal | float) -> Range:
    if not Decimal(number).is_finite() or abs(Decimal(number)) > 10**300:
        return ANYTHING
    near = float(number)
    if isinstance(number, float) or subject.label == xsd.DOUBLE:
        bounds, exact = _around(operator, near), {"double", "int"}
    elif near == number == Decimal(repr(near)) and abs(near) < 2**53:
        bounds, exact = {OPERATORS[operator]: near}, set(NUMBERS)
    else:
        bounds = _around(operator[0] + "=" * (operator != "="), near)
        exact = set() if near.is_integer() else {"int"}
    if abs(near) >= 2**53:
        exact.discard("int")
    if subject.label is None:
        return Range({"number": [bounds]}, frozenset(exact))
    # Under any other label a number may be ill-formed.
    fitting = {xsd.DOUBLE: {"int", "double"}, xsd.DECIMAL: {"int"}, xsd.INTEGER: {"int"}}
    return Range({"number": [bounds], **_whole(_SPELT)}, frozenset(exact & fitting.get(subject.label, set())))


def _between(operator: str, first: int, after: int) -> list[Document]:
    """The dates that stand so to a span of milliseconds."""
    bounds = {
        "=": {"$gte": first, "$lt": after},
        "<": {"$lt": first},
        "<=": {"$lt": after},
        ">": {"$gte": after},
        ">=": {"$gte": first},
    }
    return [{name: DateValue(count) for name, count in bounds[operator].items()}]


def _spelt_moments(operator: str, moment: Moment) -> dict[str, list[Document]]:
    """Texts, which start with their day in some time zone. A year of five digits sorts anywhere."""
    day = date(moment.year, moment.month, moment.day)
    bounds = {"$gte": str(day - timedelta(3))} if operator[0] != "<" else {}
    if operator[0] != ">":
        return {"string": [bounds | {"$lt": str(day + timedelta(3))}]}
    return {"string": [bounds], "far": [{"$lt": bounds["$gte"], "$regex": "^[0-9]{5}"}]}


def _moments(operator: str, subject: Subject, moment: Moment) -> Range:
    if not 1 < moment.year < 9999:
        return ANYTHING
    count, whole = values.milliseconds(moment)
    spelt = {}
    if subject.label:
        spelt = _whole({"string"}) if subject.collated else _spelt_moments(operator, moment)
    if moment.datatype == xsd.DATE:
        if moment.zone is not None:
            return Range(spelt | _whole({"date"}), frozenset())
        dates = _between(operator, count, count + DAY_MILLISECONDS)
        return Range(spelt | {"date": dates}, frozenset({"date"} if subject.reading is Reading.DAY else ()))
    if moment.zone is None:
        if operator == "=":
            return Range(spelt, frozenset())
        operator, count = operator[0], count + WIDEST_ZONE * (1 if operator[0] == ">" else -1)
    return Range(spelt | {"date": _between(operator, count + (not whole), count + 1)}, frozenset({"date"}))


def _others(subject: Subject) -> dict[str, list[Document]]:
    """What else than strings a function of strings may take."""
    return _whole((KINDS if subject.label else _SPELT) - {"string"})


def compared(operator: str, subject: Subject, packed: str) -> Range:
    term = unpack(packed)
    value, label = value_of(term), subject.label
    if isinstance(value, bool):
        exact = Range({"bool": [{OPERATORS[operator]: value}]}, frozenset({"bool"}))
        return ANYTHING if label else exact
    if isinstance(value, str) and label in (None, xsd.STRING) and operator == "=":
        return equal_to(subject, value if label else packed)
    if isinstance(value, str) and label in (None, xsd.STRING) and not subject.collated:
        return Range({"string": [{OPERATORS[operator]: value}], **_others(subject)}, frozenset({"string"}))
    is_number = label in (None, xsd.DOUBLE, xsd.DECIMAL) or label in xsd.INTEGER_RANGES
    if is_number and isinstance(value, int | Decimal | float) and term.kind != xsd.FLOAT:
        return _numbers(operator, subject, value)
    if isinstance(value, Moment) and value.datatype == (label or xsd.DATE_TIME) in (xsd.DATE, xsd.DATE_TIME):
        return _moments(operator, subject, value)._replace(near=operator[0] != ">")
    return ANYTHING


def _escaped(found: re.Match[str]) -> str:
    return f"\\x{ord(found[0]):02x}" if found[0] < " " else "\\" + found[0]


def search_pattern(function: str, text: str, flags: str = "") -> tuple[str, bool] | None:
    """A regular expression that finds all that the function does, and whether it finds nothing else."""
    if len(text.encode(errors="replace")) > _LONGEST_PATTERN:
        return None
    if function in _SEARCHES:
        return _SEARCHES[function].format(_PUNCTUATION.sub(_escaped, text)), True
    if function == "REGEX":
        if plain := regexes.plain_search(text, flags):
            return search_pattern(*plain)
        return search_pattern("matches", portable) if (portable := regexes.portable(text, flags)) else None
    pattern = text.replace(regexes.END, r"\z")
    # After much backtracking the server gives up and says no, so long texts are left to the client.
    if sum(map(bool, _REPEAT.findall(pattern))) > 1:
        return rf"^[\s\S]{{100}}|{pattern}", False
    return pattern, True


def searched(function: str, subject: Subject, *packed: str) -> Range:
    terms = list(map(unpack, packed))
    if subject.label not in (None, xsd.STRING) or any(term.kind != xsd.STRING for term in terms):
        return ANYTHING
    if not (found := search_pattern(function, *(term.text for term in terms))):
        return ANYTHING
    return Range(
        {"string": [{"$regex": found[0]}], **_others(subject)}, frozenset({"string"} if found[1] else ())
    )


def _listed(found: Iterable[Any], exact: Iterable[str]) -> Range:
    parts: dict[str, list[Any]] = {}
    for value in found:
        parts.setdefault("number" if (kind := values.kind_of(value)) in NUMBERS else kind, []).append(value)
    return Range({kind: [{"$in": listed}] for kind, listed in parts.items()}, frozenset(exact))


def among(subject: Subject, wanted: Sequence[str]) -> Range:
    """Those with one of the lexical forms or, with no label, of the packed terms."""
    if subject.label is None:
        found = [value for packed in wanted for value in values.with_term(packed)]
    else:
        found = [value for text in wanted for value in values.with_text(text, subject.reading)]
    numbers = NUMBERS.intersection(map(values.kind_of, found))
    # 7, 7.0 and the decimal 7 are one value to MongoDB, three terms, and two lexical forms.
    alike = NUMBERS - {"double"} if subject.label and "double" not in numbers else numbers
    exact = (KINDS - NUMBERS - {"string"} if subject.collated else KINDS - NUMBERS) | (
        alike if subject.label or len(numbers) == 1 else frozenset()
    )
    if "double" in numbers and (len(numbers) > 1 or subject.reading is Reading.DECIMAL):
        exact -= NUMBERS
    if subject.reading is not Reading.DAY:
        return _listed(found, exact)
    result = _listed(found, exact - {"date"})
    if days := [values.milliseconds(x)[0] for text in wanted if (x := parse_moment(text, xsd.DATE))]:
        fits = max(map(abs, days)) < 2**62
        result.parts["date"] = _between("=", min(days), max(days) + DAY_MILLISECONDS) if fits else []
    return result


def roughly_among(subject: Subject, usual: frozenset[str], wanted: Sequence[str]) -> Range:
    """Of many keys, only the spellings of the usual kind are sent. Each value of another kind passes."""
    kinds = values.bracket(usual) if subject.label and len(wanted) > _FEW_KEYS else None
    if not kinds or (found := values.with_texts(wanted, kinds, subject.reading)) is None:
        return among(subject, wanted)
    (name,) = _whole(kinds)
    return Range(_whole(KINDS) | {name: [{"$in": found}]}, frozenset())


def equal_to(subject: Subject, wanted: str) -> Range:
    return among(subject, (wanted,))


def among_numbers(subject: Subject, packed: Sequence[str]) -> Range:
    numbers: list[Any] = [value_of(unpack(term)) for term in packed]
    if subject.label or not all(x is not None and abs(x) < 2**53 and float(x) == x for x in numbers):
        return ANYTHING
    return _listed(map(float, numbers), NUMBERS)


def intersection(*ranges: Range) -> Range:
    """One value must pass all the tests, and it has one kind."""
    first, *rest = ranges
    if not rest:
        return first
    parts = {}
    for name in {name: None for each in ranges for name in each.parts}:
        if None not in (found := [_part(each, name) for each in ranges]):
            parts[name] = [operators for part in found for operators in part or ()]
    return Range(parts, frozenset.intersection(*map(exact_kinds, ranges)))


def _part(found: Range, name: str) -> list[Document] | None:
    return found.parts.get("string" if name == "far" and name not in found.parts and not found.near else name)


def exact_kinds(found: Range) -> frozenset[str]:
    return found.exact.union(x for x in KINDS if ("number" if x in NUMBERS else x) not in found.parts)


def as_query(path: str, found: Range) -> Document:
    listed: list[Any] = []
    whole: set[str] = set()
    options: list[Document] = []
    for name, tests in found.parts.items():
        if not tests:
            whole |= NUMBERS if name == "number" else {name}
        elif len(tests) == 1 and "$in" in tests[0]:
            listed += tests[0]["$in"]
        else:
            merged = {operator: x for test in tests for operator, x in test.items()}
            apart = len(merged) < sum(map(len, tests))
            options.append({"$and": [{path: test} for test in tests]} if apart else {path: merged})
    if whole == KINDS:
        return {}
    if whole:
        options.append({path: {"$type": values.bson_types(whole)}})
    if listed or not options:
        options.append({path: {"$in": listed}})
    return options[0] if len(options) == 1 else {"$or": options}
