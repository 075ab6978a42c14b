"""SPARQL's tokens. The parser and the shape splitter are both built from these expressions.

Every expression takes time in proportion to the text that it passes over, whatever that text is.
"""

import re
from collections.abc import Iterator

from mediator.errors import LimitError
from mediator.sparql.limits import MAX_CHARACTERS, MAX_TOKENS
from mediator.sparql.syntax.signatures import AGGREGATES, ARITIES

END = "$END"


def _name_class(allowed_ascii: str) -> str:
    """Any character beyond ASCII passes, and `check_name` judges it: the exact classes compile slowly."""
    allowed = re.compile(f"[{allowed_ascii}]")
    return "[^" + "".join(f"\\x{code:02x}" for code in range(128) if not allowed.match(chr(code))) + "]"


_LETTER = _name_class("A-Za-z")
_WORD_PART = _name_class("A-Za-z0-9_")
_NAME_PART = _name_class("A-Za-z0-9_-")
_NAME_OR_DOT = _name_class("A-Za-z0-9_.-")
_LOCAL_START = _name_class("A-Za-z0-9_:")
_LOCAL_PART = _name_class("A-Za-z0-9_:-")
_LOCAL_ESCAPE = r"%[0-9A-Fa-f]{2}|\\[_~.!$&'()*+,;=/?#@%-]"

SPACES = r" \t\r\n\ufeff"
COMMENT = r"#[^\r\n]*+"
CODEPOINT = r"\\u[0-9A-Fa-f]{4}|\\U[0-9A-Fa-f]{8}"
IRIREF = rf'<(?:[^\x00-\x20<>"{{}}|^`\\]++|{CODEPOINT})*+>'
PREFIX = rf"(?:{_LETTER}{_NAME_OR_DOT}*+(?<!\.))?:"
PNAME = rf"{PREFIX}(?:(?:{_LOCAL_START}|{_LOCAL_ESCAPE})(?:\.*+(?:{_LOCAL_PART}++|{_LOCAL_ESCAPE}))*+)?"
VARIABLE = rf"[?$]{_WORD_PART}++"
BLANK_LABEL = rf"_:{_WORD_PART}(?:\.*+{_NAME_PART}++)*+"
LANGTAG = r"@[A-Za-z]++(?:-[A-Za-z0-9]++)*+"
STRING = "|".join(
    rf"{q}{q}{q}(?:[^{q}\\]++|\\.|{q}(?!{q}{q}))*+{q}{q}{q}|{q}(?!{q}{q})(?:[^{q}\\\r\n]++|\\.)*+{q}"
    for q in "\"'"
)
SUFFIX = rf"{LANGTAG}|\^\^(?:{IRIREF}|{PNAME})"
_EXPONENT = r"[eE][+-]?[0-9]++"
UNSIGNED = rf"[0-9]*+\.[0-9]++(?:{_EXPONENT})?|[0-9]++(?:\.?{_EXPONENT})?"
# No keyword is 64 characters long. Such a run is taken whole, lest each word in it be tried as a prefix.
WORD = rf"{_LETTER}{_NAME_OR_DOT}{{63,}}+|[Mm][Dd]5|[Ss][Hh][Aa][0-9]++|{_LETTER}{_name_class('A-Za-z_')}*+"
UNCLOSED = r"[\"'].*+"

_TOKEN = re.compile(
    rf"(?:[{SPACES}]++|{COMMENT})*+(?:"
    rf"(?P<VARIABLE>{VARIABLE})|(?P<IRIREF>{IRIREF})|(?P<PNAME>{PNAME})|(?P<WORD>{WORD})"
    rf"|(?P<STRING>{STRING})(?P<LITERAL>{SUFFIX})?|(?P<NUMBER>{UNSIGNED})|(?P<SIGNED>[+-](?:{UNSIGNED}))"
    rf"|(?P<BLANK_LABEL>{BLANK_LABEL})|(?P<LANGTAG>{LANGTAG})|(?P<UNCLOSED>{UNCLOSED})"
    r"|(?P<MARK>[<>!]=|&&|\|\||\^\^|.)|\Z)",
    re.DOTALL,
)

_KEYWORDS = (
    "AS ASC ASK BASE BIND BOUND BY CONSTRUCT DESC DESCRIBE DISTINCT EXISTS FALSE FILTER FROM GRAPH GROUP "
    "HAVING IN LIMIT MINUS NAMED NOT OFFSET OPTIONAL ORDER PREFIX REDUCED SELECT SEPARATOR SERVICE SILENT "
    "TRUE UNDEF UNION VALUES WHERE"
)
WORDS = {
    **{keyword: keyword for keyword in _KEYWORDS.split()},
    **dict.fromkeys(ARITIES, "FUNCTION"),
    **dict.fromkeys(AGGREGATES, "AGGREGATE"),
}
"""The grammar's symbol for each word, in upper case."""


def check_size(text: str) -> None:
    """Counts the tokens in one call, since parsing that many would take seconds."""
    if len(text) > MAX_CHARACTERS:
        raise LimitError(f"the query has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")
    # The last match is the text's end.
    if len(text) > MAX_TOKENS and _TOKEN.subn("", text.rstrip(), MAX_TOKENS + 2)[1] > MAX_TOKENS + 1:
        raise LimitError(f"the query has more than {MAX_TOKENS:,} terms, keywords and marks")


def tokens(text: str) -> Iterator[tuple[str, str, int]]:
    """Each token's symbol in the grammar, text and offset. What is no token has a symbol that no rule has."""
    for match in _TOKEN.finditer(text):
        symbol = match.lastgroup
        if symbol is None:
            break
        token = match[symbol]
        start = match.start(symbol)
        if symbol == "MARK":
            symbol = token
        elif symbol == "WORD":
            if token == "a":
                symbol = token
            elif token.isascii() and token.upper() in WORDS:
                token = token.upper()
                symbol = WORDS[token]
        elif symbol == "NUMBER" and token.isdigit():
            symbol = "INTEGER"
        elif symbol == "LITERAL":
            start = match.start("STRING")
            token = match["STRING"] + token
        yield symbol, token, start
    yield END, "", len(text.rstrip())
