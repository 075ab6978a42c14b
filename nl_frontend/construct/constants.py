"""Fits the question's constants to what they are compared with, as that is stored."""

import calendar
import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from mediator.errors import QueryError
from mediator.terms import vocabulary as xsd
from mediator.terms.encoding import encode
from mediator.terms.term import IRI, Term, iri, literal
from nl_frontend.construct.spelling import Spelling
from nl_frontend.form import Operator, Unit
from nl_frontend.index import Index
from nl_frontend.index.kinds import DATE_PARTS, kind_of
from nl_frontend.links import Value
from nl_frontend.schema import Attribute, Kind
from nl_frontend.words import folded, spellings, word_lists

_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_SEARCHES = {"contains": "CONTAINS", "lacks": "!CONTAINS", "starts": "STRSTARTS", "ends": "STRENDS"}


class UnfitError(QueryError):
    """A constant can't be a value of what it is compared with."""


class Operand(NamedTuple):
    text: str
    """An expression that gives the value as it is stored."""
    kind: Kind = "number"
    datatype: str = xsd.DECIMAL
    attribute: Attribute | None = None


class Constants:
    def __init__(self, index: Index, spelling: Spelling) -> None:
        self._index = index
        self._spelling = spelling

    def number(self, operand: Operand) -> str:
        """What spells no number becomes unbound."""
        if kind_of(operand.datatype) == "number" and operand.datatype != xsd.XSD + "gYear":
            return operand.text
        stored = f"STR({operand.text})" if operand.datatype not in ("", xsd.STRING, IRI) else operand.text
        return f"{self._spelling.name(xsd.DECIMAL)}({stored})"

    def typed(self, operand: Operand, number: bool = False) -> Operand:
        """In the datatype in which it compares and sorts as it should."""
        if number or operand.kind == "number":
            cast = self.number(operand)
            return operand if cast == operand.text else Operand(cast)
        if operand.attribute and operand.attribute.layout:
            return Operand(self._day(operand), "date", xsd.DATE)
        return operand

    def comparable(self, operand: Operand) -> str:
        return self.typed(operand).text

    def days_between(self, last: Operand, first: Operand) -> str:
        """Their difference is a duration such as P12D or PT0S."""
        duration = f"STR({self._day(last)} - {self._day(first)})"
        return f'{self._spelling.name(xsd.INTEGER)}(REPLACE({duration}, "[PDTS]", ""))'

    def period(self, operand: Operand, unit: Unit) -> Operand:
        """2024, `2024-Q1`, `2024-03` or the day."""
        if unit == "day":
            return Operand(self._day(operand), "date", xsd.DATE)
        text, whole = _string(self.typed(operand)), self._spelling.name(xsd.INTEGER)
        if unit == "year":
            return Operand(f"{whole}(SUBSTR({text}, 1, 4))", datatype=xsd.INTEGER)
        if unit == "month":
            return Operand(f"SUBSTR({text}, 1, 7)", "text", xsd.STRING)
        quarter = f"{whole}(CEIL({whole}(SUBSTR({text}, 6, 2)) / 3))"
        return Operand(f'CONCAT(SUBSTR({text}, 1, 4), "-Q", STR({quarter}))', "text", xsd.STRING)

    def age(self, variable: str, birth: Attribute) -> str:
        """In whole years, today."""
        operand, today = Operand(variable, "date", birth.datatype, birth), date.today()
        born = variable if kind_of(birth.datatype) == "date" else self._day(operand)
        is_early = f"MONTH({born}) * 100 + DAY({born}) > {today.month * 100 + today.day}"
        return f"{today.year} - YEAR({born}) - IF({is_early}, 1, 0)"

    def _day(self, operand: Operand) -> str:
        if operand.datatype == xsd.DATE:
            return operand.text
        text = f"SUBSTR({_string(operand)}, 1, 10)"
        if layout := operand.attribute and operand.attribute.layout:
            padded = "${}-0${}-0${}".format(*(layout.index(part) + 1 for part in "ymd"))
            text = (
                f'REPLACE(REPLACE({_string(operand)}, "{DATE_PARTS}", "{padded}"), "-0([0-9][0-9])", "-$1")'
            )
        return f"{self._spelling.name(xsd.DATE)}({text})"

    def terms(self, attribute: Attribute | None, value: Value) -> Sequence[Term]:
        """How the attribute stores the value, where equality is that of terms."""
        if attribute is None:
            return ()
        if attribute.prefix:
            return [iri(attribute.prefix + encode(value.text))]
        if attribute.kind == "number" and attribute.datatype == xsd.STRING and value.text.isdecimal():
            # As text, since a cast would keep the source from its index.
            held = self._index.stored.get(attribute)
            texts = [value.text + ending for ending in ("", ".0", ".00")]
            return [literal(text) for text in texts if held is None or text in held]
        if attribute.kind != "text":
            return ()
        if value.attribute == attribute and value.terms:
            return value.terms
        if attribute in self._index.searchable and value.match != "part":
            return [Term(attribute.datatype or xsd.STRING, text) for text in spellings(value.text)]
        return self._index.stored.get(attribute, {}).get(folded(value.text), ())

    def among(self, text: str, terms: Sequence[Term], negated: bool = False) -> str:
        written = ", ".join(map(self._spelling.term, terms))
        if len(terms) == 1:
            return f"{text} {'!=' if negated else '='} {written}"
        return f"{text} {'NOT IN' if negated else 'IN'} ({written})"

    def test(self, operand: Operand, operator: Operator, value: Value) -> str:
        equality = operator in ("=", "!=")
        if equality and (terms := self.terms(operand.attribute, value)):
            return self.among(operand.text, terms, operator == "!=")
        if equality and operand.kind == "text" and value.match == "part":
            operator = "contains" if operator == "=" else "lacks"
        if operator in _SEARCHES:
            return f"{_SEARCHES[operator]}(LCASE({_string(operand)}), {self._quoted(value.text.lower())})"
        try:
            return self._ordered(operand, operator, value)
        except (ValueError, OverflowError):
            raise UnfitError(f"'{value.text}' is not a {operand.kind}") from None

    def _ordered(self, operand: Operand, operator: Operator, value: Value) -> str:
        text = value.text.strip()
        if operand.kind == "date":
            return self._dated(operand, operator, text)
        if operand.kind == "time":
            clock = time(int(text)) if text.isdecimal() else time.fromisoformat(text)
            if operand.datatype == xsd.TIME:
                return f"{operand.text} {operator} {self._spelling.term(Term(xsd.TIME, str(clock)))}"
            return f"SUBSTR({_string(operand)}, 1, 5) {operator} {self._quoted(str(clock)[:5])}"
        if operand.kind == "boolean":
            answers = {word: answer == "yes" for answer in ("yes", "no") for word in word_lists()[answer]}
            if folded(text) not in answers or operator not in ("=", "!="):
                raise ValueError(text)
            return f"{operand.text} = {str(answers[folded(text)] == (operator == '=')).lower()}"
        if operand.kind == "text" and operator in ("=", "!="):
            return f"LCASE({_string(operand)}) {operator} {self._quoted(text.lower())}"
        if _NUMBER.fullmatch(text):
            return f"{self.number(operand)} {operator} {text}"
        if operand.kind == "text" and value.kind == "text":
            return f"{_string(operand)} {operator} {self._quoted(text)}"
        raise ValueError(text)

    def _dated(self, operand: Operand, operator: Operator, text: str) -> str:
        """A period is all its moments: `after 2020` starts in 2021."""
        layout = operand.attribute.layout if operand.attribute else ""
        if layout and (typed := re.match(DATE_PARTS, text)) and len(typed[layout.index("y") + 1]) == 4:
            text = "-".join(typed[layout.index(part) + 1] for part in "ymd")
        if text.startswith("--"):
            return f"MONTH({self._day(operand)}) {operator} {int(text[2:])}"
        operand = self.typed(operand)
        stored = operand.text if kind_of(operand.datatype) == "date" else _string(operand)
        start, end = (self._moment(operand.datatype, moment) for moment in _period(text))
        if operator == "=":
            return f"{stored} >= {start} && {stored} < {end}"
        if operator == "!=":
            return f"({stored} < {start} || {stored} >= {end})"
        bounds = {"<": f"< {start}", "<=": f"< {end}", ">": f">= {end}", ">=": f">= {start}"}
        return f"{stored} {bounds[operator]}"

    def _moment(self, datatype: str, moment: datetime) -> str:
        if datatype.startswith(xsd.DATE_TIME):
            return self._spelling.term(Term(xsd.DATE_TIME, moment.isoformat()))
        if datatype == xsd.DATE:
            day = (moment + timedelta(days=1, microseconds=-1)).date()
            return self._spelling.term(Term(xsd.DATE, day.isoformat()))
        return self._quoted(str(moment).removesuffix(" 00:00:00"))

    def _quoted(self, text: str) -> str:
        return self._spelling.term(literal(text))


def _string(operand: Operand) -> str:
    return operand.text if operand.datatype == xsd.STRING else f"STR({operand.text})"


def _period(text: str) -> tuple[datetime, datetime]:
    """Its first moment, and the first after it."""
    if ":" in text:
        moment = datetime.fromisoformat(text).replace(tzinfo=None)
        return moment, moment + timedelta(seconds=1)
    if not re.fullmatch(r"[0-9]{4}([-/][0-9]+)*", text):
        raise ValueError(text)
    match [int(part) for part in re.split("[-/]", text)]:
        case [year]:
            first, last = date(year, 1, 1), date(year, 12, 31)
        case [year, month]:
            first, last = date(year, month, 1), date(year, month, calendar.monthrange(year, month)[1])
        case [year, month, day]:
            first = last = date(year, month, day)
        case _:
            first, last = map(date.fromisoformat, text.split("/"))
    return datetime.combine(first, time()), datetime.combine(last + timedelta(days=1), time())
