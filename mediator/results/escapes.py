"""How a term's text is made safe for a format, one text or one array at a time."""

import re
import string
from typing import Protocol

import pyarrow as pa
import pyarrow.compute as pc

from mediator.errors import DataError
from mediator.terms.strings import joined_bytes

_CONTROLS = [chr(code) for code in range(0x20)]


class Escape(Protocol):
    spares_plain: bool
    """Whether it leaves the text of a `plain` column as it is."""

    def texts(self, texts: list[str]) -> list[str]: ...

    def array(self, array: pa.Array) -> pa.Array: ...


class Replace:
    """Replaces bytes in the table's order, so the escape character stands first. Refuses `forbidden`."""

    def __init__(
        self, table: dict[bytes, str], *, forbidden: str = "", place: str = "", spares_plain: bool = True
    ) -> None:
        self.spares_plain = spares_plain
        self._table = {byte: text.encode() for byte, text in table.items()}
        self._forbidden = [character.encode() for character in forbidden]
        self._place = place
        suspects = [*table, *self._forbidden]
        self._pattern = re.compile(b"|".join(map(re.escape, suspects)))
        self._harmless = bytes(set(range(256)) - {suspect[0] for suspect in suspects})

    def text(self, text: str) -> str:
        return self._pattern.sub(self._replacement, text.encode()).decode()

    def texts(self, texts: list[str]) -> list[str]:
        if "".join(texts).encode().translate(None, self._harmless):
            return [self.text(text) for text in texts]
        return texts

    def array(self, array: pa.Array) -> pa.Array:
        data = bytes(joined_bytes(array.drop_null() if array.null_count else array))
        suspects = data.translate(None, self._harmless)
        if not suspects:
            return array
        for character in self._forbidden:
            if character[:1] in suspects and character in data:
                raise self._refusal(character)
        binary = array.view(pa.binary())
        for byte, replacement in self._table.items():
            if byte in suspects:
                binary = pc.replace_substring(binary, byte, replacement)
        return binary.view(pa.string())

    def _replacement(self, match: re.Match[bytes]) -> bytes:
        if match[0] not in self._table:
            raise self._refusal(match[0])
        return self._table[match[0]]

    def _refusal(self, character: bytes) -> DataError:
        code = ord(character.decode())
        return DataError(
            f"a value holds the character U+{code:04X}, which {self._place} can't carry; use JSON"
        )


class _XmlText(Replace):
    """Also protects a space at either end, which some clients' parsers would trim."""

    def texts(self, texts: list[str]) -> list[str]:
        return [
            re.sub("^ | $", "&#32;", text) if text.strip(" ") != text else text
            for text in super().texts(texts)
        ]

    def array(self, array: pa.Array) -> pa.Array:
        array = super().array(array)
        if pc.starts_with(array, " ").true_count or pc.ends_with(array, " ").true_count:
            return pc.replace_substring_regex(array, "^ | $", "&#32;")
        return array


_BACKSLASHES = {b"\\": "\\\\", b'"': '\\"', b"\n": "\\n", b"\r": "\\r", b"\t": "\\t"}

STRING = Replace(_BACKSLASHES | {c.encode(): f"\\u{ord(c):04X}" for c in _CONTROLS if c not in "\n\r\t"})
"""The inside of a quoted string, in JSON and in Turtle's family alike."""

IRI_REFERENCE = Replace(
    {}, forbidden="".join(_CONTROLS) + ' <>"{}|^`\\', place="an IRI in this format", spares_plain=False
)

XML = _XmlText(
    # A parser turns a bare CR into a newline, and any white space in an attribute into a space.
    {
        b"&": "&amp;",
        b"<": "&lt;",
        b">": "&gt;",
        b'"': "&quot;",
        b"\r": "&#13;",
        b"\n": "&#10;",
        b"\t": "&#9;",
    },
    forbidden="".join(c for c in _CONTROLS if c not in "\n\r\t") + "\ufffe\uffff",
    place="XML 1.0",
    spares_plain=False,
)

LABEL = Replace(
    {
        bytes([code]): f"_{code:02X}"
        for code in (ord("_"), *range(256))
        if chr(code) not in string.ascii_letters + string.digits
    },
    spares_plain=False,
)
"""After a letter, a blank node label that is legal in every format. Different texts give different labels."""
