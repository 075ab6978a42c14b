"""A batch of BSON documents read a field at a time, with no Python object for a document or a value.

It reads the usual case, in which a field has one type throughout the batch. The driver decodes the rest.
"""

import struct
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import bson
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from bson.errors import InvalidBSON
from numpy.typing import NDArray

from mediator.native.mongodb.tables import Document
from mediator.sources.mongodb.terms import CODEC
from mediator.terms import types
from mediator.terms.types import Type

Offsets: TypeAlias = NDArray[np.int64]

# The tags of bsonspec.org.
_DOUBLE, _STRING, _DOCUMENT, _ARRAY, _BINARY, _OBJECT_ID, _BOOL, _DATE, _NULL = 1, 2, 3, 4, 5, 7, 8, 9, 10
_INT32, _TIMESTAMP, _INT64, _DECIMAL = 16, 17, 18, 19
_SIZES = {_DOUBLE: 8, _OBJECT_ID: 12, _BOOL: 1, _DATE: 8, _NULL: 0, _INT32: 4, _TIMESTAMP: 8, _INT64: 8}
_SIZES |= {_DECIMAL: 16}
_BESIDE_LENGTH = {_STRING: 4, _DOCUMENT: 0, _ARRAY: 0, _BINARY: 5}
"""These start with a length, and have so many bytes more than it."""
_BATCH = b"\x04nextBatch\0"
_TENS = 10 ** np.arange(1, 10)
_MOST_RUNS = 400
_DECIMAL_BIAS, _MOST_DIGITS = 6176, 18
_MILLISECONDS = range(-62_135_596_800_000, 253_402_300_800_000)
"""The years 1 to 9999."""
_length = struct.Struct("<i").unpack_from


class Typed(NamedTuple):
    kind: str | None
    """None if no document has a value."""
    values: pa.Array
    type: Type


class _Field(NamedTuple):
    tags: NDArray[np.uint8]
    starts: Offsets


class _UnusualError(Exception):
    pass


