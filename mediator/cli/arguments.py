"""The arguments that several commands share."""

import argparse
import math
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from mediator.errors import QueryError, QuerySyntaxError


def add_config(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", metavar="CONFIG", type=Path, help="the configuration file")


def add_port(parser: argparse.ArgumentParser) -> None:
    description = "8080 by default; 0 takes a free one"
    parser.add_argument("--port", metavar="N", type=whole_number(0, 65535), default=8080, help=description)


def add_query(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", metavar="QUERY", help="the query's text, its file, or - for standard input")
    add_timeout(parser)


def add_timeout(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--timeout", metavar="SECONDS", type=_seconds, help="no limit by default")


def add_output(parser: argparse.ArgumentParser, formats: str) -> None:
    parser.add_argument("-f", "--format", metavar="F", help=formats)
    description = "write here, whole or not at all; the suffix names the format"
    parser.add_argument("-o", "--output", metavar="FILE", type=_output, help=description)


def whole_number(least: int, most: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not (text.isdecimal() and least <= int(text) <= most):
            raise argparse.ArgumentTypeError(f"expected a whole number from {least} to {most}")
        return int(text)

    return read


def _seconds(text: str) -> float:
    if not (re.fullmatch(r"[0-9]*\.?[0-9]+", text) and 0 < float(text) < math.inf):
        raise argparse.ArgumentTypeError("expected a number of seconds above 0")
    return float(text)


def _output(text: str) -> Path | None:
    return None if text == "-" else Path(text)


@contextmanager
def reading_query(argument: str) -> Iterator[str]:
    """The query that QUERY stands for. A syntax error within the block is given the file's name."""
    is_file = argument != "-" and os.path.exists(argument)  # noqa: PTH110 (a query is too long a name for Path)
    if not is_file and re.fullmatch(r"[^\s{<]+|[^{<\n]+\.(rq|sparql)", argument) and argument != "-":
        raise QueryError(f"{argument}: no such file")
    if is_file:
        data = Path(argument).read_bytes()
    else:
        data = sys.stdin.buffer.read() if argument == "-" else argument.encode(errors="surrogateescape")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise QueryError(f"{argument if is_file else 'the query'} is not UTF-8 text") from None
    try:
        yield text
    except QuerySyntaxError as error:
        raise QueryError(f"{argument}, {error}" if is_file else str(error)) from None
