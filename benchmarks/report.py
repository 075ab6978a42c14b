"""Keeps the results as JSON, and writes them as Markdown tables and a chart."""

import json
import os
import platform
import re
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from datetime import date
from pathlib import Path
from typing import Any

import psutil

from benchmarks.rows import NAMES, Figure, Figures, Report, Row, number

_PAGE = """# Performance

[The benchmark](../benchmarks/README.md) writes these tables, and describes each one's method.

<!-- benchmark: summary -->
<!-- end -->

![Each figure against its target](performance.svg)

## Each query

<!-- benchmark: queries -->
<!-- end -->
"""


def circumstances() -> str:
    described = subprocess.run(["git", "describe", "--always", "--dirty"], capture_output=True, text=True)
    machine = f"{os.cpu_count()} cores ({platform.machine()}), {psutil.virtual_memory().total / 2**30:.0f} GB"
    return f"{date.today()}, commit {described.stdout.strip() or 'unknown'}, {machine}"


def save(folder: Path, workload: str, report: Report, order: Sequence[str]) -> None:
    """Replaces one workload's results in `performance.json`, and renders all into the files beside it."""
    file, page = folder / "performance.json", folder / "performance.md"
    saved: dict[str, Any] = json.loads(file.read_text()) if file.exists() else {}
    saved[workload] = {"run": circumstances(), **asdict(report)}
    saved = {name: saved[name] for name in order if name in saved}
    folder.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(saved, indent=1, ensure_ascii=False) + "\n")
    rows = [Row(**row) for each in saved.values() for row in each["rows"]]
    runs: dict[str, list[str]] = {}
    for name, each in saved.items():
        runs.setdefault(each["run"], []).append(f"`{name}`")
    measured = "\n".join(f"- Measured on {run}: {', '.join(names)}." for run, names in runs.items())
    details = (f"### {name}\n\n{queries(each['queries'])}" for name, each in saved.items() if each["queries"])
    parts = {"summary": f"{summary(rows)}\n\n{measured}", "queries": "\n\n".join(details)}
    text = page.read_text() if page.exists() else _PAGE
    page.write_text(
        re.sub(r"(?s)<!-- benchmark: (\w+) -->.*?<!-- end -->", lambda m: _marked(m[1], parts), text)
    )
    _draw(rows, folder / "performance.svg")


def _marked(name: str, parts: Mapping[str, str]) -> str:
    return f"<!-- benchmark: {name} -->\n{parts[name]}\n<!-- end -->"


def summary(rows: Sequence[Row]) -> str:
    systems = _systems(row.figures for row in rows)
    lines = [
        [
            row.title,
            row.unit,
            *(_cell(row.figures.get(name)) for name in systems),
            row.ratio,
            row.target,
            row.verdict,
        ]
        for row in rows
    ]
    notes = "".join(f"\n- {row.title}. {row.note}" for row in rows if row.note)
    head = ["Work", "Unit", *(NAMES[name] for name in systems), "Ratio", "Target", "Met"]
    return _table(head, lines) + (notes and f"\n{notes}")


def queries(medians: Mapping[str, Figures]) -> str:
    systems = _systems(medians.values())
    lines = [[query, *(_cell(figures.get(name)) for name in systems)] for query, figures in medians.items()]
    return _table(["Median, ms", *(NAMES[name] for name in systems)], lines)


def problems(report: Report) -> list[str]:
    """The cause of each failure and disagreement, once."""
    found: dict[tuple[str, str], list[str]] = {}
    for title, figures in (report.queries or {row.title: row.figures for row in report.rows}).items():
        for name, figure in figures.items():
            if isinstance(figure, str):
                found.setdefault((name, figure), []).append(title)
    return [f"{NAMES[name]} on {', '.join(titles)}: {cause}" for (name, cause), titles in found.items()]


def _systems(figures: Iterable[Figures]) -> list[str]:
    present = {name for each in figures for name in each}
    return [name for name in NAMES if name in present]


def _cell(figure: Figure | None) -> str:
    return "" if figure is None else figure.partition(":")[0] if isinstance(figure, str) else number(figure)


def _table(head: Sequence[str], lines: Sequence[Sequence[str]]) -> str:
    """Padded, because it is also shown in a terminal."""
    widths = [max(3, *map(len, column)) for column in zip(head, *lines, strict=True)]
    rule = ["-" * width for width in widths]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in (head, rule, *lines))


def _draw(rows: Sequence[Row], file: Path) -> None:
    import matplotlib  # slow to import, and needed only here
    from matplotlib.figure import Figure as Drawing

    shown = [row for row in reversed(rows) if row.target]
    margins = [row.margin or 1 for row in shown]
    drawing = Drawing(figsize=(11, 1 + 0.24 * len(shown)), layout="constrained")
    axes = drawing.subplots()
    colours = ["#2a78b5" if margin >= 1 else "#d9822b" for margin in margins]
    bars = axes.barh(range(len(shown)), [margin - 1 for margin in margins], left=1, color=colours)
    labels = [row.ratio or _cell(row.figures.get("mediator")) if row.margin else "no ratio" for row in shown]
    axes.bar_label(bars, labels, padding=3, fontsize=8)
    axes.set_yticks(range(len(shown)), [f"{row.title}: {row.target}" for row in shown], fontsize=8)
    axes.set_xscale("log")
    axes.set_xlim(min([1, *margins]) / 8, max([1, *margins]) * 8)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.margins(y=0.01)
    axes.axvline(1, color="black", linewidth=1)
    axes.set_xlabel("Times better than the target (1 just meets it)")
    axes.spines[["top", "right"]].set_visible(False)
    with matplotlib.rc_context({"svg.hashsalt": "benchmark", "svg.fonttype": "none"}):
        drawing.savefig(file, metadata={"Date": None, "Creator": None})
