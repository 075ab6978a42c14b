"""Runs pytest and the differential trial, each in a process of its own."""

import ast
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple
from xml.etree import ElementTree

ROOT = Path(__file__).parents[2]


class Outcome(NamedTuple):
    test: str
    """Such as `test_npd.test_query[obda-q1]`."""
    status: Literal["passed", "exception", "skipped", "failed"]
    """An exception is a test that is expected to fail, and did."""
    reason: str = ""


def run_tests(paths: Sequence[str]) -> list[Outcome]:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.xml")
        command = [sys.executable, "-m", "pytest", "-q", "--tb=short", f"--junitxml={report}", *paths]
        if subprocess.run(command, cwd=ROOT, check=False).returncode not in (0, 1):
            raise SystemExit("pytest did not finish, so the page is left as it was")
        return read_report(report)


def read_report(path: Path) -> list[Outcome]:
    return [_outcome(case) for case in ElementTree.parse(path).iter("testcase")]


def _outcome(case: ElementTree.Element) -> Outcome:
    # A module that is skipped whole has no class name, and its own as the test's.
    module, name = case.get("classname"), case.attrib["name"]
    test = f"{module.rpartition('.')[2]}.{name}" if module else name.rpartition(".")[2]
    for child in case:
        reason = child.get("message", "").partition("\n")[0]
        if child.tag in ("failure", "error"):
            return Outcome(test, "failed", reason[:200])
        if child.tag == "skipped":
            return Outcome(test, "exception" if child.get("type") == "pytest.xfail" else "skipped", reason)
    return Outcome(test, "passed")


def run_trial(cases: int, placements: Sequence[str]) -> dict[str, int]:
    """How many generated cases had each verdict."""
    command = [sys.executable, "-m", "tests.differential.trial", "--cases", str(cases), *placements]
    output = subprocess.run(command, cwd=ROOT, check=False, stdout=subprocess.PIPE, text=True).stdout
    print(output, end="")
    try:
        return dict(ast.literal_eval(output.splitlines()[-1]))
    except (IndexError, SyntaxError, TypeError, ValueError):
        raise SystemExit("the differential run did not finish, so the page is left as it was") from None
