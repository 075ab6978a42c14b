"""Warms systems up and times them, one at a time, and compares their answers."""

import asyncio
import gc
import statistics
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import cycle
from time import perf_counter

import psutil

from benchmarks import answers
from benchmarks.answers import Answer
from benchmarks.bench import Bench, Budget
from benchmarks.client import Failure
from benchmarks.queries import Case, Query
from benchmarks.rows import Figure, Figures
from benchmarks.systems.base import Client, Reply, Running, System, family

CHECKED = 20
"""How many of a case's queries have their answers compared."""
FAILURES = (Failure, OSError)  # TimeoutError among them
_WARM_UP_ROUNDS = 4


@dataclass
class Outcome:
    """One system on one case."""

    seconds: list[float] = field(default_factory=list)
    first_bytes: list[float] = field(default_factory=list)
    peak_megabytes: float = 0
    answers: list[Answer | None] = field(default_factory=list)
    failure: str | None = None


Outcomes = Mapping[str, Outcome]
"""By system."""
Afterwards = Callable[[System, Running], Awaitable[None]]


def figures(outcomes: Outcomes, figure: Callable[[Outcome], float]) -> dict[str, Figure]:
    return {name: outcome.failure or figure(outcome) for name, outcome in outcomes.items()}


def milliseconds(outcomes: Outcomes) -> dict[str, Figure]:
    return figures(outcomes, lambda outcome: 1000 * statistics.median(outcome.seconds))


def medians(results: Mapping[str, Outcomes]) -> dict[str, Figures]:
    return {name: milliseconds(outcomes) for name, outcomes in results.items()}


def described(error: Exception) -> str:
    return "timeout" if isinstance(error, TimeoutError) else f"failed: {' '.join(str(error).split())[:300]}"


async def compare(
    bench: Bench,
    systems: Sequence[System],
    cases: Sequence[Case],
    budget: Budget,
    afterwards: Afterwards | None = None,
) -> dict[str, Outcomes]:
    """The outcomes of each case. `afterwards` gets each system while it is warm, if nothing failed."""
    cases = [case for case in cases if bench.wants(case.name)]
    results: dict[str, dict[str, Outcome]] = {case.name: {} for case in cases}
    chosen = bench.chosen(systems)
    for system in chosen:
        own = [(case, Outcome()) for case in cases if system.takes(case.queries[0])]
        if not own:
            continue
        try:
            async with system.start() as running:
                async with running.client() as client:
                    with _undisturbed():
                        trial = _Trial(running, client, budget)
                        await trial.warm_up(own, budget.jvm_warm_up if system.jvm else budget.warm_up)
                        for case, outcome in own:
                            # The last system's answer need not be parsed if there is none to compare it with.
                            others = results[case.name].values()
                            keep = system is not chosen[-1] or any(any(other.answers) for other in others)
                            await trial.time(case, outcome, keep)
                            bench.say(f"  {system.name:9} {case.name:28} {_progress(outcome)}")
                if afterwards and not any(outcome.failure for _, outcome in own):
                    await afterwards(system, running)
        except FAILURES as error:
            for _, outcome in own:
                outcome.failure = outcome.failure or described(error)
        for case, outcome in own:
            results[case.name][system.name] = outcome
    for case in cases:
        mark_disagreements(case, results[case.name])
    return dict(results)


def mark_disagreements(case: Case, outcomes: Outcomes) -> None:
    """Whoever differs from the mediator loses its time, and so does the mediator unless another agrees."""
    ours = outcomes.get("mediator")
    if not ours or ours.failure:
        return
    found = {}
    for name, theirs in outcomes.items():
        if theirs is not ours and not theirs.failure and any(theirs.answers):
            pairs = zip(case.checked or case.queries, ours.answers, theirs.answers, strict=False)
            each = (answers.difference(a, b, query.sparql) for query, a, b in pairs if a and b)
            if difference := next(filter(None, each), None):
                theirs.failure = f"differs: {difference[:400]}. {case.deviation}".strip()
            if name not in ("command", "python"):  # which are no second opinion
                found[name] = difference
    if found and all(found.values()) and not case.deviation:
        ours.failure = f"differs: from {' and '.join(found)}"


def _progress(outcome: Outcome) -> str:
    if outcome.failure:
        return outcome.failure
    times = sorted(1000 * seconds for seconds in outcome.seconds)
    rows = f", {answer.count:,} rows" if outcome.answers and (answer := outcome.answers[0]) else ""
    return f"{statistics.median(times):10.3f} ms ({times[0]:.3f} to {times[-1]:.3f}, {len(times)} runs{rows})"


