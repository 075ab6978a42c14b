"""The functions on strings, and the hashes (sections 17.4.3 and 17.4.6)."""

import hashlib
import operator
from collections.abc import Callable
from urllib.parse import quote

from mediator.errors import LimitError
from mediator.sparql.functions import regexes
from mediator.sparql.functions.values import truth, value_of
from mediator.sparql.limits import MAX_TEXT
from mediator.terms.term import Term
from mediator.terms.vocabulary import INTEGER, STRING

_EMPTY = Term(STRING, "")


def utf8(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def _is_string(term: Term) -> bool:
    return term.kind == STRING or term.kind[0] == "@"


def _are_simple(*terms: Term) -> bool:
    return all(term.kind == STRING for term in terms)


def _compatible(left: Term, right: Term) -> bool:
    return _is_string(left) and right.kind in (STRING, left.kind)


def _test(holds: Callable[[str, str], bool]) -> Callable[[Term, Term], Term | None]:
    return lambda left, right: truth(holds(left.text, right.text)) if _compatible(left, right) else None


def _side(side: int) -> Callable[[Term, Term], Term | None]:
    def function(whole: Term, mark: Term) -> Term | None:
        if not _compatible(whole, mark):
            return None
        parts = whole.text.partition(mark.text) if mark.text else ("", "found", whole.text)
        return Term(whole.kind, parts[side]) if parts[1] else _EMPTY

    return function


def _substring(source: Term, *numbers: Term) -> Term | None:
    counts = [value for value in map(value_of, numbers) if type(value) is int]
    if not _is_string(source) or len(counts) < len(numbers):
        return None
    start = counts[0] - 1
    end = max(start + counts[1], 0) if len(counts) == 2 else None
    return Term(source.kind, source.text[max(start, 0) : end])


def _concat(*parts: Term) -> Term | None:
    if not all(map(_is_string, parts)):
        return None
    texts = [part.text for part in parts]
    if sum(map(len, texts)) > MAX_TEXT:
        raise LimitError(f"CONCAT would make a text of more than {MAX_TEXT:,} characters")
    kinds = {part.kind for part in parts}
    return Term(kinds.pop() if len(kinds) == 1 else STRING, "".join(texts))


def _language_matches(tag: Term, wanted: Term) -> Term | None:
    if not _are_simple(tag, wanted):
        return None
    if wanted.text == "*":
        return truth(bool(tag.text))
    return truth(f"{tag.text}-".lower().startswith(f"{wanted.text}-".lower()))


def _regex(source: Term, pattern: Term, flags: Term = _EMPTY) -> Term | None:
    if _is_string(source) and pattern.kind == flags.kind == STRING:
        return truth(regexes.matches(source.text, pattern.text, flags.text))
    return None


def _replace(source: Term, pattern: Term, replacement: Term, flags: Term = _EMPTY) -> Term | None:
    if not _is_string(source) or not _are_simple(pattern, replacement, flags):
        return None
    text = regexes.replace(source.text, pattern.text, replacement.text, flags.text)
    return None if text is None else Term(source.kind, text)


def _hash(name: str) -> Callable[[Term], Term | None]:
    digest = getattr(hashlib, name.lower())

    def function(term: Term) -> Term | None:
        if term.kind != STRING:
            return None
        return Term(STRING, digest(utf8(term.text), usedforsecurity=False).hexdigest())

    return function


FUNCTIONS: dict[str, Callable[..., Term | None]] = {
    "STRLEN": lambda term: Term(INTEGER, str(len(term.text))) if _is_string(term) else None,
    "SUBSTR": _substring,
    "UCASE": lambda term: Term(term.kind, term.text.upper()) if _is_string(term) else None,
    "LCASE": lambda term: Term(term.kind, term.text.lower()) if _is_string(term) else None,
    "STRSTARTS": _test(str.startswith),
    "STRENDS": _test(str.endswith),
    "CONTAINS": _test(operator.contains),
    "STRBEFORE": _side(0),
    "STRAFTER": _side(2),
    "ENCODE_FOR_URI": lambda term: (
        Term(STRING, quote(utf8(term.text), safe="")) if _is_string(term) else None
    ),
    "CONCAT": _concat,
    "LANGMATCHES": _language_matches,
    "REGEX": _regex,
    "REPLACE": _replace,
    **{name: _hash(name) for name in ("MD5", "SHA1", "SHA256", "SHA384", "SHA512")},
}
