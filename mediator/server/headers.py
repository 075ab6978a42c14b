"""The headers that every reply has, and a quick way to send them with a short one."""

from email.utils import formatdate
from functools import lru_cache
from time import time

from aiohttp import HttpVersion11, web
from aiohttp.abc import AbstractStreamWriter

from mediator.server.compression import is_worth_gzip
from mediator.server.visit import visiting

_ALWAYS = {
    "Server": "sparql-mediator",
    "Vary": "Accept, Accept-Encoding, Origin",
    "X-Content-Type-Options": "nosniff",
}
_CACHING = ("Cache-Control", "no-store")
_LONGEST_SHORT = 1 << 17


def add_usual_headers(response: web.StreamResponse) -> None:
    response.headers.extend(_ALWAYS)
    response.headers.setdefault(*_CACHING)
    if visit := visiting.get():
        response.headers["X-Request-Id"] = visit.id


def sent_at_once(request: web.BaseRequest, body: bytes, content_type: str) -> web.StreamResponse | None:
    """Sends the usual short reply in one write, before the request is wound up. None if it is not usual.

    Building a `web.Response` first would add a fifth to a key look-up's time.
    """
    transport, visit = request.transport, visiting.get()
    if (
        not (transport and visit and request.keep_alive and request.version == HttpVersion11)
        or transport.is_closing()
        or request.method == "HEAD"
        or "Origin" in request.headers
        or len(body) > _LONGEST_SHORT
        or is_worth_gzip(request, body)
    ):
        return None
    head = _head(content_type, int(time()))
    transport.write(
        b"%bX-Request-Id: %b\r\nContent-Length: %d\r\n\r\n%b" % (head, visit.id.encode(), len(body), body)
    )
    return _Sent()


@lru_cache(32)
def _head(content_type: str, second: int) -> bytes:
    headers = [("Content-Type", content_type), ("Date", formatdate(second, usegmt=True)), _CACHING]
    lines = (f"{name}: {value}\r\n" for name, value in (*headers, *_ALWAYS.items()))
    return "".join(("HTTP/1.1 200 OK\r\n", *lines)).encode()


class _Sent(web.StreamResponse):
    prepared = keep_alive = True

    async def prepare(self, request: web.BaseRequest) -> AbstractStreamWriter | None:
        await request.writer.drain()  # a client may send requests ahead, and read no reply
        return None

    async def write_eof(self, data: bytes = b"") -> None:
        pass
