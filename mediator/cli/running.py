"""Open the engine for one command, and write out its answer."""

import sys
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, nullcontext
from pathlib import Path

from mediator.cli.terminal import Progress, show, showing_progress
from mediator.config import Config
from mediator.execute.answer import Answer
from mediator.execute.engine import Engine
from mediator.notices import notices
from mediator.results.files import inputs_of, packing
from mediator.results.formats import Format, choose_format, write, writer_for
from mediator.results.layout import Chunk
from mediator.terms.columns import TermBatch


@asynccontextmanager
async def opened(config: Config) -> AsyncIterator[tuple[Engine, Progress]]:
    async with showing_progress("reading mappings and catalogues") as progress:
        engine = Engine(config)
        await engine.open()
        try:
            progress.doing = "waiting for the first rows"
            yield engine, progress
        finally:
            await engine.close()


async def show_notices(engine: Engine, query: str, progress: Progress) -> None:
    for notice in await notices(engine, query):
        progress.erase()
        show(f"note: {notice.message}", sys.stderr)


async def deliver(
    answer: Answer,
    config: Config,
    name: str | None,
    path: Path | None,
    default: Format | None,
    progress: Progress,
) -> None:
    """Write the answer to the file, or else to standard output."""

    async def counted() -> AsyncIterator[TermBatch]:
        rows = 0
        async for batch in answer.batches:
            rows += batch.rows
            progress.doing = f"{rows:,} rows"
            yield batch

    def send(chunk: Chunk) -> None:
        if file.isatty():
            progress.erase()
        file.write(chunk)
        file.flush()

    async with aclosing(answer.batches):
        format = choose_format(answer.form, name, path, default)
        with packing(path, inputs_of(config)) if path else nullcontext(sys.stdout.buffer) as file:
            await write(writer_for(format, answer.form, answer.variables, answer.prefixes), counted(), send)
