"""The order in which a join's parts are matched. Cypher runs each once for every row of those before it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from mediator.native.cypher.access import Origins, access, origins_of, with_implied
from mediator.plan import nodes as n
from mediator.plan import scalars as s
from mediator.plan.estimates import Estimator
from mediator.plan.scalars import Column, Scalar
from mediator.plan.uniqueness import Equalities

_SHARE_JOINED = 0.1
_WORST_SLOWDOWN, _NEGLIGIBLE = 10, 5000


class Step(NamedTuple):
    part: n.Node
    conditions: list[Scalar]
    rows: float
    """After it."""
    cost: float
    is_sought: bool


def _share_kept(part: n.Node, conditions: Sequence[Scalar], estimator: Estimator) -> float:
    """How many rows the part gives for each that it reads."""
    own = [c for c in conditions if c.columns and c.columns <= part.columns]
    return estimator.rows(n.select([part], own)) / max(1.0, access(part, own, {}, hinted=False).rows)


def _steps(
    first: n.Node, shares: dict[n.Node, float], conditions: Sequence[Scalar], outer: Origins
) -> Iterator[Step]:
    """The cheapest part each time, for one row from outside."""
    left, pending, origins = list(shares), list(conditions), dict(outer)
    rows, unknown = 1.0, frozenset[Column]().union(*(part.columns for part in left))

    def step(part: n.Node) -> Step:
        others = unknown - part.columns
        own = [c for c in pending if c.columns.isdisjoint(others)]
        found = access(part, own, origins)
        is_linked = not found.is_sought and any(not c.columns <= part.columns for c in own)
        after = max(1.0, rows * found.rows * shares[part] * (_SHARE_JOINED if is_linked else 1.0))
        return Step(part, own, after, rows * (found.rows + found.overhead), found.is_sought)

    best = step(first)
    while True:
        yield best
        left.remove(best.part)
        if not left:
            return
        pending = [c for c in pending if c not in best.conditions]
        origins |= origins_of(best.part)
        rows, unknown = best.rows, unknown - best.part.columns
        best = min(map(step, left), key=lambda x: (not x.is_sought, x.rows, x.cost))


def is_nested_loop(steps: Sequence[Step], *, is_alone: bool) -> bool:
    """Whether a part is read whole for each of several rows, as the data is now or may become."""
    for step in steps:
        if not (step.is_sought or is_alone):
            return True
        is_alone = is_alone and step.is_sought and step.rows <= 1
    return False


def best_order(
    parts: Sequence[n.Node], conditions: Sequence[Scalar], outer: Origins, *, is_alone: bool
) -> list[Step]:
    """`is_alone` says that no rows come before."""
    estimator, every = Estimator(n.Join(tuple(parts), ())), with_implied(conditions)
    shares = {part: _share_kept(part, conditions, estimator) for part in parts}
    orders = (list(_steps(first, shares, every, outer)) for first in parts)
    best = min(orders, key=lambda x: (is_nested_loop(x, is_alone=is_alone), sum(step.cost for step in x)))
    origins = {column: origin for part in parts for column, origin in origins_of(part).items()}
    return list(_without_repeats(best, {**outer, **origins}))


def _without_repeats(steps: Iterable[Step], origins: Origins) -> Iterator[Step]:
    """Drops each equality that follows from earlier ones, unless it may tell that two elements are one."""

    def ties_elements(pair: Sequence[Scalar]) -> bool:
        a, b = (origins.get(x) if isinstance(x, Column) else None for x in pair)
        return bool(a and b and a.name == b.name and (a.name is None or set(a.kinds) & set(b.kinds)))

    applied: list[Scalar] = []
    for step in steps:
        kept = []
        for condition in sorted(step.conditions, key=lambda c: len(c.columns)):
            pair = s.args_of(condition, "same")
            follows = pair and pair[0] != pair[1] and pair[1] in Equalities(applied).members(pair[0])
            if not follows or ties_elements(pair):
                kept.append(condition)
                applied += [condition] if pair else []
        yield step._replace(conditions=kept)


def is_worthwhile(cost: float, rows: float, parts: Iterable[n.Node]) -> bool:
    """Whether it is not far quicker to read each part once, and join them by hashing."""
    return cost <= _WORST_SLOWDOWN * (rows + sum(access(part, [], {}).rows for part in parts)) + _NEGLIGIBLE