@dataclass(frozen=True)
class _Trial:
    running: Running
    client: Client
    budget: Budget

    async def warm_up(self, cases: Sequence[tuple[Case, Outcome]], seconds: float) -> None:
        """Takes the cases in turn, so that the JIT has seen them all before any is timed."""
        queues = [cycle(case.warm_up or case.queries[::-1]) for case, _ in cases]
        spent = [0.0] * len(cases)
        for turn in range(1, _WARM_UP_ROUNDS + 1):
            share = seconds / len(cases) * turn / _WARM_UP_ROUNDS
            for n, (_, outcome) in enumerate(cases):
                while spent[n] < share and not outcome.failure:
                    try:
                        spent[n] += (await self._ask(next(queues[n]))).seconds
                    except FAILURES as error:
                        await self._fail(outcome, error)

    async def time(self, case: Case, outcome: Outcome, keep: bool) -> None:
        if outcome.failure:
            return
        wanted = min(CHECKED, len(case.queries)) if keep and not case.checked else 0
        kept: list[Reply] = []
        try:
            with peak_memory(self.running) as peak:
                end = perf_counter() + self.budget.case
                for query in case.queries if case.once else cycle(case.queries):
                    reply = await self._ask(query, len(kept) < wanted)
                    outcome.seconds.append(reply.seconds)
                    outcome.first_bytes.append(reply.first_byte)
                    if len(kept) < wanted:
                        kept.append(reply)
                    few = len(outcome.seconds) < 3 and reply.seconds < self.budget.case
                    del reply  # or a driver's million records would stay while the next million come
                    if perf_counter() > end and not few:
                        break
            outcome.peak_megabytes = peak()
            kept += [await self._ask(query, True) for query in case.checked if keep]
            outcome.answers = [_read(reply) for reply in kept]
        except FAILURES as error:
            await self._fail(outcome, error)

    async def _ask(self, query: Query, keep: bool = False) -> Reply:
        async with asyncio.timeout(self.budget.cap):
            return await self.client.ask(query, keep)

    async def _fail(self, outcome: Outcome, error: Exception) -> None:
        """Then waits for the server to give up, so that it does not slow the next case."""
        outcome.failure = described(error)
        with suppress(TimeoutError, psutil.Error):
            async with asyncio.timeout(self.budget.cap):
                members = family(self.running.pid) if self.running.pid else []
                while members and await _load(members) > 20:
                    pass


async def _load(members: Sequence[psutil.Process]) -> float:
    for member in members:
        member.cpu_percent()
    await asyncio.sleep(0.2)
    return sum(member.cpu_percent() for member in members)


def _read(reply: Reply) -> Answer | None:
    try:
        return reply.read()
    except (ValueError, SyntaxError, KeyError) as error:
        raise Failure(f"its answer can't be read: {error}") from error


@contextmanager
def _undisturbed() -> Iterator[None]:
    """Keeps the garbage collector off the queries and answers that the harness holds."""
    gc.collect()
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()


@contextmanager
def peak_memory(running: Running) -> Iterator[Callable[[], float]]:
    """The highest resident memory of a server's processes together, in MB, sampled every 20 ms."""
    peak = 0

    async def sample(members: Sequence[psutil.Process]) -> None:
        nonlocal peak
        with suppress(psutil.Error):
            while True:
                peak = max(peak, sum(member.memory_info().rss for member in members))
                await asyncio.sleep(0.02)

    task = asyncio.create_task(sample(family(running.pid) if running.pid else []))
    try:
        yield lambda: peak / 1e6
    finally:
        task.cancel()


async def mixes_an_hour(
    running: Running, mixes: Sequence[Sequence[Query]], clients: int, budget: Budget
) -> float:
    """Each client asks whole mixes, and no two the same ones, until the time is up."""
    queue = cycle(mixes)

    async def rate() -> float:
        async with running.client() as client, asyncio.timeout(budget.case + budget.cap * clients):
            await client.ask(mixes[-1][0])  # opens the connection
            began, done = perf_counter(), 0
            while perf_counter() < began + budget.case:
                for query in next(queue):
                    await client.ask(query)
                done += 1
            return 3600 * done / (perf_counter() - began)

    with _undisturbed():
        rates = await asyncio.gather(*(rate() for _ in range(clients)), return_exceptions=True)
    for each in rates:
        if isinstance(each, BaseException):
            raise each
    return sum(each for each in rates if isinstance(each, float))
