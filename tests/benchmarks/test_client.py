import asyncio
from contextlib import asynccontextmanager, closing

import pytest

from benchmarks.client import Connection, Failure, request

BODY = b"ab\r\n0\r\n\r\ncdefghijklmnop"
SIZED = b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(BODY), BODY)
CHUNKED = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n%s\r\n15\r\n%s\r\n0\r\n\r\n" % (
    BODY[:2],
    BODY[2:],
)


@asynccontextmanager
async def replying(response, piece):
    """A connection to a server that gives one response, `piece` bytes at a time, and hangs up."""

    async def reply(reader, writer):
        with closing(writer):
            await reader.readuntil(b"\r\n\r\n")
            for start in range(0, len(response), piece):
                writer.write(response[start : start + piece])
                await asyncio.sleep(0.001)

    async with await asyncio.start_server(reply, "127.0.0.1") as server:
        with closing(Connection(server.sockets[0].getsockname()[1])) as connection:
            yield connection
        await asyncio.sleep(0.01)


@pytest.mark.parametrize("piece", [1, 3, 1000])
@pytest.mark.parametrize("response", [SIZED, CHUNKED], ids=["sized", "chunked"])
async def test_a_body_is_read_however_it_is_split(response, piece):
    body = bytearray()
    async with replying(response, piece) as connection:
        found = await connection.send(request("GET", connection.port, "/", {}), body.extend)
    assert (found.status, found.size, body) == (200, len(BODY), BODY)


@pytest.mark.parametrize("response", [SIZED, CHUNKED], ids=["sized", "chunked"])
async def test_a_cut_response_is_a_failure(response):
    async with replying(response[:-1], 1000) as connection:
        with pytest.raises(Failure):
            await connection.send(request("GET", connection.port, "/", {}), len)
