"""Phrases that people were seen to put in the place of a schema's word, such as `chauffeur` for `driver`.

They are too loose to link by, but they tell that a word which a query leaves over was no condition.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

from mediator.text.english import stem
from nl_frontend.languages import Token
from nl_frontend.schema import Item

FILE = Path(__file__).parent.parent / "models" / "substitutes.json"


def substituted(tokens: Sequence[Token], items: Iterable[Item]) -> set[int]:
    """The tokens that may stand for a word of an item's label."""
    meant = {stem(word) for item in items for word in item.labels[0].split()}
    spans = (range(at, at + size) for size in (1, 2) for at in range(len(tokens) - size + 1))
    return {
        at
        for span in spans
        if not meant.isdisjoint(_table().get(_key(tokens[at].text for at in span), ()))
        for at in span
    }


def save(phrases: Mapping[str, Sequence[str]]) -> None:
    """`phrases` are those that were put in the place of each word."""
    table: dict[str, set[str]] = defaultdict(set)
    for word, others in phrases.items():
        for other in others:
            table[_key(other.split())].add(stem(word))
            table[stem(word)].add(stem(other.split()[-1]))
    FILE.write_text(json.dumps({key: sorted(table[key] - {key}) for key in sorted(table)}) + "\n", "utf-8")
    _table.cache_clear()


def _key(words: Iterable[str]) -> str:
    return " ".join(map(stem, words))


@cache
def _table() -> dict[str, list[str]]:
    return dict(json.loads(FILE.read_bytes()))
