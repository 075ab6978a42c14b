"""From the text of a SPARQL 1.1 query to its algebra."""

from collections.abc import Callable, Mapping
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

from mediator.errors import QueryError
from mediator.sparql.algebra import Query
from mediator.sparql.limits import MAX_DEPTH, too_deep
from mediator.sparql.syntax import expressions, lexer, patterns, queries, tables, triples
from mediator.sparql.syntax.constants import decode_bare_escapes
from mediator.sparql.syntax.context import Context
from mediator.sparql.syntax.diagnosis import explain
from mediator.sparql.tree import check_depth

# One level of nesting leaves at most five symbols on the parser's stack.
_MAX_STACK = 5 * MAX_DEPTH


class _Rule(NamedTuple):
    symbol: str
    size: int
    kept: list[int]
    """The places of the values that the action takes, counted from the top of the stack."""
    action: Callable[..., Any] | None


def parse(text: str, base: str | None = None, slots: Mapping[tuple[int, int], int] | None = None) -> Query:
    """Raises `QuerySyntaxError` or `LimitError`. `slots` numbers the tokens, by span, that may be lifted."""
    return parse_claiming(text, base, slots or {})[0]


def parse_claiming(
    text: str, base: str | None, slots: Mapping[tuple[int, int], int]
) -> tuple[Query, frozenset[int]]:
    """The query, and the numbers of the slots that it holds."""
    lexer.check_size(text)
    decoded = decode_bare_escapes(text)
    context = Context(decoded, base, slots if decoded == text else {})
    try:
        query = _run(context)
    except QueryError as error:
        if type(error) is QueryError:  # From reading a token, which does not know its place.
            raise context.error(str(error)) from None
        raise
    if len(text) > MAX_DEPTH:  # Each level takes at least a character.
        check_depth(query.select)
    return query, frozenset(context.claimed)


@cache
def _automaton() -> tuple[tables.Tables, list[_Rule]]:
    loaded = tables.load()
    actions = {
        name: function
        for module in (expressions, patterns, queries, triples)
        for name, function in vars(module).items()
        if getattr(function, "__module__", None) == module.__name__
    }
    rules = [
        _Rule(symbol, size, [place - size for place in kept], actions[action] if action else None)
        for symbol, size, kept, action in loaded.rules
    ]
    return loaded, rules


def _run(context: Context) -> Query:
    """The LR loop. Lark's own would build the same values at several times the cost."""
    (moves, _, first, accept), rules = _automaton()
    states, starts = [first], [0]
    values: list[Any] = [None]
    state = first
    for count, (terminal, token, start) in enumerate(lexer.tokens(context.text)):
        while True:
            move = moves[state].get(terminal)
            if move is None:
                raise context.error(explain(terminal, token, _expected(context.text, count)), start)
            if move >= 0:
                break
            symbol, size, kept, action = rules[~move]
            if size == 1 and kept:
                state = states[-1] = moves[states[-2]][symbol]
                if action:
                    context.at = starts[-1]
                    values[-1] = action(context, values[-1])
                continue
            at = context.at = starts[-size] if size else start
            if action:
                value = action(context, *[values[place] for place in kept])
            else:
                value = values[kept[-1]] if kept else None
            if size:
                del states[-size:], starts[-size:], values[-size:]
            state = moves[states[-1]][symbol]
            if state == accept:
                query: Query = value
                return query
            states.append(state)
            starts.append(at)
            values.append(value)
        state = move
        states.append(state)
        starts.append(start)
        values.append(token)
        if len(states) > _MAX_STACK:
            raise too_deep()
    raise AssertionError("the last token is accepted or refused")


def _expected(text: str, count: int) -> list[str]:
    """The terminals that can follow the first `count` tokens. A state alone lists more than that."""
    (moves, _, first, _), _ = _automaton()
    states = [first]
    for terminal, _, _ in islice(lexer.tokens(text), count):
        _advance(states, terminal)
    candidates = [symbol for symbol in moves[states[-1]] if symbol == "a" or not symbol[0].islower()]
    return [terminal for terminal in candidates if _advance(states.copy(), terminal)]


def _advance(states: list[int], terminal: str) -> bool:
    (moves, _, _, accept), rules = _automaton()
    while (move := moves[states[-1]].get(terminal)) is not None:
        if move >= 0:
            states.append(move)
            return True
        rule = rules[~move]
        del states[len(states) - rule.size :]
        states.append(moves[states[-1]][rule.symbol])
        if states[-1] == accept:
            return True
    return False
