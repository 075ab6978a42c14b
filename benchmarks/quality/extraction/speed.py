"""The command's speed and memory, as the input grows."""

import os
import sys
import tempfile
import time
from pathlib import Path

import orjson

from benchmarks.quality.vocabularies import records
from tools.datasets.files import public


def _run(name: str, count: int, source: Path, *options: str | Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        words = [
            sys.executable,
            "-m",
            "mediator",
            "extract",
            source,
            "-o",
            Path(folder, "graph.ttl"),
            *options,
        ]
        start = time.perf_counter()
        _, status, usage = os.wait4(os.posix_spawn(sys.executable, tuple(words), os.environ), 0)
        seconds = time.perf_counter() - start
    assert status == 0
    used = f"{usage.ru_utime + usage.ru_stime:.1f} s of CPU; {usage.ru_maxrss >> 10} MB"
    print(
        f"{name}: {seconds:.1f} s, {count / seconds:.0f} a second; {used}",
        flush=True,
    )


def speed() -> None:
    rows = records("documents/arxiv-cs/train.jsonl.gz")
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "abstracts.jsonl")
        for count in (400, 4000):
            source.write_bytes(b"\n".join(map(orjson.dumps, rows[:count])))
            _run(
                f"{count} abstracts, ACM 2012",
                count,
                source,
                "--taxonomy",
                public("documents/acm-ccs/ccs2012.skos.xml.gz"),
            )
    _run("106 Wikipedia articles", 106, public("documents/wikipedia/enwiki-sample.xml.bz2"))
