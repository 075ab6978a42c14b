"""Scalars as SPARQL expressions. A raw value is a literal of its natural datatype, and NULL is an error."""

from collections.abc import Callable, Iterable

from mediator.native.query import UnsupportedError
from mediator.native.sparql.constants import Constants
from mediator.plan import scalars as s
from mediator.plan.nodes import Aggregate, SortKey
from mediator.plan.parameters import Const, Param, derive
from mediator.plan.regexes import END
from mediator.plan.scalars import Column, Op, Scalar
from mediator.sparql.writer import write_term
from mediator.terms import vocabulary as xsd
from mediator.terms.term import BLANK, IRI, iri, literal
from mediator.terms.types import BOOL, INT, TERM, TEXT, Type

_INFIX = {"and": "&&", "or": "||", **{x: x for x in ("=", "<", "<=", "+", "-")}}
"""Not `*` and `/`: each endpoint has its own precision, and some divide integers as SQL does."""
_FORMS = {
    "not": "(!{})",
    "is_true": "COALESCE({}, false)",
    "EBV": "IF({}, true, false)",
    "NEGATE": "(- {})",
    "PLUS": "(+ {})",
    "DATATYPE": "STR(DATATYPE({}))",
    "cast": "{}",
}
_SAME_NAME = """
    ABS CEIL FLOOR ROUND ISNUMERIC LANG LANGMATCHES STRLEN SUBSTR UCASE LCASE CONTAINS STRSTARTS STRENDS
    STRBEFORE STRAFTER CONCAT REGEX REPLACE ENCODE_FOR_URI MD5 SHA1 SHA256 SHA384 SHA512
    YEAR MONTH DAY HOURS MINUTES SECONDS TZ"""
_FUNCTIONS = {
    "coalesce": "COALESCE",
    "concat": "CONCAT",
    **{name: name for name in _SAME_NAME.split()},
    **{x: f"<{x}>" for x in (xsd.INTEGER, xsd.DECIMAL, xsd.DOUBLE, xsd.BOOLEAN, xsd.DATE_TIME)},
}
_KIND_TESTS = {IRI: "isIRI", BLANK: "isBlank"}
_DATED = ", ".join(f"<{x}>" for x in (xsd.DATE_TIME, xsd.DATE, xsd.XSD + "gYear", xsd.XSD + "gYearMonth"))
# SPARQL leaves the order of unlike literals open. These keys give the one that other sources have.
_TERM_ORDER = (
    "COALESCE(IF(isBlank({0}), 1, IF(isIRI({0}), 2, IF(isNumeric({0}), 3, IF(LANG({0}) != '', 5, "
    f"IF(DATATYPE({{0}}) IN ({_DATED}), 4, IF(DATATYPE({{0}}) = <{xsd.STRING}>, 5, "
    f"IF(DATATYPE({{0}}) = <{xsd.BOOLEAN}>, 6, 7))))))), 0)",
    "IF(isLiteral({0}) && LANG({0}) != '', STR({0}), {0})",
    "LANG({0})",
)


def is_carried(type: Type) -> bool:
    """Whether an endpoint's value of the type has one reading, however it is spelt."""
    return type in (TERM, TEXT, BOOL, INT) or type.name == "decimal"


def _with_dollar(regex: str) -> str:
    return regex.replace(END, "$")


