"""One request of the SPARQL protocol, and its reply as batches of terms."""

import asyncio
import tempfile
from base64 import b64encode
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from urllib.parse import unquote_to_bytes, urlencode

import aiohttp
import pyoxigraph as ox
from yarl import URL

from mediator.config import SourceConfig, urls
from mediator.errors import SourceError
from mediator.sources.source import BATCH_ROWS
from mediator.sources.sparql.labels import new_reply
from mediator.sources.sparql.replies import READERS, Row, cell_of, term_batch
from mediator.terms.columns import TermBatch

# JSON shows where it is cut short, and Virtuoso's TSV does not tell IRIs from literals.
_BOOLEANS = "application/sparql-results+json, application/sparql-results+xml;q=0.8"
_SOLUTIONS = _BOOLEANS + ", text/tab-separated-values;q=0.5"
_GRAPHS = "application/n-triples, text/turtle;q=0.9"
_GRAPH_TYPES = ("application/n-triples", "text/plain", "text/turtle", "application/x-turtle")
_REDIRECTS = (301, 302, 307, 308)
_MOST_REDIRECTS = 5
_CONNECT_SECONDS = 10
_QUOTED_BYTES = 4096
_QUOTED_CHARACTERS = 300
_CHUNK_BYTES = 1 << 18
_GRAPH_BYTES_IN_MEMORY = 16 << 20


@dataclass
class Remarks:
    """What a reply says of itself."""

    max_rows: int | None = None

    def note(self, response: aiohttp.ClientResponse) -> None:
        if (most := response.headers.get("X-SPARQL-MaxRows", "")).isdecimal():
            self.max_rows = int(most)


