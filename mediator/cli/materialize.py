import argparse

from mediator import loops
from mediator.cli.arguments import add_config, add_output
from mediator.cli.running import deliver, opened
from mediator.config import load_config
from mediator.results.formats import GRAPH_FORMATS, NQUADS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config(parser)
    add_output(parser, ", ".join(format.name for format in GRAPH_FORMATS) + "; nquads by default")


def run(arguments: argparse.Namespace) -> None:
    config = load_config(arguments.config)

    async def materialize() -> None:
        async with opened(config) as (engine, progress):
            await deliver(
                await engine.materialize(), config, arguments.format, arguments.output, NQUADS, progress
            )

    loops.run(materialize())
