"""gzip for clients that ask for it. ISA-L's is quick enough not to slow a large result down much."""

import asyncio
import re
from functools import lru_cache

from aiohttp import web

from mediator.results.layout import Chunk

_SMALLEST = 1400  # what fits one packet gains nothing
_LARGEST_ON_THE_LOOP = 1 << 18
_REFUSED = re.compile(r"q\s*=\s*0(?:\.0*)?\s*$")


class Gzip:
    def __init__(self) -> None:
        from isal import isal_zlib

        self._stream = isal_zlib.compressobj(1, wbits=31)

    async def more(self, chunk: Chunk) -> bytes:
        if len(chunk) > _LARGEST_ON_THE_LOOP:
            return await asyncio.to_thread(self._stream.compress, chunk)
        return self._stream.compress(chunk)

    async def last(self, chunk: Chunk) -> bytes:
        return await self.more(chunk) + self._stream.flush()


def gzip_for(request: web.BaseRequest, response: web.StreamResponse) -> Gzip | None:
    """If the client takes gzip, the response is marked so, and its body must pass through what is given."""
    if not _takes_gzip(request.headers.get("Accept-Encoding", "")):
        return None
    response.headers["Content-Encoding"] = "gzip"
    return Gzip()


async def compress(request: web.BaseRequest, response: web.StreamResponse) -> None:
    """For a response that has its whole body."""
    if not isinstance(response, web.Response) or not isinstance(body := response.body, bytes):
        return
    if is_worth_gzip(request, body) and (gzip := gzip_for(request, response)):
        response.body = await gzip.last(body)


def is_worth_gzip(request: web.BaseRequest, body: bytes) -> bool:
    return len(body) > _SMALLEST and _takes_gzip(request.headers.get("Accept-Encoding", ""))


@lru_cache(64)
def _takes_gzip(header: str) -> bool:
    codings = (entry.partition(";") for entry in header.lower().split(","))
    taken = {name.strip(): not _REFUSED.search(parameters) for name, _, parameters in codings}
    return taken.get("gzip", taken.get("*", False))
