import argparse
import shlex
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from mediator import loops
from mediator.cli.arguments import whole_number
from mediator.cli.terminal import show, showing_progress
from mediator.modeling.bootstrap.options import MOST_SAMPLED, Options
from mediator.modeling.bootstrap.project import ALIGNMENT
from mediator.modeling.init import Initialised, ainit


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("sources", metavar="[NAME=]URL", nargs="*", help="a URL or a path; a rerun needs none")
    add("-o", "--output", metavar="DIR", type=Path, required=True, help="the folder to write, or to update")
    add("--ontology", metavar="FILE", action="append", help="map the sources onto this ontology too")
    add("--base", metavar="IRI", help="what all IRIs start with; https://example.org/ by default")
    add("--include", metavar="PATTERN", action="append", help="only tables like 'lab_*' or 'SOURCE:lab_*'")
    add("--exclude", metavar="PATTERN", action="append", help="none of the tables like this")
    add(
        "--sample",
        metavar="N",
        type=whole_number(1, MOST_SAMPLED),
        help="rows of each table; 1000 by default",
    )
    add("--direct", action=argparse.BooleanOptionalAction, help="write the W3C's Direct Mapping")


def run(arguments: argparse.Namespace) -> None:
    async def work() -> Initialised:
        options = {name: getattr(arguments, name) for name in Options.__annotations__}
        async with showing_progress("connecting") as progress:
            return await ainit(
                arguments.sources,
                arguments.output,
                lambda doing: setattr(progress, "doing", doing),
                **options,
            )

    result = loops.run(work())
    for warning in result.warnings:
        show(f"warning: {warning}", sys.stderr)
    show("\n".join(_summary(result)), sys.stdout)


def _counted(number: int, one: str, several: str) -> str:
    return f"{number:,} {one if number == 1 else several}"


def _summary(result: Initialised) -> Iterator[str]:
    kinds = Counter(
        (y.source, x.kind == "class") for y in result.relations for x in result.vocabulary.concepts(y)
    )
    for source in dict.fromkeys(relation.source for relation in result.relations):
        classes = _counted(kinds[source, True], "class", "classes")
        yield f"{source}: {classes}, {_counted(kinds[source, False], 'property', 'properties')}"
    if result.alignment:
        holding = _counted(sum(link.holds for link in result.alignment), "link", "links")
        proposed = _counted(
            sum(link.status == "proposed" for link in result.alignment), "proposal", "proposals"
        )
        yield f"{result.config.with_name(ALIGNMENT)}: {holding} in use, {proposed} to accept or reject"
    yield "\nNo password was written down. To serve:" if result.environment else "\nTo serve:"
    yield from (f"  export {name}=..." for name in result.environment)
    yield f"  mediator serve {shlex.quote(str(result.config))}"
