"""Read the SPARQL 1.1 Protocol's query operation from a request."""

import asyncio
import re
from functools import lru_cache
from urllib.parse import parse_qsl

from aiohttp import HttpVersion11, web
from multidict import MultiDict, MultiMapping

from mediator.config import ServerConfig
from mediator.server.failures import RequestError
from mediator.sparql.algebra import Dataset

_FORM = "application/x-www-form-urlencoded"
_DIRECT = "application/sparql-query"
_NO_UPDATES = "this endpoint is read-only: it takes queries, not updates"
_NOT_UTF8 = "the request is not UTF-8 text"
_UPLOAD_SECONDS = 60
_MOST_PARAMETERS = 10_000
_HOST = re.compile(r"(?:[A-Za-z0-9._-]+|\[[0-9A-Fa-f:.]+\])(?::[0-9]+)?")


def url_parameters(request: web.BaseRequest) -> MultiMapping[str]:
    parameters = request.query
    # yarl turns what is not UTF-8 into U+FFFD, and the query would then quietly mean something else.
    if not "".join(parameters.values()).isascii():
        return MultiDict(_pairs(request.rel_url.raw_query_string))
    return parameters


async def posted_parameters(request: web.BaseRequest, limit: int) -> MultiMapping[str]:
    """Those of the URL and of the body."""
    media_type = request.content_type
    if media_type == "application/sparql-update":
        raise RequestError(400, _NO_UPDATES)
    if media_type not in (_FORM, _DIRECT):
        raise RequestError(415, f"a POST's Content-Type is {_DIRECT} or {_FORM}")
    if (request.charset or "utf-8").lower() not in ("utf-8", "utf8", "us-ascii") and media_type == _DIRECT:
        raise RequestError(415, "the charset of a query is UTF-8")
    try:
        body = (await _body(request, limit)).decode("utf-8-sig")
    except UnicodeError:
        raise RequestError(400, _NOT_UTF8) from None
    parameters = MultiDict(url_parameters(request))
    parameters.extend([("query", body)] if media_type == _DIRECT else _pairs(body))
    return parameters


def _pairs(encoded: str) -> list[tuple[str, str]]:
    try:
        encoded.encode()  # aiohttp passes stray bytes on as surrogates
        return parse_qsl(encoded, keep_blank_values=True, errors="strict", max_num_fields=_MOST_PARAMETERS)
    except UnicodeError:
        raise RequestError(400, _NOT_UTF8) from None
    except ValueError:
        raise RequestError(413, f"the request has more than {_MOST_PARAMETERS:,} parameters") from None


async def _body(request: web.BaseRequest, limit: int) -> bytes:
    content = request.content
    try:
        if (request.content_length or 0) > limit:
            raise _too_large(limit)
        body = bytearray(content.read_nowait())
        if not content.at_eof():
            if (
                request.headers.get("Expect", "").lower() == "100-continue"
                and request.version >= HttpVersion11
            ):
                await request.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
            async with asyncio.timeout(_UPLOAD_SECONDS):
                while len(body) <= limit and not content.at_eof():
                    body += await content.readany()
    except TimeoutError:
        raise RequestError(408, f"the request's body took more than {_UPLOAD_SECONDS} s to arrive") from None
    except (web.RequestPayloadError, ConnectionError):
        raise RequestError(400, "the request's body is cut short or wrongly encoded") from None
    if len(body) > limit:
        raise _too_large(limit)
    return bytes(body)


def _too_large(limit: int) -> RequestError:
    return RequestError(
        413, f"the request is larger than max_request_bytes under [server], which is {limit:,}"
    )


def query_text(parameters: MultiMapping[str]) -> str:
    if "update" in parameters:
        raise RequestError(400, _NO_UPDATES)
    texts = parameters.getall("query", ())
    if len(texts) != 1:
        raise RequestError(400, f"a request holds one 'query' parameter; this one has {len(texts)}")
    return texts[0]


def dataset(parameters: MultiMapping[str]) -> Dataset | None:
    if "default-graph-uri" not in parameters and "named-graph-uri" not in parameters:
        return None
    # Query forms send these fields even when they are left empty.
    default, named = (
        tuple(dict.fromkeys(filter(None, parameters.getall(name, ()))))
        for name in ("default-graph-uri", "named-graph-uri")
    )
    return Dataset(default, named) if default or named else None


def time_limit(parameters: MultiMapping[str], settings: ServerConfig) -> float:
    """In seconds, and infinite when there is none. A request may ask for less than the server's."""
    asked = parameters.get("timeout")
    if not asked:
        return settings.timeout
    if not re.fullmatch(r"[0-9]*\.?[0-9]+", asked):
        raise RequestError(400, "the 'timeout' parameter is a number of seconds")
    return min(float(asked) or settings.timeout, settings.timeout)  # other servers' clients send 0 for none


def endpoint_url(request: web.BaseRequest) -> str:
    """As the client knows it."""
    return _endpoint_url(request.headers.get("X-Forwarded-Proto"), request.headers.get("Host", ""))


@lru_cache(64)
def _endpoint_url(scheme: str | None, host: str) -> str:
    authority = host if _HOST.fullmatch(host) else "localhost"
    return f"{'https' if scheme == 'https' else 'http'}://{authority}/sparql"
