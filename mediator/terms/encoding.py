"""R2RML's IRI-safe form of a value: all but RFC 3987's `iunreserved` is percent-encoded."""

import re
import string
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc

from mediator.terms.strings import holds_only

_UCSCHAR = [
    (0xA0, 0xD7FF),
    (0xF900, 0xFDCF),
    (0xFDF0, 0xFFEF),
    *((plane << 16, plane << 16 | 0xFFFD) for plane in range(1, 14)),
    (0xE1000, 0xEFFFD),
]

UNRESERVED = r"A-Za-z0-9._~\-" + "".join(f"{chr(first)}-{chr(last)}" for first, last in _UCSCHAR)
"""The inside of a character class for what is never encoded, for Python, RE2 and PostgreSQL alike."""

_UNRESERVED_ASCII = (string.ascii_letters + string.digits + "._~-").encode()
_RESERVED = re.compile(f"[^{UNRESERVED}]+")
_HAS_RESERVED = pc.MatchSubstringOptions(f"[^{UNRESERVED}]")
_FEW_ROWS = 256  # RE2 compiles its pattern at each call, which takes longer than this many rows in Python


def _escapes(match: re.Match[str]) -> str:
    return "%" + match[0].encode().hex("%").upper()


def encode(text: str) -> str:
    return _RESERVED.sub(_escapes, text)


def decode(text: str) -> str | None:
    """The value that `encode` turns into this very text, if there is one."""
    if not _RESERVED.search(text):
        return text
    try:
        value = unquote(text, errors="strict")
        return value if encode(value) == text else None
    except UnicodeError:
        return None


def encode_array(array: pa.Array) -> pa.Array:
    """`encode` for each value of a string array."""
    if holds_only(array, _UNRESERVED_ASCII):
        return array
    if len(array) <= _FEW_ROWS:
        return _encode_each(array)
    flagged = pc.match_substring_regex(array, options=_HAS_RESERVED).fill_null(False)
    if not flagged.true_count:
        return array
    distinct = array.filter(flagged).dictionary_encode()
    return pc.replace_with_mask(array, flagged, _encode_each(distinct.dictionary).take(distinct.indices))


def _encode_each(array: pa.Array) -> pa.Array:
    return pa.array([text and encode(text) for text in array.to_pylist()], pa.string())
