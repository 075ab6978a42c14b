"""Times `mediator align` as a user runs it: on a small pair, on Anatomy, and on Anatomy many times over."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pyoxigraph as ox

from mediator.mapping.files import open_bytes
from tools.datasets.files import public

_MARKS = ("amber", "brisk", "coral", "dusty", "eager", "frosty", "golden", "hollow", "ivory", "jolly")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--copies", type=int, default=len(_MARKS), choices=range(len(_MARKS) + 1))
    copies = parser.parse_args().copies
    anatomy = [public(f"alignment/anatomy/{name}.owl.gz") for name in ("mouse", "human")]
    small = [public(f"alignment/conference/ontologies/{name}.owl") for name in ("cmt", "edas")]
    print("| Input | Seconds | CPU seconds | Peak MB |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "links.rdf")
        _time("Conference, one pair", small, output)
        _time("Anatomy", anatomy, output)
        if copies:
            larger = [_multiplied(path, copies, Path(folder)) for path in anatomy]
            _time(f"Anatomy, {copies} times", larger, output)


def _time(name: str, ontologies: list[Path], output: Path) -> None:
    start = time.perf_counter()
    command = [sys.executable, "-m", "mediator", "align", *map(str, ontologies), "-o", str(output)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{name} failed")
    seconds, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    print(f"| {name} | {seconds:.1f} | {cpu:.1f} | {usage.ru_maxrss // 1024} |", flush=True)


def _multiplied(path: Path, copies: int, folder: Path) -> Path:
    """Each copy has IRIs of its own, and a word of its own before every label."""
    with open_bytes(path) as stream:
        text = (
            ox.serialize(ox.parse(stream, ox.RdfFormat.RDF_XML), format=ox.RdfFormat.N_TRIPLES) or b""
        ).decode()
    larger = folder / f"{path.name}.nt"
    with larger.open("w") as file:
        for mark in _MARKS[:copies]:
            file.write(
                text.replace(".owl#", f".owl#{mark}")
                .replace("_:", f"_:{mark}")
                .replace('#label> "', f'#label> "{mark} ')
            )
    return larger


if __name__ == "__main__":
    main()
