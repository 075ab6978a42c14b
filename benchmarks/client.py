"""An HTTP/1.1 client on a bare socket. Libraries take longer over a request than the quickest servers do.

`python -m benchmarks.client PORT QUERY` asks one query over and over, and discards the answers.
"""

import asyncio
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from time import perf_counter

import uvloop

from benchmarks.queries import JSON, Query
from tools.services.system import HOST

Sink = Callable[[memoryview], object]


class Failure(Exception):
    """A system gave no answer."""


@dataclass(frozen=True)
class Response:
    status: int
    seconds: float
    first_byte: float
    """Seconds until the body began."""
    size: int


def request(method: str, port: int, path: str, headers: Mapping[str, str], body: str = "") -> bytes:
    content = body.encode()
    lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    head = f"{method} {path} HTTP/1.1\r\nHost: {HOST}:{port}\r\n{lines}Content-Length: {len(content)}\r\n\r\n"
    return head.encode() + content


def sparql_request(port: int, query: Query) -> bytes:
    headers = {"Content-Type": "application/sparql-query", "Accept": query.accept}
    return request("POST", port, "/sparql", headers, query.sparql)


class Connection:
    """Kept alive between requests, and opened again when the server has closed it."""

    def __init__(self, port: int) -> None:
        self.port = port
        self._reader: _Reader | None = None

    async def send(self, message: bytes, sink: Sink) -> Response:
        """Gives the body to `sink`, piece by piece."""
        if not self._reader or self._reader.transport.is_closing():
            _, self._reader = await asyncio.get_running_loop().create_connection(_Reader, HOST, self.port)
        try:
            return await self._reader.exchange(message, sink)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        if self._reader:
            self._reader.transport.abort()
            self._reader = None


class _Reader(asyncio.Protocol):
    transport: asyncio.Transport

    def __init__(self) -> None:
        self._done: asyncio.Future[Response] | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = transport  # type: ignore[assignment]  # uvloop's does not derive from asyncio's

    def connection_lost(self, error: Exception | None) -> None:
        if self._done and not self._done.done():
            self._done.set_exception(Failure("the server closed the connection before the answer's end"))

    def exchange(self, message: bytes, sink: Sink) -> asyncio.Future[Response]:
        self._done = asyncio.get_running_loop().create_future()
        self._sink = sink
        self._unread = b""
        self._status = self._remaining = self._size = 0
        self._first_byte = 0.0
        self._began = perf_counter()
        self.transport.write(message)
        return self._done

    def data_received(self, data: bytes) -> None:
        data, at = self._unread + data, 0
        self._unread = b""
        if not self._status:
            if (end := data.find(b"\r\n\r\n")) < 0:
                self._unread = data
                return None
            self._read_head(data[:end].lower())
            at = end + (2 if self._chunked else 4)  # so that every chunk's size follows a line end
        while True:
            if piece := memoryview(data)[at : at + self._remaining]:
                self._first_byte = self._first_byte or perf_counter() - self._began
                self._sink(piece)
                at += len(piece)
                self._size += len(piece)
                self._remaining -= len(piece)
            if self._remaining:
                return None
            if not self._chunked or data.startswith(b"\r\n0\r\n\r\n", at):
                return self._finish()
            end = data.find(b"\r\n", at + 2)
            if end < 0 or not (size := int(data[at + 2 : end], 16)):
                self._unread = data[at:]
                return None
            at, self._remaining = end + 2, size

    def _read_head(self, head: bytes) -> None:
        self._status = int(head[9:12])
        self._chunked = b"\ntransfer-encoding: chunked" in head
        self._closing = b"\nconnection: close" in head
        self._remaining = int(head.partition(b"\ncontent-length:")[2].partition(b"\r")[0] or 0)

    def _finish(self) -> None:
        seconds = perf_counter() - self._began
        if self._closing:
            self.transport.close()
        if self._done and not self._done.done():
            self._done.set_result(Response(self._status, seconds, self._first_byte or seconds, self._size))


async def _drain(port: int, sparql: str) -> None:
    connection = Connection(port)
    message = sparql_request(port, Query(sparql, accept=JSON))
    print("Asking", flush=True)
    while (await connection.send(message, len)).status == 200:
        pass


if __name__ == "__main__":
    uvloop.run(_drain(int(sys.argv[1]), sys.argv[2]))
