import argparse
import sys
from pathlib import Path

from mediator.cli.arguments import whole_number
from mediator.cli.terminal import show
from mediator.cli.working import working


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "paths",
        metavar="PATH",
        nargs="+",
        help="documents or folders: text, Markdown, HTML, JSON Lines, MediaWiki XML",
    )
    add(
        "-o",
        "--output",
        metavar="FILE",
        type=Path,
        required=True,
        help="the graph, such as graph.ttl; updated if it exists",
    )
    add("--taxonomy", metavar="FILE", help="the subjects, in SKOS or as classes")
    add("--examples", metavar="PATH", action="append", help="documents with known subjects; may be repeated")
    add(
        "--topics",
        metavar="N",
        type=whole_number(1, 1000),
        help="how many, where there is no taxonomy or category",
    )
    add(
        "--terms",
        metavar="N",
        type=whole_number(1, 1000),
        default=10,
        help="for each document; 10 by default",
    )
    add("--domain", metavar="NAME", help="the field that the documents are in, such as 'computer science'")
    add("--base", metavar="IRI", help="what the graph's own IRIs start with")
    add("--wordnet", metavar="FOLDER", help="WordNet's database; by default Debian's, if it is installed")


def run(arguments: argparse.Namespace) -> int:
    from mediator.modeling.extract import extract

    options = {
        name: getattr(arguments, name)
        for name in ("taxonomy", "examples", "topics", "terms", "domain", "base", "wordnet")
    }
    with working("extracting") as work:
        made = extract(arguments.paths, arguments.output, **options, report=work.report, progress=work.step)
    if not made.wordnet:
        show(
            "note: without WordNet, fewer terms are linked; install wordnet-base, or give --wordnet",
            sys.stderr,
        )
    counts = ", ".join(
        f"{name} {getattr(made, name):,}" for name in ("documents", "subjects", "terms", "triples")
    )
    done = f"read {made.read:,}, unchanged {made.unchanged:,}, unreadable {len(made.problems):,}"
    show(f"{arguments.output}: {counts} ({done})", sys.stdout)
    return int(bool(made.problems))
