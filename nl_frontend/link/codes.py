"""What a column's codes stand for, by the books of languages/en/codes.toml."""

import tomllib
from collections.abc import Collection, Mapping
from functools import cache
from typing import NamedTuple

from mediator.text.english import stem
from nl_frontend.schema import Attribute
from nl_frontend.words import FOLDER, word_lists

_MOST_CODES = 300
_LEAST_SHARE = 0.8
_LEAST_SHARE_IF_NAMED = 0.3


class _Book(NamedTuple):
    labels: frozenset[str]
    words: Mapping[str, str]


def meanings(attribute: Attribute, values: Collection[str]) -> Mapping[str, str]:
    """Words for folded values, if one book fits them better than any other."""
    if len(values) > _MOST_CODES or not (codes := set(values).difference(word_lists()["blank"])):
        return {}
    said = {word for label in attribute.labels for word in label.split()}
    fitting: dict[tuple[bool, int], list[_Book]] = {}
    for book in _books():
        named, known = not book.labels.isdisjoint(said), len(codes & book.words.keys())
        if known >= (_LEAST_SHARE_IF_NAMED * len(codes) if named else max(_LEAST_SHARE * len(codes), 2)):
            fitting.setdefault((named, known), []).append(book)
    best = fitting[max(fitting)] if fitting else []
    return best[0].words if len(best) == 1 else {}


def are_rivals(one: str, other: str) -> bool:
    """Whether two stems are those of different entries, as India and Indiana are."""
    return one != other and {one, other} <= _stems()


@cache
def _stems() -> frozenset[str]:
    return frozenset(stem(text) for book in _books() for text in book.words.values())


@cache
def _books() -> list[_Book]:
    books = []
    for book in tomllib.loads((FOLDER / "codes.toml").read_text("utf-8")).values():
        entries = (entry.split(maxsplit=1) for entry in book["codes"].split(","))
        words = {code: text.strip() for codes, text in entries for code in codes.split("/")}
        books.append(_Book(frozenset(book["labels"]), words))
    return books
