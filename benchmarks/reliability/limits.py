"""A join far larger than the memory limit, and a query past each stated limit, under a cap on memory."""

import asyncio
import json
from collections.abc import Awaitable
from pathlib import Path
from time import monotonic
from typing import TypeVar

import psutil

from benchmarks.queries import Native
from benchmarks.reliability import stage as s
from benchmarks.systems.floor import connected
from mediator.config import ServerConfig
from mediator.sparql import limits
from tools.services import private

T = TypeVar("T")

_MEMORY_MB, _TEXT_BYTES = 100, 200
_JOINED_ROWS = 10 * _MEMORY_MB * 1_000_000 // _TEXT_BYTES
_CAP_BYTES = 4_000_000_000
"""Of address space for data, a third of which the allocators reserve at the start."""
_MAPPING = """@prefix rr: <http://www.w3.org/ns/r2rml#> .
[] rr:logicalTable [ rr:tableName "texts" ] ;
    rr:subjectMap [ rr:template "urn:{name}:{{n}}" ] ;
    rr:predicateObjectMap [ rr:predicate <urn:{predicate}> ; rr:objectMap [ rr:column "t" ] ] ."""
_VIEW = f"""CREATE VIEW texts AS SELECT n, rpad(md5(n::text), {_TEXT_BYTES}, '.') AS t
    FROM generate_series(1, {_JOINED_ROWS}) n"""
_JOIN = "SELECT (COUNT(*) AS ?n) { ?s <urn:left> ?t ; <urn:right> ?u FILTER STRSTARTS(?t, ?u) }"


def _doubled(times: int) -> str:
    binds = " ".join(f"BIND(CONCAT(?t{n}, ?t{n}) AS ?t{n + 1})" for n in range(times))
    return f"SELECT (STRLEN(?t{times}) AS ?n) {{ BIND('{'x' * 1000}' AS ?t0) {binds} }}"


def _excesses() -> dict[str, str]:
    """`<urn:p>` has a thousand rules."""
    return {
        "max_request_bytes": "ASK {}" + " " * ServerConfig().max_request_bytes,
        "characters": "ASK {}" + " " * limits.MAX_CHARACTERS,
        "tokens": f"ASK {{ VALUES ?x {{ {'1 ' * limits.MAX_TOKENS} }} }}",
        "nesting": f"ASK {'{' * 100_000}{'}' * 100_000}",
        "patterns": f"ASK {{ {'?s ?p ?o . ' * (limits.MAX_PATTERNS + 1)} }}",
        "variables": f"SELECT {' '.join(f'?v{n}' for n in range(limits.MAX_VARIABLES + 1))} {{}}",
        "branches": f"ASK {{ {' '.join(f'?s{n} <urn:p> ?o{n} .' for n in range(250))} }}",
        "text": _doubled(40),
        "regular expression": "ASK { FILTER REGEX('a', '((a{100}){100}){100}') }",
    }


def _configuration(folder: Path, url: str) -> str:
    text = f'[server]\nmemory = "{_MEMORY_MB}MB"\ntimeout = inf\n'
    mappings = {name: _MAPPING.format(name="s", predicate=name) for name in ("left", "right")}
    mappings["many"] = "\n".join(_MAPPING.format(name=f"p{n}", predicate="p") for n in range(1000))
    for name, mapping in mappings.items():
        (folder / f"{name}.ttl").write_text(mapping)
        text += f'[sources.{name}]\nurl = {json.dumps(url)}\nmappings = "{name}.ttl"\n'
        text += 'keys = { texts = [["n"]] }\n'
    return text


async def _watched(stage: s.Stage, work: Awaitable[T]) -> tuple[T, float, float]:
    """The result, the seconds and the peak megabytes."""
    task, start, peak = asyncio.ensure_future(work), monotonic(), 0.0
    while not (await asyncio.wait([task], timeout=0.02))[0]:
        peak = max(peak, stage.megabytes())
    return task.result(), monotonic() - start, max(peak, stage.megabytes())


async def _refusal(stage: s.Stage, query: str) -> tuple[int, str]:
    async with await stage.post(query, 60) as response:
        return response.status, (await response.text()).strip()[:100]


async def run(folder: Path) -> bool:
    with private(folder / "servers", "postgresql") as servers:
        async with connected(servers["postgresql"].url) as fetch:
            await fetch(Native(_VIEW))
        async with s.staged(folder, _configuration(folder, servers["postgresql"].url)) as stage:
            stage.process.rlimit(psutil.RLIMIT_DATA, (_CAP_BYTES, _CAP_BYTES))
            outcome, seconds, peak = await _watched(stage, stage.outcome(s.check(_JOIN, [_JOINED_ROWS]), 0))
            print(
                f"A join of {10 * _MEMORY_MB} MB a side in {_MEMORY_MB} MB:",
                f"{outcome}, {seconds:.1f} s, {peak:.0f} MB",
            )
            passed = outcome == s.RIGHT
            for name, query in _excesses().items():
                (status, cause), seconds, peak = await _watched(stage, _refusal(stage, query))
                print(f"{name}: {status} in {seconds:.2f} s, {peak:.0f} MB: {cause}", flush=True)
                passed &= status in (400, 413) and seconds < 1
    return passed
