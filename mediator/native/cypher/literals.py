"""The values of literals whose datatype a mapping gives, and which may be stored as strings."""

from dataclasses import replace

from mediator.native.cypher import stored as t
from mediator.native.cypher.statement import Cause, Statement
from mediator.native.cypher.values import Forms, Value, lexical, switch
from mediator.native.query import UnsupportedError
from mediator.terms import vocabulary as xsd

# The server compiles a regular expression for each row, so the usual ones are short.
_DIGITS = r"[+-]?(\\d+\\.?\\d*|\\.\\d+)"
_DAY = r"\\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\\d|3[01])"
_LEAP_YEAR = r"(..(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)"
_LATE_DAY = rf"(.{{5}}((?!02)..-(29|30)|(0[13578]|1[02])-31)|{_LEAP_YEAR}-02-29).*"
_REAL_DAY = f"(substring({{v}}, 8, 2) < '29' OR {{v}} =~ '{_LATE_DAY}')"
_CLOCK = r"T([01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d(\\.\\d{1,9})?"
_ZONE = r"(Z|[+-]((0\\d|1[0-3]):[0-5]\\d|14:00))"
_ANY_DAY = r"-?\\d{4,}-\\d\\d-\\d\\d"


def _from_string(kind: str) -> tuple[dict[str, str], str | None]:
    """Each test with the value that it allows, and a test for any other string that may be well-formed."""
    if kind == xsd.DOUBLE:
        test = rf"{{v}} =~ '{_DIGITS}([eE][+-]?\\d+)?|[+-]?INF|NaN'"
        return {test: "toFloat(replace({v}, 'INF', 'Infinity'))"}, None
    if kind == xsd.DECIMAL:
        test = f"{{v}} =~ '{_DIGITS}'"
        return {f"size({{v}}) <= {t.DOUBLE_DIGITS} AND {test}": "toFloat({v})"}, test
    if kind == xsd.DATE:
        return {f"{{v}} =~ '{_DAY}' AND {_REAL_DAY}": "date({v})"}, f"{{v}} =~ '{_ANY_DAY}([Z+-].*)?'"
    if kind == xsd.DATE_TIME:
        return {
            f"{{v}} =~ '{_DAY}{_CLOCK}' AND {_REAL_DAY}": "localdatetime({v})",
            f"{{v}} =~ '{_DAY}{_CLOCK}{_ZONE}' AND {_REAL_DAY}": "datetime({v})",
        }, f"{{v}} =~ '{_ANY_DAY}T.*'"
    return {r"{v} =~ '[+-]?\\d{1,18}'": "toInteger({v})"}, r"{v} =~ '[+-]?\\d+'"


def _from_float(kind: str) -> tuple[dict[str, str], str | None]:
    """Likewise for a float that is respelt. A large one's shortest decimal is not its value."""
    small, finite = "abs({v}) < 9e15", "abs({v}) >= 9e15 AND abs({v}) < Inf"
    if kind == xsd.DECIMAL:
        return {small: "{v}"}, finite
    return {f"{small} AND {{v}} = floor({{v}})": "toInteger({v})"}, finite


_STORED_AS = {
    xsd.DOUBLE: t.NUMBERS,
    xsd.DECIMAL: frozenset({t.INTEGER}),
    xsd.DATE: frozenset({t.DATE}),
    xsd.DATE_TIME: frozenset({t.LOCAL_DATETIME, t.ZONED_DATETIME}),
    **dict.fromkeys(xsd.INTEGER_RANGES, frozenset({t.INTEGER})),
}
"""The types whose lexical forms are well-formed for a datatype."""


def is_well_formed(kind: str, types: t.Types) -> bool:
    """Whether each value of these types is the value of its literal of that datatype."""
    is_bounded = xsd.INTEGER_RANGES.get(kind, (None, None)) != (None, None) and kind != xsd.XSD + "long"
    return types <= _STORED_AS.get(kind, frozenset()) and not is_bounded


def parsed(kind: str, text: Value, statement: Statement) -> Value:
    """The value, null if the literal is ill-formed. A number may be of the other numeric type."""
    if kind == xsd.BOOLEAN:
        truth = f"CASE {lexical(text)} WHEN 'true', '1' THEN true WHEN 'false', '0' THEN false END"
        return text if text.types == {t.BOOLEAN} else Value(truth, frozenset({t.BOOLEAN}))
    if kind not in _STORED_AS:
        raise UnsupportedError
    types = _STORED_AS[kind]
    value = replace(text, reading=None)
    if not text.types <= types:
        forms: Forms = {tuple(types): "{v}"}
        others = {t.STRING: _from_string(kind)}
        others |= {t.FLOAT: _from_float(kind)} if text.reading is t.Reading.DECIMAL else {}
        for name in sorted(text.types & others.keys()):
            arms, odd = others[name]
            if odd:
                if not (text.stored and text.stored.plainly_spelt):
                    raise UnsupportedError
                arms[odd] = statement.abort(Cause.ODD_SPELLING, text.stored, "{v}")
            forms[name] = f"CASE {''.join(f'WHEN {test} THEN {x} ' for test, x in arms.items())}END"
        value = Value(switch(text, forms), t.NUMBERS if kind == xsd.DECIMAL else types)
    limits = zip((">=", "<="), xsd.INTEGER_RANGES.get(kind, ()), strict=False)
    if tests := [f"i {sign} {x}" for sign, x in limits if x is not None and abs(x) < 2**62]:
        return Value(f"[i IN [{value.cypher}] WHERE {' AND '.join(tests)}][0]", types)
    return value
