import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

import orjson

from mediator.cli.arguments import whole_number
from mediator.cli.terminal import show
from mediator.cli.working import working
from mediator.modeling.recommend import (
    LEAST_TOPICS,
    METHODS,
    MOST_TOPICS,
    Recommendation,
    Recommender,
    Suggestion,
)

_LISTED = 6


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "paths",
        metavar="PATH",
        nargs="+",
        help="documents, folders, a configuration (.toml), or - for standard input",
    )
    add("--topics", metavar="N", type=whole_number(LEAST_TOPICS, MOST_TOPICS), default=3, help="3 by default")
    add("--method", choices=METHODS, default=METHODS[0], help=f"{METHODS[0]} by default")
    add("--catalogue", metavar="FILE", type=Path, help="in place of LOV's dump, which is downloaded once")
    add(
        "--add",
        metavar="FILE",
        type=Path,
        action="append",
        default=[],
        help="an ontology of your own; may be repeated",
    )
    add(
        "--limit",
        metavar="N",
        type=whole_number(1, 10_000),
        default=10,
        help="how many to rank; 10 by default",
    )
    add("--json", action="store_true", help="write everything as JSON")


def run(arguments: argparse.Namespace) -> int:
    with working("recommending") as work:
        found = Recommender(arguments.catalogue, arguments.add, work.step).for_files(
            arguments.paths,
            topics=arguments.topics,
            method=arguments.method,
            limit=arguments.limit,
            report=work.report,
        )
    if arguments.json:
        sys.stdout.buffer.write(orjson.dumps(found, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))
    else:
        show("\n".join(_lines(found)), sys.stdout)
    return int(work.problems > 0)


def _lines(found: Recommendation) -> Iterator[str]:
    yield "Topics"
    for topic in found.topics:
        yield f"{topic.share:6.0%}  {_some([word.word for word in topic.words], 10)}"
    yield "\nVocabularies" if found.vocabularies else "\nNo vocabulary in the catalogue fits the text."
    for each in found.vocabularies:
        yield f"{each.score:6.2f}  {each.prefix}: {each.title} <{each.uri}>"
        yield f"        for {_some([word.word for word in each.words], _LISTED)}"
    if found.cover:
        yield "\nTo cover the text together"
    for each in found.cover:
        yield f"  {each.prefix}: <{each.namespace}>"
        yield from (f"        {_short(use.iri, each)} for {use.word}" for use in each.terms)
    if found.uncovered:
        yield f"\nWithout a term: {_some(found.uncovered, 20)}"


def _some(words: list[str], most: int) -> str:
    return ", ".join(words[:most])


def _short(iri: str, owner: Suggestion) -> str:
    return (
        f"{owner.prefix}:{iri.removeprefix(owner.namespace)}"
        if iri.startswith(owner.namespace)
        else f"<{iri}>"
    )