class Client:
    def __init__(self, config: SourceConfig) -> None:
        self._config = config
        parts = urls.split(config.url)
        assert parts
        self._url = f"{parts.scheme}://{parts.location}"
        self._headers = {"User-Agent": "sparql-mediator", "Content-Type": "application/x-www-form-urlencoded"}
        self._login = ""
        if parts.credentials:
            user, _, password = parts.credentials.partition(":")
            self._login = b64encode(unquote_to_bytes(f"{user}:{password}")).decode()
            self._headers["Authorization"] = f"Basic {self._login}"
        self._session: aiohttp.ClientSession | None = None

    def failure(self, cause: str) -> SourceError:
        """The cause may quote the endpoint, which may quote the request."""
        cause = self._config.redact(cause.replace(self._login, "***") if self._login else cause)
        shown = "".join(filter(str.isprintable, " ".join(cause.split())))
        return SourceError(self._config.name, shown[:_QUOTED_CHARACTERS])

    async def _send(self, url: URL, body: bytes, accept: str) -> aiohttp.ClientResponse:
        if self._session is None:
            self._session = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(limit=self._config.connections),
                timeout=aiohttp.ClientTimeout(sock_connect=_CONNECT_SECONDS),
                cookie_jar=aiohttp.DummyCookieJar(),
                headers=self._headers,
                read_bufsize=_CHUNK_BYTES,
            )
        post = partial(self._session.post, url, data=body, headers={"Accept": accept}, allow_redirects=False)
        try:
            return await post()
        except aiohttp.ClientConnectionError as error:
            if isinstance(error, aiohttp.ClientConnectorError | TimeoutError):
                raise
        # An idle connection may have died unnoticed, and a query can safely be asked again.
        return await post()

    @asynccontextmanager
    async def _reply(self, text: str, accept: str) -> AsyncIterator[aiohttp.ClientResponse]:
        """Leaving it early closes the connection, which is the protocol's only way to stop a query."""
        body = urlencode({"query": text}).encode()
        try:
            url = URL(self._url)
            for _ in range(_MOST_REDIRECTS):
                async with await self._send(url, body, accept) as response:
                    if response.status not in _REDIRECTS:
                        await self._check(response)
                        yield response
                        return
                    url = self._followed(url, url.join(URL(response.headers.get("Location", ""))))
            raise self.failure("it redirects too many times")
        except aiohttp.ClientPayloadError:
            raise self.failure("its reply is cut short") from None
        except (aiohttp.ClientError, OSError) as error:
            raise self.failure(str(error) or type(error).__name__) from None
        except (ValueError, SyntaxError) as error:
            raise self.failure(f"its reply is malformed or cut short: {error}") from None

    def _followed(self, old: URL, new: URL) -> URL:
        secured = new.scheme == "https" and old.is_default_port() and new.is_default_port()
        if new.host != old.host or not (secured or (new.scheme, new.port) == (old.scheme, old.port)):
            raise self.failure(
                f"it redirects to {new.with_user(None).with_query(None)}, which is not followed"
            )
        return new.with_user(None)

    async def _check(self, response: aiohttp.ClientResponse) -> None:
        # Virtuoso answers with what it has found so far when its own time runs out.
        if (state := response.headers.get("X-SQL-State", "00000")) != "00000":
            message = response.headers.get("X-SQL-Message", "")
            raise self.failure(f"it gave only part of the answer (X-SQL-State {state}): {message}")
        if response.status != 200:
            body = b"" if response.content_type == "text/html" else await response.content.read(_QUOTED_BYTES)
            said = f"HTTP {response.status} {response.reason or ''}: {body.decode(errors='replace')}"
            raise self.failure(said.rstrip(": "))

    async def _rows(self, text: str, accept: str, remarks: Remarks) -> AsyncGenerator[list[Row], None]:
        async with self._reply(text, accept) as response:
            if response.content_type not in READERS:
                raise self.failure(f"it answers with {response.content_type}, not with SPARQL results")
            remarks.note(response)
            reader = READERS[response.content_type]()
            async for data in response.content.iter_chunked(_CHUNK_BYTES):
                if rows := reader.feed(data):
                    yield rows
                    await asyncio.sleep(0)
            rows = reader.finish()
            if reader.boolean is not None and accept != _BOOLEANS:
                raise self.failure("it answers a SELECT with a boolean")
        yield [{}] if reader.boolean else rows

    def _batch(self, rows: list[Row], names: Sequence[str], reply: str) -> TermBatch:
        try:
            return term_batch(rows, names, reply)
        except ValueError as error:
            raise self.failure(f"its reply is malformed: {error}") from None

    async def ask(self, text: str) -> bool:
        """Virtuoso 7 says true with a row."""
        return any([bool(rows) async for rows in self._rows(text, _BOOLEANS, Remarks())])

    async def select(
        self, text: str, names: Sequence[str], remarks: Remarks
    ) -> AsyncGenerator[TermBatch, None]:
        reply = new_reply()
        async with aclosing(self._rows(text, _SOLUTIONS, remarks)) as stretches:
            async for rows in stretches:
                if rows:
                    yield self._batch(rows, names, reply)

    async def graph(self, text: str, remarks: Remarks) -> AsyncGenerator[TermBatch, None]:
        """The parser pulls its input, so the reply is first put aside."""
        with tempfile.SpooledTemporaryFile(_GRAPH_BYTES_IN_MEMORY) as file:
            async with self._reply(text, _GRAPHS) as response:
                if response.content_type not in _GRAPH_TYPES:
                    raise self.failure(f"it answers with {response.content_type}, not with Turtle")
                remarks.note(response)
                async for data in response.content.iter_chunked(_CHUNK_BYTES):
                    file.write(data)
            file.seek(0)
            quads = ox.parse(file, ox.RdfFormat.TURTLE, lenient=True)
            reply = new_reply()
            while True:
                try:
                    rows = [
                        {"s": cell_of(x.subject), "p": cell_of(x.predicate), "o": cell_of(x.object)}
                        for x in islice(quads, BATCH_ROWS // 4)
                    ]
                except (ValueError, SyntaxError) as error:
                    raise self.failure(f"its reply is malformed or cut short: {error}") from None
                if not rows:
                    return
                yield self._batch(rows, "spo", reply)
                await asyncio.sleep(0)

    async def close(self) -> None:
        if self._session:
            await self._session.close()
