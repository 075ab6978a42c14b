"""The text of docs/conformance.md."""

import os
import platform
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import median

from tools.conformance.outcomes import Outcome
from tools.conformance.suites import PROJECTS, STANDARDS, Suite
from tools.conformance.timings import RUNS, Timings

_OTHER = Suite("Further checks in `tests/conformance`", "", "")
_STATUS = {"exception": "Known exception", "skipped": "Not run", "failed": "**Failed**"}
_NAMES_SHOWN = 10

_PAGE = """\
# Conformance

`make conformance` runs everything here on real servers and writes this page. It needs the public test
suites and data sets, in the folder that `MEDIATOR_DATA` names.

## Standards

The expected results are the suites' own. Rows are compared as bags, in order where the query orders them,
with blank nodes up to renaming and numbers of one datatype by value. The W3C's entailment and service
description tests are not run.

{standards}

## Benchmarks and real projects

The expected answer is pyoxigraph's over a materialised graph. A naive materialiser makes that graph row by
row, and a chase adds what the ontology entails. They share only the readers of mapping and RDF files with
the engine.

{projects}

- GTFS-Madrid's q6, q10 and q16 find nothing at scale 1. Neo4j's labels have a prefix, and the mapping
  follows.
- Its xR2RML mapping has mistakes in some templates and references. It runs unchanged and is judged by its own
  graph, in which q3, q5, q7, q9, q12 and q13 find nothing either.
- BSBM's 12 explore and 8 business intelligence templates use Chaloupka's mapping, with its column names in
  lower case for MongoDB and Neo4j. Each runs with up to three draws of parameters. Explore 4 and 10 find
  nothing in so little data, so they also run without the OFFSET and with another country.
- Quotients are compared to 12 digits, and `xsd:float` values to 5.
- Ontop's projects keep their mapping files unchanged. Each counts its own queries, and its whole graph.
- A query needs anonymous individuals if it has more answers once the chase adds them, and variables that
  are not selected may stand for them. [Reasoning](reasoning.md) leaves those answers out.

## Exceptions

{exceptions}

## NPD's loading and planning

Loading reads the ontology, the 1,177 mappings and PostgreSQL's catalogue. Planning goes from a query's text
to its SQL, with no cached plan. Each time is the median of {runs} new processes, on {machine}.

{timings}

## Generated cases

A seeded generator makes schemas, data, mappings and queries, and stores the data in {placements}. Where
pyoxigraph disagrees, an evaluator that follows the specification's definitions word for word decides.

{verdicts}
"""


def render(
    outcomes: Sequence[Outcome],
    npd: Mapping[str, Timings],
    verdicts: Mapping[str, int],
    placements: Sequence[str],
) -> str:
    members: dict[Suite, list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        suite = next(x for x in (*STANDARDS, *PROJECTS, _OTHER) if re.match(x.pattern, outcome.test))
        members[suite].append(outcome)
    counts = {"different": 0, **verdicts}
    system = f"{platform.system()} {platform.machine()}"
    return _PAGE.format(
        standards=_scores(STANDARDS, members),
        projects=_scores((*PROJECTS, _OTHER), members),
        exceptions=_exceptions(members),
        runs=RUNS,
        machine=f"{os.cpu_count()} cores ({system}, Python {platform.python_version()})",
        timings=_timings(npd),
        placements=", ".join(placements) or "each kind of database and file, alone and mixed",
        verdicts=_table(
            ("Verdict", "Cases"),
            [(name.capitalize(), f"{counts[name]:,}") for name in sorted(counts, key=lambda x: -counts[x])],
        ),
    )


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"

    return "\n".join([line(header), "|" + "---|" * len(header), *map(line, rows)])


def _scores(suites: Sequence[Suite], members: Mapping[Suite, Sequence[Outcome]]) -> str:
    def score(outcomes: Sequence[Outcome]) -> str:
        return f"{sum(x.status == 'passed' for x in outcomes)} of {len(outcomes)}" if outcomes else "not run"

    return _table(
        ("Suite", "Source", "Passed"), [(x.name, x.source, score(members.get(x, ()))) for x in suites]
    )


def _exceptions(members: Mapping[Suite, Sequence[Outcome]]) -> str:
    groups = defaultdict(list)
    for suite, outcomes in members.items():
        for test, status, reason in outcomes:
            if status != "passed":
                groups[suite, status, reason].append(f"`{test.partition('[')[2].removesuffix(']') or test}`")
    if not groups:
        return "There are none."
    rows = []
    for (suite, status, reason), names in groups.items():
        more = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
        where = f"{suite.name} ({suite.source})" if suite.source else suite.name
        rows.append((where, ", ".join(names[:_NAMES_SHOWN]) + more, f"{_STATUS[status]}: {reason}"))
    table = _table(("Suite", "Tests", "Reason"), rows)
    return f"A known exception is still run, and fails the tests when it starts to pass.\n\n{table}"


def _timings(npd: Mapping[str, Timings]) -> str:
    rows = []
    for mapping, (load, planning) in npd.items():
        slowest = max(planning, key=planning.__getitem__)
        typical = median(planning.values())
        rows.append(
            (
                mapping,
                f"{load:.2f} s",
                f"{typical * 1000:.0f} ms",
                f"{planning[slowest] * 1000:.0f} ms ({slowest})",
            )
        )
    return _table(("Mapping", "Loading", "Planning, median query", "Planning, slowest query"), rows)
