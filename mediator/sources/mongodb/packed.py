"""A batch of BSON documents read a field at a time, with no Python object for a document or a value.

It reads the usual types, and arrays. The driver decodes a batch that has any other in a field that is read.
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
_FIXED = {_DOUBLE: 8, _OBJECT_ID: 12, _BOOL: 1, _DATE: 8, _NULL: 0, _INT32: 4, _TIMESTAMP: 8, _INT64: 8}
_FIXED |= {_DECIMAL: 16}
_BESIDE_LENGTH = {_STRING: 4, _DOCUMENT: 0, _ARRAY: 0, _BINARY: 5}
"""These start with a length, and have so many bytes more than it."""
_SIZES = np.array([(_FIXED | _BESIDE_LENGTH).get(tag, -1) for tag in range(256)])
_HAS_LENGTH = np.isin(np.arange(256), list(_BESIDE_LENGTH))
_KINDS = {_DOUBLE: "double", _STRING: "string", _OBJECT_ID: "objectId", _BOOL: "bool", _DATE: "date"}
_KINDS |= {_INT64: "int", _DECIMAL: "decimal"}
_WITHOUT_TERMS = (_DOCUMENT, _ARRAY, _NULL, _TIMESTAMP)
_BATCH = b"\x04nextBatch\0"
_TENS = 10 ** np.arange(1, 10)
_MOST_RUNS = 400
_FEW_ARRAYS = 200
"""A step through fewer costs more than the driver takes for their elements."""
_DECIMAL_BIAS, _MOST_DIGITS = 6176, 18
_MILLISECONDS = range(-62_135_596_800_000, 253_402_300_800_000)
"""The years 1 to 9999."""
_length = struct.Struct("<i").unpack_from


class Typed(NamedTuple):
    values: pa.Array
    type: Type


class Stored(NamedTuple):
    """The values at a path, document by document."""

    total: int
    by_kind: dict[str, Typed]
    """Each has a null where the value is of another kind."""
    lengths: Offsets | None
    """How many each document has. None stands for one each, and that no array was met."""


class _Field(NamedTuple):
    tags: NDArray[np.uint8]
    starts: Offsets
    owners: Offsets | None = None
    """The document of each, in order, once an array has been met."""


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
        self._fields: dict[tuple[str, ...], tuple[_Field, dict[bytes, _Field]]] = {}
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

    def column(self, names: Sequence[str]) -> Stored | None:
        """None if the values or the way to them are unusual."""
        try:
            return self._stored(self._field(tuple(names)))
        except (_UnusualError, pa.ArrowInvalid):
            return None

    def _at(self, dtype: str, offsets: Offsets) -> NDArray[Any]:
        """A read may pass the last document, as the cursor's id and namespace follow it."""
        count = len(self._data) - np.dtype(dtype).itemsize + 1
        found: NDArray[Any] = np.ndarray((count,), dtype, self._data, strides=(1,))[offsets]
        return found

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
        """A name enters an array that it meets, and so does the end."""
        if not names:
            return _Field(np.full(len(self), _DOCUMENT, np.uint8), self._starts)
        if (way := names[:-1]) not in self._fields:
            self._fields[way] = (outer := self._field(way)), self._scan(outer)
        outer, fields = self._fields[way]
        found = fields.get(names[-1].encode()) or _absent(outer)
        return self._entered(found) if (found.tags == _ARRAY).any() else found

    def _entered(self, field: _Field) -> _Field:
        """All arrays step from element to element together."""
        lone, rows = np.flatnonzero(field.tags != _ARRAY), np.flatnonzero(field.tags == _ARRAY)
        steps, at = [(lone, field.tags[lone], field.starts[lone])], field.starts[rows] + 4
        while len(rows := rows[more := (tags := self._at("u1", at)) != 0]):
            name, at = b"%d\0" % (len(steps) - 1), at[more] + 1
            if (len(steps) > _MOST_RUNS and len(rows) < _FEW_ARRAYS) or not self._begin_with(name, at).all():
                raise _UnusualError
            starts = at + len(name)
            steps.append((rows, tags[more], starts))
            at = starts + self._sizes(tags[more], starts)
        rows, tags, starts = map(np.concatenate, zip(*steps, strict=True))
        order = np.argsort(rows, kind="stable")
        return _Field(
            tags[order], starts[order], (rows if field.owners is None else field.owners[rows])[order]
        )

    def _scan(self, outer: _Field) -> dict[bytes, _Field]:
        """All documents step from field to field together. Those at the same tag and name are a run."""
        fields: dict[bytes, _Field] = {}
        rows = np.flatnonzero(outer.tags == _DOCUMENT)
        at, runs = outer.starts[rows] + 4, 0
        while (more := (tags := self._at("u1", at)) != 0).any():
            if not more.all():
                rows, at, tags = rows[more], at[more], tags[more]
            waiting, ends = np.ones(len(rows), bool), at.copy()
            while waiting.any():
                if (runs := runs + 1) > _MOST_RUNS:
                    raise _UnusualError
                first = int(at[waiting.argmax()])
                head = self._data[first : self._data.index(0, first) + 1]
                waiting ^= (alike := self._begin_with(head, at))
                run = slice(None) if alike.all() else np.flatnonzero(alike)
                starts = at[run] + len(head)
                field = fields.setdefault(head[1:-1], _absent(outer))
                places = run if len(rows) == len(outer.tags) else rows[run]
                field.tags[places], field.starts[places] = head[0], starts
                ends[run] = starts + self._sizes(tags[run][:1], starts)
            at = ends
        return fields

    def _begin_with(self, head: bytes, at: Offsets) -> NDArray[np.bool_]:
        alike = np.ones(len(at), bool)
        for skip in range(0, len(head), 8):
            part = head[skip : skip + 8]
            words = self._at("<u8", np.minimum(at + skip, len(self._data) - 8) if skip else at)
            alike &= words & np.uint64(256 ** len(part) - 1) == np.uint64(int.from_bytes(part, "little"))
        return alike

    def _sizes(self, tags: NDArray[np.uint8], starts: Offsets) -> Offsets:
        """One tag may stand for all."""
        sizes: Offsets = _SIZES[tags]
        if (sizes < 0).any():
            raise _UnusualError
        return sizes + self._at("<i4", starts) * told if (told := _HAS_LENGTH[tags]).any() else sizes

    def _stored(self, field: _Field) -> Stored:
        tags, by_kind = np.where(field.tags == _INT32, _INT64, field.tags), {}
        for tag in map(int, np.unique(tags) if (tags != tags[:1]).any() else tags[:1]):
            if tag not in _WITHOUT_TERMS:
                own = slice(None) if (is_own := tags == tag).all() else is_own
                values, type = self._typed(tag, field.tags[own], field.starts[own])
                if not isinstance(own, slice):
                    values = values.take(pa.array(is_own.cumsum() - 1, mask=~is_own))
                by_kind[_KINDS[tag]] = Typed(values, type)
        lengths = None if field.owners is None else np.bincount(field.owners, minlength=len(self))
        return Stored(len(tags), by_kind, lengths)

    def _typed(self, tag: int, tags: NDArray[np.uint8], starts: Offsets) -> Typed:
        if tag == _INT64:
            words = self._at("<i8", starts)
            return Typed(pa.array(np.where(tags == _INT32, words.astype(np.int32), words)), types.INT)
        if tag == _STRING:
            return Typed(self._texts(starts + 4, self._at("<i4", starts) - 1), types.TEXT)
        if tag == _DOUBLE:
            return Typed(pa.array(self._at("<f8", starts)), types.DOUBLE)
        if tag == _BOOL:
            return Typed(pa.array(self._at("u1", starts) != 0), types.BOOL)
        if tag == _OBJECT_ID:
            digits = pa.py_buffer(self._at("V12", starts).tobytes().hex().encode())
            texts = pa.Array.from_buffers(pa.binary(24), len(starts), [None, digits])
            return Typed(texts.cast(pa.string()), types.TEXT)
        if tag == _DATE:
            moments = self._at("<i8", starts)
            if int(moments.min()) in _MILLISECONDS and int(moments.max()) in _MILLISECONDS:
                return Typed(pa.array(moments * 1000, types.INSTANT.arrow), types.INSTANT)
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
        return Typed(pa.array(units).cast(pa.decimal128(types.MAX_DIGITS)).view(type.arrow), type)


def _absent(outer: _Field) -> _Field:
    return _Field(np.full_like(outer.tags, _NULL), np.zeros_like(outer.starts), outer.owners)
