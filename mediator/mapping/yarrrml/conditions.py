"""GREL's and IDLab's condition functions as SPARQL. Their values are text, whatever the source stores."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias

from mediator.errors import suggest
from mediator.mapping.model import Condition, TermMap, TermSource
from mediator.mapping.triples_maps import Link
from mediator.mapping.yarrrml.calls import Argument, Call
from mediator.mapping.yarrrml.terms import Terms
from mediator.mapping.yarrrml.tree import Value
from mediator.terms.term import Term, literal
from mediator.terms.vocabulary import DOUBLE

_Operand: TypeAlias = TermSource | Condition

_COMPARISONS = {"equal": "=", "notEqual": "!="}
_CONNECTIVES = {"boolean_and": "&&", "boolean_or": "||"}
_SEARCHES = {"string_contains": "CONTAINS", "string_startsWith": "STRSTARTS", "string_endsWith": "STRENDS"}
_TESTS = (
    *_COMPARISONS,
    *_CONNECTIVES,
    *_SEARCHES,
    *("boolean_not", "isNull", "stringContainsOtherString", "listContainsElement", "inRange"),
)
_CASES = {"toLowerCase": "LCASE", "toUpperCase": "UCASE"}
_TRANSFORMS = (*_CASES, "string_trim", "trim")


def condition(call: Call, terms: Terms) -> Condition:
    name = call.name
    if name in _COMPARISONS:
        return _call(_COMPARISONS[name], *(_text(each, terms) for each in _exactly(call, 2)))
    if name in _CONNECTIVES and call.arguments:
        tests = [_test(each, terms) for each in call.arguments]
        return tests[0] if len(tests) == 1 else _call(_CONNECTIVES[name], *tests)
    if name in _SEARCHES:
        return _call(
            _SEARCHES[name], *(_text(each, terms) for each in _by_name(call, "valueParameter", "string_sub"))
        )
    match name:
        case "boolean_not":
            return _call("!", _test(_exactly(call, 1)[0], terms))
        case "isNull":
            term = _term(_exactly(call, 1)[0], terms)
            if not isinstance(term, TermMap):
                raise call.written.error("isNull takes a reference")
            return _call("!", _call("BOUND", term))
        case "stringContainsOtherString":
            return _has_field(call, terms)
        case "listContainsElement":
            items = [_text(each, terms) for each in call.arguments if each.name == "list"]
            rest = replace(call, arguments=[each for each in call.arguments if each.name != "list"])
            return _call("IN", _text(_by_name(rest, "str")[0], terms), *items)
        case "inRange":
            return _in_range(call, terms)
    if name in _CONNECTIVES:
        raise call.written.error(f"{call.function} needs parameters")
    raise call.written.error(
        f"the function {call.function} is not supported as a test{suggest(name, _TESTS)}"
    )


def join(name: str, calls: Sequence[Call], terms: Terms) -> tuple[Link, tuple[Condition, ...]]:
    """The link to the mapping of this name, and the conditions that concern only the child."""
    on: list[tuple[TermSource, TermSource]] = []
    by_side: dict[str, list[Condition]] = {"child": [], "parent": []}
    for call in map(_with_default_sides, _conjuncts(calls)):
        plain = {each.side or "child": each for each in call.arguments if isinstance(each.value, Value)}
        sides = set(_sides(call, terms, "child"))
        if call.name == "equal" and len(call.arguments) == len(plain) == 2:
            on.append((_term(plain["child"], terms), _term(plain["parent"], terms)))
        elif len(sides) > 1:
            raise call.written.error(
                "functions are not supported between two mappings, except 'equal' on references or templates"
            )
        else:
            by_side[sides.pop() if sides else "child"].append(condition(call, terms))
    link = Link((name,), tuple(on), tuple(by_side["parent"]), joins=bool(calls), may_cross=True)
    return link, tuple(by_side["child"])


def _conjuncts(calls: Sequence[Call]) -> Iterator[Call]:
    for call in calls:
        inner = [each.value for each in call.arguments if isinstance(each.value, Call) and not each.side]
        if call.name == "boolean_and" and inner and len(inner) == len(call.arguments):
            yield from _conjuncts(inner)
        else:
            yield call


def _with_default_sides(call: Call) -> Call:
    """In YARRRML's own `equal`, the second value is the parent's unless it says otherwise."""
    if call.function != "equal" or len(call.arguments) != 2:
        return call
    first, second = sorted(call.arguments, key=lambda each: each.name)
    return replace(call, arguments=[first, replace(second, side=second.side or "parent")])


def _sides(call: Call, terms: Terms, default: str) -> Iterator[str]:
    """The side of each value that is read from a row."""
    for argument in _with_default_sides(call).arguments:
        side = argument.side or default
        if isinstance(argument.value, Call):
            yield from _sides(argument.value, terms, side)
        elif isinstance(_term(argument, terms), TermMap):
            yield side


def _call(function: str, *arguments: _Operand) -> Condition:
    return Condition(function, arguments)


def _term(argument: Argument, terms: Terms) -> TermSource:
    if isinstance(argument.value, Call):
        raise argument.value.written.error(f"functions are not supported here: {argument.value.function}")
    return terms.argument(argument.value)


def _text(argument: Argument, terms: Terms) -> _Operand:
    if not isinstance(call := argument.value, Call):
        term = _term(argument, terms)
        return literal(term.text) if isinstance(term, Term) else _call("STR", term)
    if call.name not in _TRANSFORMS:
        hint = suggest(call.name, _TRANSFORMS)
        raise call.written.error(f"the function {call.function} is not supported as a value{hint}")
    text = _text(_exactly(call, 1)[0], terms)
    if call.name in _CASES:
        return _call(_CASES[call.name], text)
    return _call("REPLACE", text, literal(r"^\s+|\s+$"), literal(""))


def _test(argument: Argument, terms: Terms) -> Condition:
    if isinstance(argument.value, Call):
        return condition(argument.value, terms)
    return _call("=", _call("LCASE", _text(argument, terms)), literal("true"))


def _has_field(call: Call, terms: Terms) -> Condition:
    """Despite its name, the function splits `str` at the delimiter and looks for a whole part."""
    text, part, delimiter = (_text(each, terms) for each in _by_name(call, "str", "otherStr", "delimiter"))
    # The delimiter is a regular expression, and Java's `split` drops empty parts at the end.
    is_plain = (
        isinstance(delimiter, Term)
        and len(delimiter.text) < 2
        and delimiter.text not in set(r"\.[]{}()*+?^$|")
    )
    if not (is_plain and isinstance(delimiter, Term) and isinstance(part, Term) and part.text):
        raise call.written.error(
            f"{call.function} is supported with a constant otherStr and a delimiter of one plain character"
        )
    if delimiter.text in part.text if delimiter.text else len(part.text) > 1:
        raise call.written.error(f"no part between delimiters can be '{part.text}'; try grel:string_contains")
    wanted = literal(delimiter.text + part.text + delimiter.text)
    return _call("CONTAINS", _call("CONCAT", delimiter, text, delimiter), wanted)


def _in_range(call: Call, terms: Terms) -> Condition:
    given = {each.name for each in call.arguments}
    bounds = {
        name: test for name, test in (("p_from", ">="), ("p_to", "<")) if name in given or given == {""}
    }
    if not bounds:
        raise call.written.error(f"{call.function} needs p_from or p_to")
    number, *limits = (_call(DOUBLE, _text(each, terms)) for each in _by_name(call, "p_test", *bounds))
    tests = [_call(test, number, limit) for test, limit in zip(bounds.values(), limits, strict=True)]
    return tests[0] if len(tests) == 1 else _call("&&", *tests)


def _exactly(call: Call, count: int) -> list[Argument]:
    """For functions where names and order make no difference."""
    if len(call.arguments) != count:
        raise call.written.error(f"{call.function} takes {count} parameter{'s' * (count > 1)}")
    return sorted(call.arguments, key=lambda each: each.name)


def _by_name(call: Call, *names: str) -> list[Argument]:
    given = {each.name or name: each for each, name in zip(call.arguments, names, strict=False)}
    if len(call.arguments) != len(names) or set(given) != set(names):
        raise call.written.error(f"{call.function} takes the parameters {', '.join(names)}")
    return [given[name] for name in names]
