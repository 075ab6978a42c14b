"""The command's speed and memory, as the input grows."""

import sys
import tempfile
import time
from pathlib import Path

import orjson
import psutil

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
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(list(map(str, words)))
        while process.status() != psutil.STATUS_ZOMBIE:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.05)
        seconds, used = time.perf_counter() - start, sum(process.cpu_times()[:2])
        assert process.wait() == 0
    print(f"{name}: {seconds:.1f} s, {count / seconds:.0f} a second; {used:.1f} s of CPU; {peak >> 20} MB")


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
