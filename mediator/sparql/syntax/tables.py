"""The LALR(1) tables. Lark computes them once, and they are kept as JSON beside the package's bytecode."""

import json
import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

_HERE = Path(__file__)
GRAMMAR = _HERE.with_name("grammar.lark")
# Whoever can write here can already replace the code.
CACHE = _HERE.with_name("__pycache__")


class Tables(NamedTuple):
    moves: list[dict[str, int]]
    """By state and symbol: the next state, or `~n` to reduce by rule n."""
    rules: list[tuple[str, int, list[int], str | None]]
    """The symbol made, how many it is made of, which of those have values, and the action's name."""
    start: int
    accept: int


def load(cache: Path = CACHE) -> Tables:
    grammar = GRAMMAR.read_text(encoding="utf-8")
    version = sha256(grammar.encode() + _HERE.read_bytes()).hexdigest()[:16]
    path = cache / f"tables-{version}.json"
    with suppress(OSError, ValueError):
        return Tables(*json.loads(path.read_bytes()))
    tables = compute(grammar)
    with suppress(OSError):  # A read-only installation computes them at each start.
        cache.mkdir(exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}")
        draft.write_text(json.dumps(tables), encoding="utf-8")
        draft.replace(path)
    return tables


def compute(grammar: str) -> Tables:
    from lark import Lark
    from lark.lexer import Lexer

    class NoLexer(Lexer):
        def __init__(self, _configuration: object) -> None: ...

        def lex(self, *_state: object) -> Any: ...

    lark = Lark(grammar, start="query", parser="lalr", lexer=NoLexer, strict=True)
    automaton = lark.parse_interactive("").parser_state.parse_conf
    spellings = {terminal.name: terminal.pattern.value for terminal in lark.terminals}
    numbers = {rule: number for number, rule in enumerate(lark.rules)}
    moves = [
        {
            spellings.get(symbol, str(symbol)): target if isinstance(target, int) else ~numbers[target]
            for symbol, (_, target) in automaton.states[state].items()
        }
        for state in range(len(automaton.states))
    ]
    return Tables(moves, [_describe(rule) for rule in lark.rules], automaton.start_state, automaton.end_state)


def _describe(rule: Any) -> tuple[str, int, list[int], str | None]:
    kept = [
        place
        for place, symbol in enumerate(rule.expansion)
        if rule.options.keep_all_tokens or not (symbol.is_term and symbol.filter_out)
    ]
    return str(rule.origin.name), len(rule.expansion), kept, rule.alias and str(rule.alias)
