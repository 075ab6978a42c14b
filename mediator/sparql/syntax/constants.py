"""From the text of a token to its term."""

import re
import unicodedata
from collections.abc import Mapping
from itertools import islice

from mediator.errors import LimitError, QueryError, suggest
from mediator.sparql import iris
from mediator.sparql.limits import MAX_DIGITS
from mediator.sparql.syntax import lexer
from mediator.terms.term import IRI, Term
from mediator.terms.vocabulary import DECIMAL, DOUBLE, INTEGER, STRING

_CHARACTERS = {"t": "\t", "b": "\b", "n": "\n", "r": "\r", "f": "\f", '"': '"', "'": "'", "\\": "\\"}
# Java and JavaScript escape a character beyond the first plane as a surrogate pair.
_CODEPOINT = rf"\\u[Dd][89ABab][0-9A-Fa-f]{{2}}\\u[Dd][C-Fc-f][0-9A-Fa-f]{{2}}|{lexer.CODEPOINT}"
_ESCAPE = re.compile(rf"{_CODEPOINT}|\\.", re.DOTALL)
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_NOT_A_NAME_PART = re.compile(
    r"[\x80-\xb6\xb8-\xbf\xd7\xf7\u037e\u2000-\u200b\u200e-\u203e\u2041-\u206f\u2190-\u2bff\u2ff0-\u3000"
    r"\ud800-\uf8ff\ufdd0-\ufdef\ufffe\uffff\U000f0000-\U0010ffff]|(?<![^?$:])[\xb7\u0300-\u036f\u203f\u2040]"
)
_BARE_CODEPOINT = rf"{lexer.COMMENT}|{lexer.IRIREF}|{lexer.STRING}|{lexer.UNCLOSED}|({_CODEPOINT})|\\."


def token_term(token: str, prefixes: Mapping[str, str], base: str | None) -> Term:
    """The term for an IRI reference, a prefixed name, a literal or a number. Raises `QueryError`."""
    first = token[0]
    if first in "\"'":
        return _literal(token, prefixes, base)
    if first in "0123456789+-.":
        return _number(token)
    return Term(IRI, read_iri(token, prefixes, base))


def read_iri(token: str, prefixes: Mapping[str, str], base: str | None) -> str:
    if token[0] != "<":
        return _expand(token, prefixes)
    reference = token[1:-1]
    if "\\" in reference or not reference.isascii():
        reference = _unescape(reference)
        if forbidden := iris.FORBIDDEN.search(reference):
            raise QueryError(f"an IRI can't hold {describe_character(forbidden[0])}")
    resolved = iris.resolve(reference, base)
    if resolved is None:
        raise QueryError(f"the IRI {shorten(token)} is relative, and the query has no BASE")
    return resolved


def _expand(name: str, prefixes: Mapping[str, str]) -> str:
    check_name(name)
    prefix, _, local = name.partition(":")
    namespace = prefixes.get(prefix)
    if namespace is None:
        hint = suggest(shorten(prefix) + ":", (shorten(known) + ":" for known in islice(prefixes, 1000)))
        raise QueryError(f"the prefix '{shorten(prefix)}:' is not declared{hint}")
    return namespace + local.replace("\\", "")


def _number(token: str) -> Term:
    if len(token) > MAX_DIGITS:
        raise LimitError(f"the number {shorten(token)} has more than {MAX_DIGITS:,} digits")
    if "e" in token or "E" in token:
        return Term(DOUBLE, token)
    return Term(DECIMAL if "." in token else INTEGER, token)


def _literal(token: str, prefixes: Mapping[str, str], base: str | None) -> Term:
    quote = token[0]
    width = 3 if token.startswith(quote * 3) else 1
    if token[-1] == quote == '"':
        end, kind = len(token), STRING
    elif (end := _string_end(token)) == len(token):
        kind = STRING
    elif token[end] == "@":
        kind = token[end:].lower()
    else:
        kind = read_iri(token[end + 2 :], prefixes, base)
    return Term(kind, _unescape(token[width : end - width]))


_STRING = re.compile(lexer.STRING, re.DOTALL)


def _string_end(token: str) -> int:
    match = _STRING.match(token)
    if match is None:
        raise QueryError("this string is never closed")
    return match.end()


def _unescape(text: str) -> str:
    if not text.isascii() and (surrogate := _SURROGATE.search(text)):
        raise QueryError(f"{describe_character(surrogate[0])} is half of a surrogate pair")
    return _ESCAPE.sub(lambda match: _escaped(match[0]), text) if "\\" in text else text


def _escaped(escape: str) -> str:
    if len(escape) == 2:
        if escape[1] in "uU":
            raise QueryError("\\u takes 4 hexadecimal digits, and \\U takes 8")
        if escape[1] not in _CHARACTERS:
            raise QueryError(f"a backslash can't escape {describe_character(escape[1])}; write \\\\ for one")
        return _CHARACTERS[escape[1]]
    if len(escape) == 12:
        return bytes.fromhex(escape.replace("\\u", "")).decode("utf-16-be")
    code = int(escape[2:], 16)
    if 0xD800 <= code <= 0xDFFF or code > 0x10FFFF:
        raise QueryError(f"{escape} is not a Unicode character")
    return chr(code)


def decode_bare_escapes(text: str) -> str:
    """Decodes `\\u` in names and keywords. In a string or an IRI it is data, and never ends the token."""

    def decode(match: re.Match[str]) -> str:
        try:
            character = _escaped(match[1]) if match[1] else "\\"
        except QueryError:
            return match[0]  # The lexer then reports it, with its place.
        return match[0] if character == "\\" else character

    if "\\u" not in text and "\\U" not in text:
        return text
    return re.sub(_BARE_CODEPOINT, decode, text, flags=re.DOTALL)


def check_name(name: str) -> None:
    if not name.isascii() and (wrong := _NOT_A_NAME_PART.search(name)):
        raise QueryError(f"{describe_character(wrong[0])} is not allowed here")


def describe_character(character: str) -> str:
    if character.isascii() and character.isprintable():
        return f"'{character}'"
    return f"U+{ord(character):04X} {unicodedata.name(character, '')}".rstrip()


def shorten(text: str) -> str:
    """The start of a token, fit for a message."""
    shown = "".join(character if character.isprintable() else " " for character in text[:60])
    return shown if len(text) <= 60 else shown + "..."
