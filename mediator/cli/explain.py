import argparse
import sys

from mediator import loops
from mediator.cli.arguments import add_config, add_query, reading_query
from mediator.cli.running import opened, show_notices
from mediator.cli.terminal import show
from mediator.config import load_config


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config(parser)
    add_query(parser)
    parser.add_argument("--analyze", action="store_true", help="run the query, and add rows and times")


def run(arguments: argparse.Namespace) -> None:
    config = load_config(arguments.config)

    async def explain(text: str) -> str:
        async with opened(config) as (engine, progress):
            await show_notices(engine, text, progress)
            progress.doing = "running" if arguments.analyze else "planning"
            return await engine.explain(
                text, analyze=arguments.analyze, timeout=arguments.timeout, base=config.base
            )

    with reading_query(arguments.query) as text:
        show(loops.run(explain(text)), sys.stdout)