class Packed:
    def __init__(self, data: bytes, most: int) -> None:
        """`data` is the `cursor` document of a reply to getMore, which starts with up to `most` documents."""
        if not data.startswith(_BATCH, 4):
            raise InvalidBSON("the server's reply does not start with a batch")
        self._data = data
        self._most = most
        self._first = 4 + len(_BATCH) + 4
        self._end: int = self._first + _length(data, self._first - 4)[0] - 5
        self._fields: dict[tuple[str, ...], dict[bytes, _Field]] = {}
        rest = data[self._end + 1 :]
        self.cursor_id: int = bson.decode(struct.pack("<i", 4 + len(rest)) + rest)["id"]

    def __bool__(self) -> bool:
        return self._end > self._first

    def __len__(self) -> int:
        return len(self._starts)

    @cached_property
    def documents(self) -> list[Document]:
        found: list[Document] = bson.decode(self._data, CODEC)["nextBatch"]
        return found

    def column(self, names: Sequence[str]) -> Typed | None:
        """Each document's value at a path, or None if the values or the way to them are unusual."""
        try:
            return self._values(self._field(tuple(names)))
        except (_UnusualError, pa.ArrowInvalid):
            return None

    def _at(self, dtype: str, offsets: Offsets) -> NDArray[Any]:
        count = len(self._padded) - np.dtype(dtype).itemsize + 1
        found: NDArray[Any] = np.ndarray((count,), dtype, self._padded, strides=(1,))[offsets]
        return found

    @cached_property
    def _padded(self) -> bytes:
        return self._data + bytes(16)

    @cached_property
    def _starts(self) -> Offsets:
        """Before each document are a tag and its number as a name."""
        data, at, end = self._data, self._first, self._end
        numbers = np.arange(min(self._most, (end - at) // 8))
        gaps = 3 + np.searchsorted(_TENS, numbers, "right")
        (size,) = _length(data, at + 3)
        even: Offsets = at + gaps.cumsum() + numbers * size
        if (self._at("<i4", even := even[even < end]) == size).all():
            return even
        starts = []
        for gap in gaps.tolist():
            if at == end:
                break
            starts.append(at := at + gap)
            at += _length(data, at)[0]
        return np.array(starts)

    def _field(self, names: tuple[str, ...]) -> _Field:
        if (way := names[:-1]) not in self._fields:
            rows, starts = np.arange(len(self)), self._starts
            if way:
                tags, starts = self._field(way)
                if (tags == _ARRAY).any():
                    raise _UnusualError
                rows = np.flatnonzero(tags == _DOCUMENT)
            self._fields[way] = self._scan(rows, starts[rows] + 4)
        return self._fields[way].get(names[-1].encode()) or self._absent()

    def _absent(self) -> _Field:
        return _Field(np.full(len(self), _NULL, np.uint8), np.zeros(len(self), np.int64))

    def _scan(self, rows: Offsets, at: Offsets) -> dict[bytes, _Field]:
        """All documents step from field to field together. Those at the same tag and name are a run."""
        fields: dict[bytes, _Field] = {}
        runs = 0
        while len(rows := rows[more := self._at("u1", at) != 0]):
            at = at[more]
            waiting = np.arange(len(rows))
            while len(waiting):
                if (runs := runs + 1) > _MOST_RUNS:
                    raise _UnusualError
                first = int(at[waiting[0]])
                head = self._data[first : self._data.index(0, first) + 1]
                alike = self._begin_with(head, at[waiting])
                run, waiting = waiting[alike], waiting[~alike]
                starts = at[run] + len(head)
                field = fields.setdefault(head[1:-1], self._absent())
                field.tags[rows[run]], field.starts[rows[run]] = head[0], starts
                at[run] = starts + self._sizes(head[0], starts)
        return fields

    def _begin_with(self, head: bytes, at: Offsets) -> NDArray[np.bool_]:
        alike = np.ones(len(at), bool)
        for skip in range(0, len(head), 8):
            part = head[skip : skip + 8]
            words = self._at("<u8", np.minimum(at + skip, len(self._data)))
            alike &= words & np.uint64(256 ** len(part) - 1) == np.uint64(int.from_bytes(part, "little"))
        return alike

    def _sizes(self, tag: int, starts: Offsets) -> int | Offsets:
        if tag in _SIZES:
            return _SIZES[tag]
        if tag not in _BESIDE_LENGTH:
            raise _UnusualError
        return self._at("<i4", starts).astype(np.int64) + _BESIDE_LENGTH[tag]

    def _values(self, field: _Field) -> Typed:
        has_value = field.tags != _NULL
        tags, starts = field.tags[has_value], field.starts[has_value]
        found = self._typed(tags, starts) if len(tags) else Typed(None, pa.array([], pa.string()), types.TEXT)
        if len(tags) == len(self):
            return found
        return found._replace(values=found.values.take(pa.array(has_value.cumsum() - 1, mask=~has_value)))

    def _typed(self, tags: NDArray[np.uint8], starts: Offsets) -> Typed:
        if ((is_short := tags == _INT32) | (tags == _INT64)).all():
            words = self._at("<i8", starts)
            return Typed("int", pa.array(np.where(is_short, words.astype(np.int32), words)), types.INT)
        if (tags != (tag := tags[0])).any():
            raise _UnusualError
        if tag == _STRING:
            return Typed("string", self._texts(starts + 4, self._at("<i4", starts) - 1), types.TEXT)
        if tag == _DOUBLE:
            return Typed("double", pa.array(self._at("<f8", starts)), types.DOUBLE)
        if tag == _BOOL:
            return Typed("bool", pa.array(self._at("u1", starts) != 0), types.BOOL)
        if tag == _OBJECT_ID:
            digits = pa.py_buffer(self._at("V12", starts).tobytes().hex().encode())
            texts = pa.Array.from_buffers(pa.binary(24), len(starts), [None, digits])
            return Typed("objectId", texts.cast(pa.string()), types.TEXT)
        if tag == _DATE:
            moments = self._at("<i8", starts)
            if int(moments.min()) in _MILLISECONDS and int(moments.max()) in _MILLISECONDS:
                return Typed("date", pa.array(moments * 1000, types.INSTANT.arrow), types.INSTANT)
        if tag == _DECIMAL:
            return self._decimals(self._at("<u8", starts), self._at("<u8", starts + 8))
        raise _UnusualError

    def _texts(self, starts: Offsets, lengths: Offsets) -> pa.Array:
        """The batch is an array of binaries as it stands: every other one is a value."""
        bounds = np.stack([starts, starts + lengths], axis=1).ravel().astype(np.int32)
        buffers = [None, pa.py_buffer(bounds), pa.py_buffer(self._data)]
        pieces = pa.Array.from_buffers(pa.binary(), len(bounds) - 1, buffers)
        return pc.take(pieces, np.arange(0, len(bounds), 2)).cast(pa.string())

    def _decimals(self, low: NDArray[np.uint64], high: NDArray[np.uint64]) -> Typed:
        """IEEE 754's decimal128 is a sign, 14 bits of exponent and 113 of digits."""
        exponents = (high >> np.uint64(49) & np.uint64(0x3FFF)).astype(np.int64) - _DECIMAL_BIAS
        scale = max(0, -int(exponents.min()))
        shifts = exponents + scale
        # NaN and the infinities have exponents that are far too large.
        if (high << np.uint64(15)).any() or max(scale, shifts.max()) > _MOST_DIGITS:
            raise _UnusualError
        if (low * 10.0**shifts).max() > 10.0**_MOST_DIGITS:
            raise _UnusualError
        units = low.astype(np.int64) * 10**shifts * np.where(high >> np.uint64(63), -1, 1)
        type = types.decimal(types.MAX_DIGITS, scale)
        return Typed("decimal", pa.array(units).cast(pa.decimal128(types.MAX_DIGITS)).view(type.arrow), type)
