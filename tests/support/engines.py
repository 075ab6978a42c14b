"""An engine over a configuration written for a test, and its answers in the form of `answers`."""

from contextlib import aclosing, asynccontextmanager

from mediator.config import Config
from mediator.execute.engine import Engine
from mediator.results.values import terms
from mediator.sources.absent import AbsentSource
from tests.support.answers import Table


@asynccontextmanager
async def opened(config: Config, *, whole=True):
    """If `whole`, a source that could not be reached raises its error at once."""
    engine = Engine(config)
    await engine.open()
    try:
        for source in engine.preparer.sources.values() if whole else ():
            if isinstance(source, AbsentSource):
                await source.ping()
        yield engine
    finally:
        await engine.close()


async def rows_of(answer):
    rows = []
    async with aclosing(answer.batches) as batches:
        async for batch in batches:
            columns = [terms(column) for column in batch.columns]
            rows += zip(*columns, strict=True) if columns else [()] * batch.rows
    return rows


async def ask(engine, text, **options):
    """A `Table`, a bool or a list of triples."""
    answer = await engine.run(text, **options)
    rows = await rows_of(answer)
    if answer.form == "ASK":
        return bool(rows)
    return Table(answer.variables, rows) if answer.form == "SELECT" else rows
