"""python -m benchmarks.reliability {faults,soak,limits}. The status is 1 if anything went wrong."""

import argparse
import sys
import tempfile
from pathlib import Path

import uvloop

from benchmarks.reliability import faults, limits, soak
from tools.services import SERVERS

parser = argparse.ArgumentParser(prog="python -m benchmarks.reliability")
trials = parser.add_subparsers(required=True)
trial = trials.add_parser("faults", help="kill, freeze and restart each server in the middle of queries")
trial.add_argument("--servers", nargs="+", choices=SERVERS, default=SERVERS)
trial.add_argument("--times", type=int, default=25)
trial.set_defaults(run=faults.run)
trial = trials.add_parser("soak", help="many clients, some slow and some hanging up")
trial.add_argument("--clients", type=int, default=200)
trial.add_argument("--seconds", type=float, default=600)
trial.set_defaults(run=soak.run)
trials.add_parser("limits", help="a join that must spill, and each stated limit").set_defaults(run=limits.run)

options = vars(parser.parse_args())
with tempfile.TemporaryDirectory(prefix="reliability-") as folder:
    sys.exit(0 if uvloop.run(options.pop("run")(Path(folder), **options)) else 1)
