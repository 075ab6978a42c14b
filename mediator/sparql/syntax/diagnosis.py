"""Says in users' words why a token can't come next."""

from collections.abc import Collection

from mediator.errors import suggest
from mediator.sparql.syntax.constants import describe_character, shorten
from mediator.sparql.syntax.lexer import END, WORDS

_UPDATES = {"INSERT", "DELETE", "WITH", "LOAD", "CLEAR", "CREATE", "DROP", "COPY", "MOVE", "ADD"}
_LITERALS = {"STRING", "LITERAL", "INTEGER", "NUMBER", "SIGNED", "TRUE", "FALSE"}
_TERMS = {"VARIABLE", "IRIREF", "PNAME", *_LITERALS}
_CALLS = {"FUNCTION", "AGGREGATE", "BOUND", "EXISTS", "NOT", "IRIREF", "PNAME"}
# Where all the symbols of a set may come next, its phrase stands for them. Larger sets come first.
_PHRASES = (
    ("an expression", {*_TERMS, *_CALLS, "(", "!", "+", "-"}),
    ("a variable or an RDF term", {*_TERMS, "BLANK_LABEL", "[", "("}),
    ("a predicate", {"VARIABLE", "IRIREF", "PNAME", "a", "^", "!", "("}),
    (
        "a keyword such as FILTER or OPTIONAL",
        {"FILTER", "OPTIONAL", "MINUS", "GRAPH", "SERVICE", "BIND", "VALUES"},
    ),
    ("an operator", {"||", "&&", "=", "!=", "<", ">", "<=", ">=", "+", "-", "*", "/", "IN", "NOT", "SIGNED"}),
    ("a function call", _CALLS),
    ("a literal", _LITERALS),
    ("an IRI", {"IRIREF", "PNAME"}),
    ("an IRI in angle brackets", {"IRIREF"}),
    ("a prefix and a colon", {"PNAME"}),
    ("a variable", {"VARIABLE"}),
    ("a string", {"STRING"}),
    ("a whole number", {"INTEGER"}),
    ("a language tag", {"LANGTAG"}),
    ("the end of the query", {END}),
)


def explain(symbol: str, token: str, expected: Collection[str]) -> str:
    if token.upper() in _UPDATES and "ASK" in expected:
        return f"{token.upper()} starts a SPARQL update, and the mediator only answers queries"
    if symbol == "UNCLOSED":
        return 'this string is never closed (only a string in """ may span lines)'
    if symbol == "<" and "IRIREF" in expected:
        return 'this IRI lacks its ">", or holds a space or one of <"{}|^`\\'
    if symbol == END:
        found = "the end of the query"
    elif len(token) == 1 or (symbol == "WORD" and not token[0].isalpha()):
        found = describe_character(token[0])
    else:
        found = f"'{shorten(token)}'"
    return f"expected {_alternatives(expected)}, found {found}{_hint(symbol, token, expected)}"


def _alternatives(expected: Collection[str]) -> str:
    rest = set(expected)
    phrases = []
    for phrase, symbols in _PHRASES:
        if symbols <= rest:
            phrases.append(phrase)
            rest -= symbols
    *others, last = [*sorted(symbol if symbol.isupper() else f"'{symbol}'" for symbol in rest), *phrases]
    return f"{', '.join(others)} or {last}" if others else last


def _hint(symbol: str, token: str, expected: Collection[str]) -> str:
    if symbol == "WORD":
        return suggest(shorten(token), (word for word, known in WORDS.items() if known in expected))
    if symbol in ("FUNCTION", "AGGREGATE") and {"VARIABLE", "("} <= set(expected) and "[" not in expected:
        return f"; write ({token}(...) AS ?name)"
    if symbol == "SELECT" and "FILTER" in expected:
        return "; a subquery needs braces of its own"
    return ""
