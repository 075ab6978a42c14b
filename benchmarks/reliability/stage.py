"""The mediator over throw-away servers, and a client that tells right answers from wrong ones."""

import asyncio
import json
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import aiohttp
import psutil
import pyarrow.compute as pc

from benchmarks import mappings, shop
from benchmarks.systems.base import served
from tools.datasets import loading
from tools.services import Services
from tools.services.system import HOST, free_port, write_private

ROWS = 40_000
CONNECTIONS = 4
RIGHT, WRONG, ABORTED = "right", "WRONG", "aborted"
_COLUMNS = {"person": "points", "product": "weight", "purchase": "quantity", "review": "stars"}


class Check(NamedTuple):
    """A query, and its rows as CSV, worked out from the generator's data."""

    query: str
    lines: list[bytes]


def check(pattern: str, *columns: list[object]) -> Check:
    return Check(
        shop.PREFIX + pattern, sorted(",".join(map(str, x)).encode() for x in zip(*columns, strict=True))
    )


@cache
def checks_of(name: str) -> dict[str, Check]:
    rows, column = shop.tables(ROWS, [name])[0].rows, _COLUMNS[name]
    iris = [f"{shop.BASE}{name}/{key}" for key in rows["id"].to_pylist()]
    values = rows[column].to_pylist()
    return {
        "stream": check(f"SELECT ?x ?v {{ ?x :{column} ?v }}", list(iris), values),
        "sum": check(f"SELECT (SUM(?v) AS ?n) {{ ?x :{column} ?v }}", [pc.sum(rows[column]).as_py()]),
        "look-up": check(f"SELECT ?v {{ <{iris[7]}> :{column} ?v }}", values[7:8]),
    }


def shop_sources(servers: Services, tables: Mapping[str, str], folder: Path) -> str:
    """Loads a table of the shop into each kind of server. Gives their part of the configuration."""
    text = ""
    for kind, name in tables.items():
        loading.load(url := servers[kind].url, [replace(shop.tables(ROWS, [name])[0], foreign_keys=())], "")
        mapping = mappings.write(folder / f"{kind}.ttl", shop.BASE, [shop.MAPS[name]], "")
        text += f"[sources.{kind}]\nurl = {json.dumps(url)}\nmappings = {json.dumps(str(mapping))}\n"
        text += f"connections = {CONNECTIONS}\n"
    return text


@dataclass(frozen=True)
class Stage:
    process: psutil.Process
    session: aiohttp.ClientSession

    def post(self, query: str, seconds: float) -> Awaitable[aiohttp.ClientResponse]:
        headers = {
            "Content-Type": "application/sparql-query",
            "Accept": "text/csv",
            "Accept-Encoding": "identity",
        }
        return self.session.post("/sparql", params={"timeout": seconds}, data=query.encode(), headers=headers)

    async def outcome(
        self, check: Check, seconds: float, pause: Callable[[], Awaitable[object]] | None = None
    ) -> str:
        """`pause` comes after each piece of the answer."""
        body = bytearray()
        try:
            async with await self.post(check.query, seconds) as response:
                async for piece in response.content.iter_chunked(1 << 16):
                    body += piece
                    if pause:
                        await pause()
        except aiohttp.ClientError:
            return ABORTED
        if response.status != 200:
            return (
                str(response.status)
                if response.status in (502, 503, 504)
                else f"{WRONG} {bytes(body[:200])!r}"
            )
        return RIGHT if sorted(bytes(body).splitlines()[1:]) == check.lines else WRONG

    async def is_idle(self) -> bool:
        """Whether every turn has been given back."""
        for _ in range(50):
            async with self.session.get("/metrics") as response:
                if 'mediator_running_queries{worker="0"} 0.0' in await response.text():
                    return True
            await asyncio.sleep(0.1)
        return False

    def megabytes(self) -> float:
        """Resident, without the files that are mapped."""
        memory = self.process.memory_info()
        return float(memory.rss - memory.shared) / 1e6


@asynccontextmanager
async def staged(folder: Path, configuration: str) -> AsyncIterator[Stage]:
    write_private(config := folder / "mediator.toml", configuration)
    command = [sys.executable, "-m", "mediator", "serve", str(config), f"--port={(port := free_port())}"]
    async with (
        served(command, port, folder / "mediator.log") as running,
        aiohttp.ClientSession(f"http://{HOST}:{port}", connector=aiohttp.TCPConnector(limit=0)) as session,
    ):
        yield Stage(psutil.Process(running.pid), session)


def stray_errors(folder: Path) -> list[str]:
    return [x for x in (folder / "mediator.log").read_text().splitlines() if '"level":"error"' in x]
