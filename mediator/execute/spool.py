"""Holds a fragment's rows: in memory while they are few, then in a file that has no name."""

import mmap
import tempfile
from typing import IO

import pyarrow as pa

_MOST_BYTES = 128 << 20


class Spool:
    def __init__(self, schema: pa.Schema) -> None:
        self.schema = schema
        self.rows = 0
        self._batches: list[pa.RecordBatch] = []
        self._bytes = 0
        self._file: IO[bytes] | None = None
        self._writer: pa.ipc.RecordBatchStreamWriter | None = None

    def add(self, batch: pa.RecordBatch) -> None:
        self.rows += batch.num_rows
        self._batches.append(batch)
        self._bytes += batch.get_total_buffer_size()
        if self._bytes > _MOST_BYTES:
            if self._writer is None:
                self._file = tempfile.TemporaryFile(prefix="mediator-")  # noqa: SIM115 - `close` closes it
                self._writer = pa.ipc.new_stream(self._file, self.schema)
            for held in self._batches:
                self._writer.write_batch(held)
            self._batches.clear()

    def table(self) -> pa.Table:
        """All rows. None may be added afterwards."""
        if self._writer and self._file:
            self._writer.close()
            self._file.flush()
            mapped = mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ)
            self._batches, self._writer = list(pa.ipc.open_stream(pa.py_buffer(mapped))), None
        return pa.Table.from_batches(self._batches, self.schema)

    def close(self) -> None:
        self._batches, self._writer = [], None  # an error's traceback may hold the spool for long
        if self._file:
            self._file.close()
