import argparse
import sys

from mediator import loops
from mediator.cli.arguments import add_config, add_output, add_query, reading_query
from mediator.cli.running import deliver, opened, show_notices
from mediator.config import load_config
from mediator.results.formats import GRAPH_FORMATS, SOLUTION_FORMATS, TABLE


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config(parser)
    add_query(parser)
    solutions, graphs = (
        ", ".join(each.name for each in formats) for formats in (SOLUTION_FORMATS, GRAPH_FORMATS)
    )
    add_output(parser, f"table (the default on a terminal); {solutions}; for graphs {graphs}")


def run(arguments: argparse.Namespace) -> None:
    config = load_config(arguments.config)
    default = TABLE if sys.stdout.isatty() and not arguments.output else None

    async def query(text: str) -> None:
        async with opened(config) as (engine, progress):
            answer = await engine.run(text, timeout=arguments.timeout, base=config.base)
            await deliver(answer, config, arguments.format, arguments.output, default, progress)
            await show_notices(engine, text, progress)

    with reading_query(arguments.query) as text:
        loops.run(query(text))
