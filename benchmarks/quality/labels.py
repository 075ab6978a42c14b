"""Labels rebuilt from names, against Spider's readable names: `python -m benchmarks.quality.labels`."""

import argparse
import csv
import gzip
import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import wordfreq

from mediator.text.english import STOP_WORDS
from mediator.text.names import label, labels, pieces
from tools.datasets.files import public

Labeller = Callable[[Sequence[str], Sequence[str]], list[str]]


class Outcome(NamedTuple):
    name: str
    made: str
    wanted: str


def _cut_only(names: Sequence[str], _: Sequence[str]) -> list[str]:
    return [" ".join(pieces(name)) for name in names]


def _run_together(names: Sequence[str], context: Sequence[str]) -> list[str]:
    """A harder task: every separator and capital is taken out first."""
    squeezed = [["".join(pieces(name)) for name in group] for group in (names, context)]
    return labels(*squeezed)


def _outcomes(databases: list[Any], labeller: Labeller) -> Iterator[Outcome]:
    for database in databases:
        tables = database["table_names_original"]
        columns = list(zip(database["column_names_original"], database["column_names"], strict=True))
        for number, table in enumerate(tables):
            own = [(name, wanted) for (owner, name), (_, wanted) in columns if owner == number]
            made = labeller([name for name, _ in own], [table, *tables])
            for (name, wanted), result in zip(own, made, strict=True):
                yield Outcome(name, result, wanted)


def _spider() -> dict[str, list[Any]]:
    with gzip.open(public("questions/spider/train.jsonl.gz")) as lines:
        training = {json.loads(line)["db"] for line in lines}
    databases = json.loads(gzip.decompress(public("questions/spider/tables.json.gz").read_bytes()))
    return {
        "train": [database for database in databases if database["db_id"] in training],
        "dev": [database for database in databases if database["db_id"] not in training],
    }


def _single_words() -> dict[str, list[str]]:
    """Words that should come out as they went in."""
    with public("questions/kiswahili/freedict.tsv").open(encoding="utf-8") as file:
        found = {"sw": sorted({row["sw"] for row in csv.DictReader(file, delimiter="\t")})}
    found |= {language: wordfreq.top_n_list(language, 20_000) for language in ("de", "fr", "en")}
    return {
        language: [
            word
            for word in words
            if word.isalpha() and word.islower() and word not in STOP_WORDS and word[4:]
        ]
        for language, words in found.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=("train", "dev"), default=["train", "dev"])
    parser.add_argument("--misses", action="store_true", help="list what differs")
    options = parser.parse_args()
    ways: dict[str, Labeller] = {"labels": labels, "cut only": _cut_only, "run together": _run_together}
    for part in options.parts:
        for way, labeller in ways.items():
            outcomes = list(_outcomes(_spider()[part], labeller))
            misses = [outcome for outcome in outcomes if outcome.made != outcome.wanted]
            print(f"{part}, {way}: {1 - len(misses) / len(outcomes):.1%} of {len(outcomes)} columns exact")
            if options.misses and way != "cut only":
                print(*(f"  {name}: {made} / {wanted}" for name, made, wanted in misses), sep="\n")
    for language, words in _single_words().items():
        changed = [label(word) for word in words if label(word) != word]
        print(f"{language}: {len(changed)} of {len(words)} words changed, each taken with no context")
        if options.misses:
            print(" ", ", ".join(changed))


if __name__ == "__main__":
    main()
