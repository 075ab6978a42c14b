import argparse
import sys
from collections import Counter
from pathlib import Path

from mediator.cli.terminal import show
from mediator.cli.working import working
from mediator.mapping.files import extension
from mediator.modeling.align import align
from mediator.modeling.align.files import METHODS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("left", metavar="A", type=Path, help="an ontology in RDF/XML, Turtle or OWL/XML")
    parser.add_argument("right", metavar="B", type=Path, help="another")
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        type=Path,
        required=True,
        help=".tsv for SSSOM, whose accepted and rejected rows a rerun keeps; .rdf for the Alignment format",
    )
    parser.add_argument("--method", choices=METHODS, default=METHODS[0], help="ontoconnect needs torch")


def run(arguments: argparse.Namespace) -> None:
    with working("aligning") as work:
        links = align(arguments.left, arguments.right, arguments.output, arguments.method, work.step)
    is_whole = extension(arguments.output) == ".tsv"
    counts = Counter(link.status for link in links if is_whole or link.holds)
    summary = ", ".join(f"{count:,} {status}" for status, count in counts.most_common())
    show(f"{arguments.output}: {summary or 'no links found'}", sys.stdout)
