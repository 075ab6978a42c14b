"""The bytes behind Arrow string arrays, for the checks and copies that are quicker than any kernel."""

import pyarrow as pa


def joined_bytes(array: pa.Array) -> memoryview:
    """All values of a string or binary array end to end, without a copy. A null may hold any bytes."""
    _, offsets, data = array.buffers()
    if not len(array) or data is None:
        return memoryview(b"")
    ends = memoryview(offsets)[4 * array.offset : 4 * (array.offset + len(array) + 1)].cast("i")
    return memoryview(data).cast("B")[ends[0] : ends[-1]]


def holds_only(array: pa.Array, allowed: bytes) -> bool:
    """True only if every byte of every value is one of `allowed`."""
    return not bytes(joined_bytes(array)).translate(None, allowed)
