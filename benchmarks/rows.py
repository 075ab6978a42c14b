"""Figures held against their targets."""

import statistics
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

Figure = float | str
"""A number, or why there is none: `timeout`, `failed: …` or `differs: …`."""
Figures = Mapping[str, Figure]
"""By system."""

NAMES = {
    "mediator": "Mediator",
    "command": "Command line",
    "python": "Python",
    "ontop": "Ontop",
    "trino": "Trino",
    "floor": "Floor",
    "bare": "Bare handler",
}


@dataclass(frozen=True)
class Row:
    title: str
    unit: str
    """More is better if it has a `/`."""
    figures: Figures
    ratio: str = ""
    target: str = ""
    margin: float | None = None
    """1 meets the target exactly, and 2 is twice as good. None if there is no telling."""
    note: str = ""

    @property
    def verdict(self) -> str:
        if not self.target:
            return ""
        return "open" if self.margin is None else "yes" if self.margin >= 1 else "no"


@dataclass(frozen=True)
class Report:
    """What a workload found."""

    rows: list[Row]
    queries: Mapping[str, Figures] = field(default_factory=dict)
    """Each case's median, in milliseconds."""


def number(value: float) -> str:
    """Three significant digits, or all those before the point."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def _numbers(figures: Figures, *names: str) -> list[float]:
    """All of the named figures, or none."""
    found = [value for name in names if isinstance(value := figures.get(name), float | int)]
    return found if len(found) == len(names) else []


def _broken(figures: Figures) -> bool:
    """A disagreement leaves open who is wrong, but the mediator's failure misses any target."""
    return isinstance(ours := figures.get("mediator"), str) and not ours.startswith("differs")


def _unmeasured(title: str, unit: str, figures: Figures, target: str) -> Row:
    return Row(title, unit, figures, target=target, margin=0 if _broken(figures) else None)


def ahead(title: str, unit: str, figures: Figures, peer: str, factor: float) -> Row:
    """The mediator is to be `factor` times as quick as a peer."""
    target = f"at least {factor:g} x {NAMES[peer]}"
    if not (pair := _numbers(figures, "mediator", peer)):
        return _unmeasured(title, unit, figures, target)
    ratio = pair[0] / pair[1] if "/" in unit else pair[1] / pair[0]
    return Row(title, unit, figures, f"{number(ratio)} x {NAMES[peer]}", target, ratio / factor)


def within(title: str, unit: str, figures: Figures, factor: float, plus: float = 0) -> Row:
    """The mediator is to take at most `factor` times the floor's time, and `plus` more."""
    target = f"within {factor:g} x the floor" + (f" + {plus:g} {unit}" if plus else "")
    if not (pair := _numbers(figures, "mediator", "floor")):
        return _unmeasured(title, unit, figures, target)
    ours, floor = [1 / rate for rate in pair] if "/" in unit else pair
    return Row(
        title, unit, figures, f"{number(ours / floor)} x the floor", target, (factor * floor + plus) / ours
    )


def under(title: str, unit: str, figures: Figures, limit: float) -> Row:
    target = f"under {limit:g} {unit}"
    if not (ours := _numbers(figures, "mediator")):
        return _unmeasured(title, unit, figures, target)
    return Row(title, unit, figures, target=target, margin=limit / ours[0])


def flat(title: str, unit: str, small: Figures, large: Figures, factor: float, plus: float = 0) -> Row:
    """The mediator's figure on large data is to stay near that on small data."""
    target = f"within {factor:g} x the small size's" + (f" + {plus:g} {unit}" if plus else "")
    before, after = _numbers(small, "mediator"), _numbers(large, "mediator")
    if not (before and after):
        return _unmeasured(title, unit, large if before else small, target)
    ratio = f"{number(after[0] / before[0])} x the small size's"
    return Row(title, unit, large, ratio, target, (factor * before[0] + plus) / after[0])


def geometric_means(queries: Mapping[str, Figures]) -> tuple[Figures, str]:
    """Over the queries on which every system has a time, with a note on the others."""
    systems = list(dict.fromkeys(name for figures in queries.values() for name in figures))
    common = {name: times for name, figures in queries.items() if (times := _numbers(figures, *systems))}
    means = map(statistics.geometric_mean, zip(*common.values(), strict=True))
    left_out = ", ".join(name for name in queries if name not in common)
    note = f"Left out for want of a time from each system: {left_out}." if left_out else ""
    return dict(zip(systems, means, strict=True)) if common else {}, note


def suite(title: str, queries: Mapping[str, Figures], factor: float, slowest: float) -> list[Row]:
    """The geometric mean against Ontop's, and the query on which the mediator does worst."""
    means, note = geometric_means(queries)
    # A query that is too slow for both says nothing about either.
    queries = {
        name: figures
        for name, figures in queries.items()
        if not figures.get("mediator") == figures.get("ontop") == "timeout"
    }
    each = [
        ahead(f"{title}, worst query ({name})", "ms", figures, "ontop", 1 / slowest)
        for name, figures in queries.items()
    ]
    rows = [replace(ahead(f"{title}, geometric mean", "ms", means, "ontop", factor), note=note)]
    if judged := [row for row in each if row.margin is not None]:
        worst = min(judged, key=lambda row: row.margin or 0)
        rows.append(replace(worst, target=f"at most {slowest - 1:.0%} slower than Ontop"))
    if any(map(_broken, queries.values())):
        return [replace(row, margin=0) for row in rows]
    if any(isinstance(figures.get("mediator"), str) for figures in queries.values()):
        return [replace(row, margin=None) if row.verdict == "yes" else row for row in rows]
    return rows
