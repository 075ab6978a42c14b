"""Trino's client protocol: a statement is posted, and its pages are fetched until none is left."""

import asyncio
import ssl
from base64 import b64encode
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from math import ceil
from typing import Any, TypeAlias
from urllib.parse import parse_qsl, unquote, unquote_to_bytes, urlsplit

import aiohttp
import orjson

from mediator.config import SourceConfig
from mediator.errors import DeadlineError, MediatorError, SourceError, suggest
from mediator.tasks import Tasks

Page: TypeAlias = dict[str, Any]

_PARAMETERS = ("ssl_ca",)
_TIMEOUT = aiohttp.ClientTimeout(sock_connect=5, sock_read=20)
"""Trino answers each request in a second or so, if only to say that it is still at work."""
_CANCEL_TIMEOUT = aiohttp.ClientTimeout(2)
_BUSY = (429, 502, 503, 504)
_RETRIES, _RETRY_SECONDS = 5, 0.1
_LONG_PAGE_BYTES = 1 << 17
_LONGEST_RUN_SECONDS = 86_400
_QUOTED_CHARACTERS = 300


class TrinoError(SourceError):
    """Trino itself gave a query up."""

    name: str
    """Such as TABLE_NOT_FOUND. Unlike the cause, it never quotes a value."""
    is_the_querys: bool


