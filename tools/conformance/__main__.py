import argparse
import json
from pathlib import Path

from tools.conformance import page, timings
from tools.conformance.outcomes import ROOT, run_tests, run_trial
from tools.conformance.suites import PATHS
from tools.datasets.files import public
from tools.services import Services


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.conformance")
    parser.add_argument("placements", nargs="*", help="the differential run's stores; by default all")
    parser.add_argument("--cases", type=int, default=20_000, help="the length of the differential run")
    parser.add_argument("--output", type=Path, default=ROOT / "docs" / "conformance.md")
    options = parser.parse_args()
    try:
        public("obda-examples/npd")
        urls = json.loads(Services().urls_file.read_text())
    except FileNotFoundError as error:
        raise SystemExit(
            f"{error}. `make conformance` needs the public data, and starts the servers."
        ) from None

    npd = timings.measure(urls["postgresql"])
    outcomes = run_tests(PATHS)
    verdicts = run_trial(options.cases, options.placements)
    options.output.write_text(page.render(outcomes, npd, verdicts, options.placements), encoding="utf-8")
    print(f"Wrote {options.output}")
    raise SystemExit(bool(verdicts.get("different")) or any(x.status == "failed" for x in outcomes))


if __name__ == "__main__":
    main()
