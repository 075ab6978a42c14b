"""The command `mediator ask`."""

import argparse
import sys
from pathlib import Path

from mediator.cli.arguments import add_config, add_timeout
from mediator.cli.terminal import show
from mediator.cli.working import working
from nl_frontend.reply import Reply

SUMMARY = "answer a question in plain language"
DECLINED = 3
"""The exit status. 1 is an error, and 2 a wrong use of the command."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config(parser)
    asked = parser.add_mutually_exclusive_group(required=True)
    asked.add_argument("question", metavar="QUESTION", nargs="?", help="in quotes")
    asked.add_argument("--evaluate", metavar="FILE", type=Path, help="score the questions in this file")
    parser.add_argument("--json", action="store_true", help="write what /ask replies")
    parser.add_argument("--query-only", action="store_true", help="write the SPARQL, and don't run it")
    parser.add_argument("--language", metavar="CODE", help="the question's; detected by default")
    add_timeout(parser)


def run(arguments: argparse.Namespace) -> int:
    from mediator import Mediator

    with working("reading the schema and its values") as work, Mediator(arguments.config) as mediator:
        if arguments.evaluate:
            from nl_frontend.evaluate import evaluate

            work.step("asking the questions")
            report = evaluate(mediator, arguments.evaluate)
        else:
            run = not arguments.query_only
            reply = mediator.ask(
                arguments.question, language=arguments.language, run=run, timeout=arguments.timeout
            )
    if arguments.evaluate:
        show(report.json() if arguments.json else report.text(), sys.stdout)
        return 0
    if arguments.json:
        sys.stdout.buffer.write(f"{reply.json()}\n".encode())
        return 0
    return _show(reply)


def _show(reply: Reply) -> int:
    if reply.query is None:
        show(f"declined: {reply.reason}", sys.stderr)
        return DECLINED
    if reply.results is None:
        sys.stdout.buffer.write(reply.query.encode())
    else:
        heading = f"{reply.reading} (confidence {reply.confidence:.0%})"
        show(f"{heading}\n\n{reply.query}\n{reply.results.serialize('table')}", sys.stdout)
    return 0