class Client:
    """`config.connections` queries run at a time, each with one request open."""

    def __init__(self, config: SourceConfig) -> None:
        self._config = config
        self._url = url = urlsplit(config.url)
        self.catalog, _, self.schema = (unquote(x).lower() for x in url.path.strip("/").partition("/"))
        self.user = unquote(url.username or "") or "mediator"
        self._secure = url.scheme.endswith("https")
        host = f"[{url.hostname}]" if ":" in (url.hostname or "") else url.hostname or "localhost"
        port = url.port or (443 if self._secure else 8080)
        self.origin = f"{'https' if self._secure else 'http'}://{host}:{port}"
        self.login = (self.origin, self.user)
        self._turns = asyncio.Semaphore(config.connections)
        self._opened: aiohttp.ClientSession | None = None
        self._stopping = Tasks()

    def _failure(self, cause: str) -> SourceError:
        return SourceError(self._config.name, self._shown(cause))

    def _shown(self, cause: str) -> str:
        return " ".join(self._config.redact(cause).split())[:_QUOTED_CHARACTERS]

    def _tls(self) -> ssl.SSLContext | bool:
        parameters = dict(parse_qsl(self._url.query, keep_blank_values=True))
        for name in parameters.keys() - _PARAMETERS:
            raise self._failure(f"its URL has the unknown parameter '{name}'{suggest(name, _PARAMETERS)}")
        if not self._secure and (parameters or self._url.password):
            raise self._failure("a password or ssl_ca needs TLS; write trino+https://")
        try:
            return ssl.create_default_context(cafile=parameters["ssl_ca"]) if parameters else True
        except OSError as error:
            raise self._failure(f"its ssl_ca can't be read: {error}") from None

    @property
    def _session(self) -> aiohttp.ClientSession:
        if self._opened is None:
            headers = {
                "X-Trino-User": self.user,
                "X-Trino-Source": "sparql-mediator",
                "X-Trino-Catalog": self.catalog,
                "X-Trino-Schema": self.schema,
                "X-Trino-Time-Zone": "UTC",
                "X-Trino-Client-Capabilities": "PARAMETRIC_DATETIME",
            }
            if self._url.password:
                login = unquote_to_bytes(f"{self._url.username}:{self._url.password}")
                headers["Authorization"] = f"Basic {b64encode(login).decode()}"
            self._opened = aiohttp.ClientSession(
                self.origin,
                connector=aiohttp.TCPConnector(limit=0, ssl=self._tls()),
                timeout=_TIMEOUT,
                headers={name: value for name, value in headers.items() if value},
            )
        return self._opened

    async def _request(self, method: str, path: str, **options: Any) -> Page:
        """Any request can be repeated: a posted query does not start until its first page is asked for."""
        for _ in range(_RETRIES):
            try:
                async with self._session.request(method, path, allow_redirects=False, **options) as response:
                    body = await response.read()
                if response.status == 200:
                    is_long = len(body) > _LONG_PAGE_BYTES
                    page: Page = (
                        await asyncio.to_thread(orjson.loads, body) if is_long else orjson.loads(body)
                    )
                    return page
            except (aiohttp.ClientError, OSError, ValueError) as error:
                cause = str(error) or type(error).__name__
                if isinstance(error, aiohttp.ClientConnectorError | TimeoutError | ValueError):
                    break
            else:
                said = body.decode(errors="replace") if response.content_type == "text/plain" else ""
                cause = f"HTTP {response.status} {response.reason or ''}: {said}".rstrip(": ")
                if response.status not in _BUSY:
                    break
            await asyncio.sleep(_RETRY_SECONDS)
        raise self._failure(cause)

    def _refusal(self, error: Page) -> MediatorError:
        refusal = TrinoError(self._config.name, self._shown(error.get("message") or error["errorName"]))
        refusal.name, refusal.is_the_querys = error["errorName"], error["errorType"] == "USER_ERROR"
        return refusal

    async def pages(self, sql: str, seconds: float | None = None) -> AsyncGenerator[Page, None]:
        """Closing or cancelling the generator stops the query in Trino."""
        clock = asyncio.get_running_loop().time
        deadline = clock() + seconds if seconds and seconds < _LONGEST_RUN_SECONDS else None
        await self._turns.acquire()
        following = None
        try:
            headers = {}
            if deadline:
                headers["X-Trino-Session"] = f"query_max_run_time={max(1, ceil(deadline - clock()))}s"
            page = await self._request("POST", "/v1/statement", data=sql.encode(), headers=headers)
            while True:
                if not (isinstance(page, dict) and "id" in page):
                    raise self._failure("it does not answer as Trino does")
                # Whichever host Trino takes itself for, the password goes to the configured one only.
                following = urlsplit(page["nextUri"]).path if "nextUri" in page else None
                if "error" in page:
                    is_late = deadline and clock() >= deadline
                    raise (
                        DeadlineError("the query ran past its time limit")
                        if is_late
                        else self._refusal(page["error"])
                    )
                yield page
                if following is None:
                    return
                page = await self._request("GET", following)
        finally:
            self._stop(following)

    def _stop(self, following: str | None) -> None:
        """A query keeps its turn until Trino has been told to end it."""
        if following is None:
            self._turns.release()
            return

        async def stop() -> None:
            with suppress(aiohttp.ClientError, OSError):
                async with self._session.delete(following, timeout=_CANCEL_TIMEOUT, allow_redirects=False):
                    pass

        task = self._stopping.add(asyncio.create_task(stop()))
        task.add_done_callback(lambda _: self._turns.release())

    async def rows(self, sql: str, seconds: float | None = None) -> list[list[Any]]:
        async with aclosing(self.pages(sql, seconds)) as pages:
            return [row async for page in pages for row in page.get("data") or ()]

    async def columns(self, table: str) -> list[tuple[str, str]]:
        """The name and the type of each column of a table, or of a query in brackets."""
        async with aclosing(self.pages(f"SELECT * FROM {table} AS t LIMIT 0")) as pages:
            *_, columns = [page["columns"] async for page in pages if "columns" in page]
        return [(column["name"], column["type"]) for column in columns]

    async def ping(self) -> None:
        """It takes no turn, so a cluster that is full of our queries is not taken for down."""
        if (await self._request("GET", "/v1/info")).get("starting", True):
            raise self._failure("it is still starting")

    async def report(self, query: str) -> Page:
        """All that Trino knows of the query with this id."""
        return await self._request("GET", f"/v1/query/{query}")

    async def close(self) -> None:
        await self._stopping.wait()
        if self._opened:
            await self._opened.close()
