import argparse
import sys
from contextlib import aclosing

from mediator import Mediator, loops
from mediator.cli.arguments import add_config
from mediator.cli.terminal import show, showing_progress
from mediator.config import load_config
from mediator.execute.check import Finding
from mediator.server.tls import tls_context


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config(parser)


def run(arguments: argparse.Namespace) -> int:
    config = load_config(arguments.config)
    tls_context(config)

    async def findings() -> list[Finding]:
        async with aclosing(Mediator(config)) as mediator, showing_progress("checking"):
            return await mediator.acheck()

    levels = []
    for finding in loops.run(findings()):
        levels.append(finding.level)
        show(f"{finding.level}: {finding.message}", sys.stderr if finding.level == "error" else sys.stdout)
    counts = (
        f"{levels.count(level)} {level}{'s' * (levels.count(level) != 1)}" for level in ("error", "warning")
    )
    show(f"{arguments.config}: {', '.join(counts)}", sys.stdout)
    return int("error" in levels)
