"""Starts and stops PostgreSQL, MySQL, MongoDB, Neo4j and Trino for tests and benchmarks."""

import argparse
import signal
import subprocess
import sys
from pathlib import Path

from tools.services import SERVERS, TRINO, ServiceError, Services, programs
from tools.services.system import DEFAULT_FOLDER


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.services", description=__doc__)
    parser.add_argument("--folder", type=Path, default=DEFAULT_FOLDER, help="default: .services")
    every = (*SERVERS, *TRINO)
    parser.add_argument("--only", action="append", choices=every, help="may be repeated; default: all")
    parser.add_argument(
        "--trino", action="store_true", help="also start Trino, which `all` otherwise leaves out"
    )
    actions = parser.add_subparsers(dest="action", required=True)
    actions.add_parser("start", help="install and start what is not running, and write urls.json")
    actions.add_parser("stop", help="stop the servers and keep their data")
    actions.add_parser("erase", help="stop the servers and delete their data")
    actions.add_parser("uninstall", help="erase all the servers, and delete the programs that every set uses")
    run = actions.add_parser("run", help="run a command with the servers, then stop those started for it")
    run.add_argument("program")
    run.add_argument("arguments", nargs=argparse.REMAINDER)
    options = parser.parse_args()

    starts = options.action in ("start", "run")
    services, names = (
        Services(options.folder),
        options.only or (SERVERS if starts and not options.trino else every),
    )
    match options.action:
        case "start":
            services.start(names)
            print(f"Running: {', '.join(services.urls)}. Their URLs are in {services.urls_file}")
            if (trino := services["trino"]).running:
                print(f"Trino is at {trino.url}")
        case "stop":
            services.stop(names)
        case "erase":
            services.erase(names)
        case "uninstall":
            services.erase()
            programs.uninstall()
        case "run":
            with services.borrowed(names):
                return run_to_its_end([options.program, *options.arguments])
    return 0


def run_to_its_end(command: list[str]) -> int:
    """Returns a command's exit code. Signals are left to the command, so that it can report and clean up."""
    with subprocess.Popen(command) as process:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the terminal sends it to the command too
        for stop in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(stop, lambda number, _: process.send_signal(number))
    return process.returncode if process.returncode >= 0 else 128 - process.returncode


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (ServiceError, OSError) as error:
        sys.exit(str(error))