class Expressions:
    def __init__(self, constants: Constants, value: Callable[[Column], str], unbound: str) -> None:
        """`value` gives a column's variable or constant, and `unbound` is a variable that nothing binds."""
        self._constants = constants
        self._value = value
        self._unbound = unbound

    def write(self, scalar: Scalar) -> str:
        if isinstance(scalar, Column):
            return self._value(scalar)
        if not isinstance(scalar, Op):
            return self._unbound if s.is_null(scalar) else self._constants.one(scalar)
        if not is_carried(scalar.type):
            raise UnsupportedError
        if (name := scalar.name) in _FORMS:
            return _FORMS[name].format(*map(self.write, scalar.args))
        if name == "<=" and len({(x.type, s.is_fixed(x)) for x in scalar.args}) == 1:
            # Jena and Oxigraph have any term, even an IRI, as great as itself.
            return "IF(isLiteral({0}), {0} <= {1}, {2})".format(*map(self.write, scalar.args), self._unbound)
        if name in _INFIX:
            return "(" + f" {_INFIX[name]} ".join(map(self.write, scalar.args)) + ")"
        if name in _FUNCTIONS:
            return f"{_FUNCTIONS[name]}({', '.join(map(self.write, scalar.args))})"
        return self._special(name, scalar.args)

    def _special(self, name: str, args: tuple[Scalar, ...]) -> str:
        match name, args:
            case "hint", _:
                return "true"
            case "bound", (x,):
                text = self.write(x)
                if isinstance(x, Column):
                    return f"BOUND({text})" if text[0] == "?" else "true"
                return f"COALESCE(IF(isLiteral({text}), true, true), false)"
            case "case", (when, value, *rest):
                otherwise = self._special(name, tuple(rest)) if rest[1:] else self.write(rest[0])
                return f"IF({self.write(s.is_true(when))}, {self.write(value)}, {otherwise})"
            case "same", (a, b):
                return self._same(a, b)
            case "one_of" | "IN", (x, Const() | Param() as array):
                text, choices = self.write(x), self._constants.each(array)
                if name == "IN" or x.type != TERM or self._constants.are_iris(array):
                    return f"({text} IN ({', '.join(choices)}))" if choices else self._never(text)
                return "(" + " || ".join(f"sameTerm({text}, {choice})" for choice in choices) + ")"
            case "text", (x,) if x.type in (TERM, INT, BOOL):
                # A blank node has no STR, but the planner guards the text of any term that may be one.
                return ("IF({}, 'true', 'false')" if x.type == BOOL else "STR({})").format(self.write(x))
            case "pack", (Const(value=kind), text):
                return self._pack(kind, text)
            case "matches", (x, regex):
                return f"REGEX({self.write(x)}, {self.write(derive(_with_dollar, TEXT, regex))})"
        raise UnsupportedError

    def _never(self, text: str) -> str:
        """False, but an error where the value is one."""
        return f"(isIRI({text}) && isBlank({text}))"

    def _same(self, a: Scalar, b: Scalar) -> str:
        if (term := s.args_of(a, "kind")) and isinstance(b, Const) and b.value in _KIND_TESTS:
            return f"{_KIND_TESTS[b.value]}({self.write(term[0])})"
        if isinstance(b, Const | Param) and self._constants.sort(b) == BLANK:
            return self._never(self.write(a))
        return ("sameTerm({}, {})" if a.type == TERM else "({} = {})").format(self.write(a), self.write(b))

    def _pack(self, kind: str, text: Scalar) -> str:
        if kind == xsd.STRING:
            return self.write(text)
        if (raw := s.args_of(text, "text")) and raw[0].type in (INT, BOOL) and raw[0].type.datatype == kind:
            return self.write(raw[0])
        if kind == IRI and (term := s.args_of(text, "DATATYPE")):
            return f"DATATYPE({self.write(term[0])})"
        if kind[0] == "@":
            return f"STRLANG({self.write(text)}, {write_term(literal(kind[1:]))})"
        if kind in (IRI, BLANK):
            raise UnsupportedError
        return f"STRDT({self.write(text)}, {self._constants.one(Const(iri(kind).pack(), TERM))})"

    def hint(self, condition: Scalar) -> str:
        """As much of the condition as can be written, or nothing."""
        try:
            return self.write(condition)
        except UnsupportedError:
            return " && ".join(filter(None, map(self.hint, s.args_of(condition, "and"))))

    def order(self, keys: Iterable[SortKey]) -> str:
        written = []
        for key in keys:
            term = s.args_of(key.value, "sort_key")
            value = self.write(term[0] if term else key.value)
            forms = _TERM_ORDER if term else ("{}",)
            written += [f"{'DESC' if key.descending else 'ASC'}({x.format(value)})" for x in forms]
        return f" ORDER BY {' '.join(written)}" if written else ""

    def aggregate(self, call: Aggregate, always_bound: bool) -> str:
        """The planner keeps only COUNT of a group with no rows, and that and SAMPLE of one with a NULL."""
        if call.argument is None:
            return "COUNT(*)"
        function, value = call.function, self.write(call.argument)
        if function != "COUNT" and not always_bound and (function == "SAMPLE" or call.argument.type != TERM):
            raise UnsupportedError  # endpoints differ on whether they skip it
        inside = "DISTINCT " * call.distinct + value
        if function == "GROUP_CONCAT":
            if call.argument.type == TERM:
                if call.distinct:
                    raise UnsupportedError  # some endpoints join only strings, and STR makes terms alike
                inside = f"STR({value})"
            inside += f"; SEPARATOR={self._constants.one(Const(call.separator, TEXT))}"
        return f"{function}({inside})"
