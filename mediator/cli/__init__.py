"""The `mediator` command. Each subcommand is a module with `add_arguments(parser)` and `run(arguments)`."""

import argparse
import gc
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

from mediator.errors import MediatorError, suggest

COMMANDS = {
    "demo": "serve the clinic example, with no database server",
    "serve": "serve the SPARQL endpoint",
    "query": "run a query",
    "explain": "show a query's plan, with each native query",
    "check": "check the connections, and the mappings against catalogues and the ontology",
    "materialize": "write out the whole graph",
    "init": "write a configuration, mappings and an ontology for sources",
    "align": "match the classes and properties of two ontologies",
    "recommend": "suggest vocabularies for texts or a configuration",
    "extract": "build a knowledge graph from documents",
}
_OBJECTS_BETWEEN_COLLECTIONS = 50_000
"""With Python's 700, a tenth of a command's time goes on looking for cycles in what it has imported."""


def main(argv: Sequence[str] | None = None) -> int:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # SIGTERM does what Ctrl-C does, so that queries are cancelled and partial files removed.
    signal.signal(signal.SIGTERM, _interrupt)
    try:
        arguments = _parse(sys.argv[1:] if argv is None else list(argv))
        status: int = arguments.run(arguments) or 0
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit fails again
        return 141
    except KeyboardInterrupt:
        return 130
    except MediatorError as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(
            f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error)
        )


def _parse(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="mediator", description="One SPARQL endpoint over many databases.")
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    chosen = words[0] if words else "--help"
    if chosen == "--version":
        print("sparql-mediator", import_module("importlib.metadata").version("sparql-mediator"))
        parser.exit()
    # Looking for other packages' commands takes time, which the mediator's own are spared.
    added = {} if chosen in COMMANDS else _added_commands()
    summaries = COMMANDS | {name: module.SUMMARY for name, module in added.items()}
    if chosen not in summaries and not chosen.startswith("-"):
        parser.error(f"no command '{chosen}'{suggest(chosen, summaries)}")
    for name, summary in summaries.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name == chosen:  # only it is loaded
            module = added.get(name) or import_module(f"mediator.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser.parse_args(words or [chosen])


def _added_commands() -> dict[str, ModuleType]:
    from mediator.extensions import extensions

    return {name: load() for name, load in extensions("commands").items()}


def _interrupt(*_: object) -> None:
    handler = signal.getsignal(signal.SIGINT)
    (handler if callable(handler) else signal.default_int_handler)(signal.SIGINT, None)


def _fail(message: str) -> int:
    from mediator.cli.terminal import show

    show(f"error: {message}", sys.stderr)
    return 1
