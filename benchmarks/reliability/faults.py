"""Each server is killed, frozen and restarted while queries run."""

import asyncio
import math
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from random import Random
from time import monotonic
from urllib.parse import urlsplit

import psutil

from benchmarks.queries import Native
from benchmarks.reliability import stage as s
from benchmarks.systems.base import family
from benchmarks.systems.floor import connected
from tools.services import Server, private

_QUERY_SECONDS = 3
_RECOVERY_SECONDS = 5
_GIVE_UP_SECONDS = 60
_SUMS = {
    **dict.fromkeys(("postgresql", "mysql"), Native("SELECT sum(points) FROM person")),
    "mongodb": Native(("person", [{"$group": {"_id": None, "n": {"$sum": "$points"}}}])),
    "neo4j": Native("MATCH (x:person) RETURN sum(x.points)"),
}


async def _restart(server: Server, _: Random, *, crash: bool) -> None:
    await asyncio.to_thread(server.stop, crash)
    await asyncio.to_thread(server.start)


async def _freeze(server: Server, random: Random) -> None:
    """For less than the queries' time limit, or for more."""
    processes = family(server.pid)
    for act in (psutil.Process.suspend, psutil.Process.resume):
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                act(process)
        if act is psutil.Process.suspend:
            await asyncio.sleep(random.choice([0.3, _QUERY_SECONDS + 0.5]))


_FAULTS: dict[str, Callable[[Server, Random], Awaitable[None]]] = {
    "killed": partial(_restart, crash=True),
    "frozen": _freeze,
    "restarted": partial(_restart, crash=False),
}


async def _answers_directly(server: Server) -> float:
    """When the server has answered its own driver. One that says it is ready may still be warming up."""
    async with connected(server.url) as fetch:
        await fetch(_SUMS[server.name])
    return monotonic()


async def _strike(
    stage: s.Stage, server: Server, fault: Callable[[], Awaitable[None]], seen: Counter[str]
) -> tuple[float, float]:
    """Strikes once a stream has begun.

    Gives the seconds from the server's return until all is right, and until it answers directly.
    """
    checks = s.checks_of("person")
    begun, right_at, over = asyncio.Event(), dict[str, float](), False

    async def mark() -> None:
        begun.set()

    async def keep_asking(name: str) -> None:
        while name not in right_at:
            was_over = over
            seen[
                outcome := await stage.outcome(
                    checks[name], _QUERY_SECONDS, mark if name == "stream" else None
                )
            ] += 1
            if was_over and outcome == s.RIGHT:
                right_at[name] = monotonic()
            await asyncio.sleep(0.005 if outcome == s.RIGHT else 0.1)

    async with asyncio.TaskGroup() as group:
        clients = [group.create_task(keep_asking(name)) for name in checks]
        await begun.wait()
        await fault()
        back, over = monotonic(), True
        direct = group.create_task(_answers_directly(server))
        for client in (await asyncio.wait(clients, timeout=_GIVE_UP_SECONDS))[1]:
            client.cancel()
    return max(right_at.get(name, math.inf) for name in checks) - back, direct.result() - back


async def _try_server(folder: Path, kind: str, times: int) -> bool:
    random, passed = Random(kind), True
    with private(folder / "servers", kind) as servers:
        sources = await asyncio.to_thread(s.shop_sources, servers, {kind: "person"}, folder)
        await _restart(servers[kind], random, crash=False)  # it skips fsync, so a crash now would lose rows
        async with s.staged(folder, sources) as stage:
            for name, fault in _FAULTS.items():
                seen = Counter[str]()
                strike = partial(fault, servers[kind], random)
                seconds = [await _strike(stage, servers[kind], strike, seen) for _ in range(times)]
                slowest, lag = max(ours for ours, _ in seconds), max(ours - own for ours, own in seconds)
                is_idle, port = await stage.is_idle(), urlsplit(servers[kind].url).port
                held = sum(x.raddr[1:] == (port,) for x in stage.process.net_connections())
                print(
                    f"{kind} {name} {times} times: {dict(seen)};",
                    f"recovery {slowest:.1f} s, at most {lag:.1f} s after the server answered directly;",
                    f"{held} connections",
                    flush=True,
                )
                is_right = not any(outcome.startswith(s.WRONG) for outcome in seen)
                monitors = kind == "mongodb"
                passed &= (
                    is_right and is_idle and slowest < _RECOVERY_SECONDS and held <= s.CONNECTIONS + monitors
                )
    for line in (errors := s.stray_errors(folder))[:5]:
        print(line)
    return passed and not errors


async def run(folder: Path, servers: Sequence[str], times: int) -> bool:
    return all([await _try_server(folder, kind, times) for kind in servers])
