"""`python -m benchmarks [WORKLOAD...]`"""

import argparse
import compileall
import signal
import sys
from pathlib import Path
from time import perf_counter

import uvloop

from benchmarks import report
from benchmarks.bench import SYSTEMS, Bench, OnlyLoading
from benchmarks.systems import ontop
from benchmarks.workloads import HEAVY, WORKLOADS
from tools.services import ServiceError, Services
from tools.services.system import DEFAULT_FOLDER

FOLDER = DEFAULT_FOLDER / "benchmarks"
DOCS = Path(__file__).parents[1] / "docs"


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -m benchmarks", description="Times the mediator, its peers and native queries."
    )
    add = parser.add_argument
    add(
        "workloads",
        nargs="*",
        metavar="WORKLOAD",
        help=f"of {', '.join(WORKLOADS)}; by default all but {HEAVY}",
    )
    add("--quick", action="store_true", help="tiny data and times: tests the harness, and measures nothing")
    add("--systems", type=lambda text: text.split(","), default=SYSTEMS, help=f"of {','.join(SYSTEMS)}")
    add("--only", default="", metavar="REGEX", help="only the cases whose names match")
    add("--verbose", "-v", action="store_true", help="show each case as it is timed")
    add("--workers", type=int, default=1, metavar="N", help="the mediator's processes")
    add("--load", action="store_true", help="load the data, and time nothing")
    add("--reload", action="store_true", help="load the data even if it is there")
    add("--output", type=Path, metavar="FOLDER", help="for the results; by default docs/ for a complete run")
    arguments = parser.parse_args()
    for given, known in ((arguments.workloads, WORKLOADS), (arguments.systems, SYSTEMS)):
        if unknown := [name for name in given if name not in known]:
            parser.error(f"{unknown[0]!r} is none of {', '.join(known)}")
    return arguments


def main() -> int:
    arguments = _arguments()
    systems = set(arguments.systems)
    complete = systems == set(SYSTEMS) and not (arguments.quick or arguments.only)
    output = arguments.output or (DOCS if complete else FOLDER)
    if "ontop" in systems and not ontop.program() and not arguments.load:
        print("ONTOP_HOME names no installation of Ontop, so its column is left out.", file=sys.stderr)
        systems.remove("ontop")
    compileall.compile_dir(DOCS.with_name("mediator"), quiet=1)  # as pip does, unless the install is editable
    status = 0
    with Services().borrowed():
        for name in arguments.workloads or [name for name in WORKLOADS if name != HEAVY]:
            (FOLDER / name).mkdir(parents=True, exist_ok=True)
            options = {
                key: getattr(arguments, key) for key in ("quick", "verbose", "only", "workers", "reload")
            }
            bench = Bench(FOLDER / name, systems, only_load=arguments.load, **options)
            status |= not _run(name, bench, output)
    if not arguments.load:
        print(f"The results are in {output / 'performance.md'}")
    return status


def _run(name: str, bench: Bench, output: Path) -> bool:
    """False if the mediator failed or is in doubt. A missed target is a result, not an error."""
    print(f"## {name}", flush=True)
    began = perf_counter()
    try:
        found = uvloop.run(WORKLOADS[name](bench))
    except OnlyLoading:
        return True
    except FileNotFoundError as error:
        print(f"Left out: {error}", file=sys.stderr)
        return True
    report.save(output, name, found, list(WORKLOADS))
    problems = report.problems(found)
    tables = [report.queries(found.queries)] if bench.verbose and found.queries else []
    parts = [*tables, report.summary(found.rows), "\n".join(problems), f"({perf_counter() - began:.0f} s)"]
    print("", *filter(None, parts), sep="\n\n", end="\n\n", flush=True)
    return not any(problem.startswith("Mediator") for problem in problems)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))  # so that no server is left
    try:
        sys.exit(main())
    except ServiceError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
