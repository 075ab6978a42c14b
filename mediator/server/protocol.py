"""Read the SPARQL 1.1 Protocol's query operation from a request."""

import asyncio
import re
from functools import lru_cache
from urllib.parse import parse_qsl

import orjson
from aiohttp import HttpVersion11, web
from multidict import MultiDict, MultiMapping

from mediator.config import ServerConfig
from mediator.server.failures import RequestError
from mediator.sparql.algebra import Dataset

_FORM = "application/x-www-form-urlencoded"
_JSON = "application/json"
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
    body = await _text(request, limit)
    pairs = [("query", body)] if media_type == _DIRECT else _pairs(body)
    return MultiDict([*url_parameters(request).items(), *pairs] if "?" in request.raw_path else pairs)


async def named_parameters(request: web.BaseRequest, limit: int) -> MultiMapping[str]:
    """For routes other than the protocol's: those of the URL, and of a form or a JSON object."""
    if request.method != "POST":
        return url_parameters(request)
    if request.content_type not in (_FORM, _JSON):
        raise RequestError(415, f"a POST's Content-Type is {_JSON} or {_FORM}")
    body = await _text(request, limit)
    parameters = MultiDict(url_parameters(request))
    # curl's --data says that it sends a form, whatever it is given.
    parameters.extend(_members(body) if request.content_type == _JSON or body[:1] == "{" else _pairs(body))
    return parameters


def _members(body: str) -> list[tuple[str, str]]:
    try:
        members = orjson.loads(body)
    except orjson.JSONDecodeError as error:
        raise RequestError(400, f"line {error.lineno}, column {error.colno}: the body is not JSON") from None
    if not isinstance(members, dict) or any(isinstance(value, list | dict) for value in members.values()):
        raise RequestError(400, "the body is one JSON object, whose values are texts, numbers or booleans")
    return [(name, str(value)) for name, value in members.items() if value is not None]


async def _text(request: web.BaseRequest, limit: int) -> str:
    try:
        return (await body(request, limit)).decode().removeprefix("\ufeff")
    except UnicodeError:
        raise RequestError(400, _NOT_UTF8) from None


def _pairs(encoded: str) -> list[tuple[str, str]]:
    try:
        encoded.encode()  # aiohttp passes stray bytes on as surrogates
        return parse_qsl(encoded, keep_blank_values=True, errors="strict", max_num_fields=_MOST_PARAMETERS)
    except UnicodeError:
        raise RequestError(400, _NOT_UTF8) from None
    except ValueError:
        raise RequestError(413, f"the request has more than {_MOST_PARAMETERS:,} parameters") from None


async def body(request: web.BaseRequest, limit: int) -> bytes:
    content = request.content
    try:
        if (request.content_length or 0) > limit:
            raise _too_large(limit)
        body: bytes | bytearray = content.read_nowait()
        if not content.at_eof():
            body = bytearray(body)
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
    return the_one(parameters, "query")


def the_one(parameters: MultiMapping[str], name: str) -> str:
    texts = parameters.getall(name, ())
    if len(texts) != 1:
        raise RequestError(400, f"a request holds one '{name}' parameter; this one has {len(texts)}")
    return texts[0]


def switch(parameters: MultiMapping[str], name: str, default: bool) -> bool:
    given = parameters.get(name, str(default)).lower()
    if given not in ("true", "1", "", "false", "0"):
        raise RequestError(400, f"the '{name}' parameter is true or false")
    return given in ("true", "1", "")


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


def accept(request: web.BaseRequest) -> str:
    return ",".join(request.headers.getall("Accept", ()))


def endpoint_url(request: web.BaseRequest) -> str:
    """As the client knows it."""
    return _endpoint_url(
        request.headers.get("X-Forwarded-Proto") or request.scheme, request.headers.get("Host", "")
    )


@lru_cache(64)
def _endpoint_url(scheme: str | None, host: str) -> str:
    authority = host if _HOST.fullmatch(host) else "localhost"
    return f"{'https' if scheme == 'https' else 'http'}://{authority}/sparql"
