"""A scene as the network's input: a row for each token and item, with bits for traits and ties."""

from collections.abc import Callable, Iterator, Sequence
from enum import IntFlag, auto
from typing import Any, NamedTuple, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from mediator.terms.vocabulary import RDF_TYPE
from nl_frontend.candidates.scene import KEYWORDS, Hop, Option, Scene
from nl_frontend.languages import tokens
from nl_frontend.links import Link, Value
from nl_frontend.schema import Attribute, Class, Kind, Relation

Spelling: TypeAlias = Callable[[str], Sequence[int]]
"""A text's word pieces."""

MOST_PIECES = 8
"""Of one token or label."""
TRAITS = (
    *(
        "token",
        "class",
        "attribute",
        "relation",
        "code",
        "unique",
        "naming",
        "many",
        "type",
        "capital",
        "year",
    ),
    *get_args(Kind),
    *(f"{kind} token" for kind in get_args(tokens.Kind)),
)
OPTION_KINDS = (*KEYWORDS, "token", "class", "attribute", "forward", "backward", "code")

FILLER, FOREIGN = OTHER_SENSES = (0, 1)
"""What a token may stand for besides an item: nothing, or what the schema lacks."""

_TRAIT_BITS = {trait: 1 << place for place, trait in enumerate(TRAITS)}
_OPTION_KINDS = {kind: place for place, kind in enumerate(OPTION_KINDS)}


class Tie(IntFlag):
    """From one row to another."""

    SELF = auto()
    NEXT = auto()
    NEXT_BUT_ONE = auto()
    LATER = auto()
    ASKS = auto()
    NAMES = auto()
    RESEMBLES = auto()
    NAMES_MOST = auto()
    NAMES_SOME = auto()
    VALUE = auto()
    LIKE_VALUE = auto()
    PART_OF_VALUE = auto()
    VALUE_IN_CLASS = auto()
    OWNER = auto()
    SIBLING = auto()
    SUBJECT = auto()
    OBJECT = auto()
    REFERS = auto()
    LABEL_INCLUDES = auto()
    AKIN = auto()
    MORE_AKIN = auto()
    MOST_AKIN = auto()


_COSINES = {Tie.AKIN: 0.22, Tie.MORE_AKIN: 0.33, Tie.MOST_AKIN: 0.48}
"""Between pretrained word vectors. One pair of unrelated words in a hundred passes the first."""


class Features(NamedTuple):
    pieces: NDArray[np.int64]
    rows: NDArray[np.int64]
    """Of each piece. Row 0 stands for the whole, and the tokens come next."""
    traits: NDArray[np.int32]
    ties: NDArray[np.int32]
    options: NDArray[np.int64]
    """For each option: its row, the row that it leads to or belongs to, and its kind."""


def features(scene: Scene, spelling: Spelling, vectors: NDArray[np.int8]) -> Features:
    """`vectors` has a row for each word piece, at any scale."""
    words = scene.linked.tokens
    things = list(row := rows_of(scene))

    texts = ["[CLS]", *(word.text for word in words), *map(_text, things[len(words) + 1 :])]
    spelt = [list(spelling(text)[:MOST_PIECES] or spelling("[UNK]")) for text in texts]
    ties, end = _ties(scene, row), len(words) + 1
    cosines = _cosines(spelt, end, vectors)
    for tie, least in _COSINES.items():
        ties[:end, end:] |= (cosines > least) * np.int32(tie)
    spelt[len(words)] += spelling("[SEP]")
    traits = [(), *map(_token_traits, words), *map(_item_traits, things[len(words) + 1 :])]
    return Features(
        np.concatenate(spelt),
        np.repeat(np.arange(len(spelt)), [len(pieces) for pieces in spelt]),
        np.array([sum(_TRAIT_BITS[trait] for trait in each) for each in traits], np.int32),
        ties,
        np.array([_option(option, row) for option in scene.options]),
    )


def rows_of(scene: Scene) -> dict[Any, int]:
    things: list[Any] = [None, *range(len(scene.linked.tokens))]
    for cls in scene.schema.classes:
        things.append(cls)
        for attribute in scene.schema.attributes_of[cls]:
            things += [attribute, *(code for code in scene.codes if code.attribute == attribute)]
    return {thing: place for place, thing in enumerate([*things, *scene.schema.relations])}


def _cosines(spelt: Sequence[Sequence[int]], end: int, vectors: NDArray[np.int8]) -> NDArray[np.float32]:
    """Of each row before `end` with each after it: with its whole label or its nearest piece."""

    def unit(rows: NDArray[np.float32]) -> NDArray[np.float32]:
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)  # type: ignore[no-any-return]

    starts = np.cumsum([0, *map(len, spelt[:-1])])
    pieces = unit(vectors[np.concatenate(spelt)].astype(np.float32))
    wholes = unit(np.add.reduceat(pieces, starts))
    nearest = np.maximum.reduceat(wholes[:end] @ pieces.T, starts, axis=1)
    return np.maximum(nearest, wholes[:end] @ wholes.T)[:, end:]  # type: ignore[no-any-return]


def _text(thing: Class | Attribute | Relation | Value) -> str:
    return thing.text if isinstance(thing, Value) else thing.labels[0]


def _token_traits(token: tokens.Token) -> Iterator[str]:
    yield from ("token", f"{token.kind} token")
    if token.start and token.typed != token.typed.lower():
        yield "capital"
    if token.kind == "number" and len(token.typed) == 4 and "1500" <= token.typed <= "2100":
        yield "year"


def _item_traits(thing: Class | Attribute | Relation | Value) -> list[str]:
    if isinstance(thing, Attribute):
        flags = {"unique": thing.unique, "naming": thing.naming, "type": thing.iri == RDF_TYPE}
        return ["attribute", thing.kind, *(name for name, holds in flags.items() if holds)]
    if isinstance(thing, Relation):
        return ["relation", *["many"][: thing.many]]
    return ["class" if isinstance(thing, Class) else "code"]


def _option(option: Option, row: dict[Any, int]) -> tuple[int, int, int]:
    match option:
        case str():
            return 0, 0, _OPTION_KINDS[option]
        case Hop(relation, forward):
            return row[relation], row[option.far], _OPTION_KINDS["forward" if forward else "backward"]
        case Attribute():
            return row[option], row[option.owner], _OPTION_KINDS["attribute"]
        case Value():
            return row[option], row[option.attribute], _OPTION_KINDS["code"]
    return row[option], row[option], _OPTION_KINDS["token" if isinstance(option, int) else "class"]


def _ties(scene: Scene, row: dict[Any, int]) -> NDArray[np.int32]:
    ties = np.eye(len(row), dtype=np.int32) * np.int32(Tie.SELF)
    end = len(scene.linked.tokens) + 1
    gap = np.arange(end) - np.arange(end)[:, None]
    for tie, holds in ((Tie.NEXT, gap == 1), (Tie.NEXT_BUT_ONE, gap == 2), (Tie.LATER, gap > 0)):
        ties[:end, :end] |= holds * np.int32(tie)
    ties[:end, end:] = Tie.ASKS

    for link in scene.linked.links:
        if link.item in row:
            ties[link.start + 1 : link.end + 1, row[link.item]] |= _link_tie(link)
    for value in scene.values:
        if value.attribute:
            span = ties[value.start + 1 : value.end + 1]
            tie = {"exact": Tie.VALUE, "part": Tie.PART_OF_VALUE}.get(value.match, Tie.LIKE_VALUE)
            span[:, row[value.attribute]] |= tie
            span[:, row[value.attribute.owner]] |= Tie.VALUE_IN_CLASS

    for cls, attributes in scene.schema.attributes_of.items():
        rows = np.array([row[attribute] for attribute in attributes], np.int64)
        ties[rows, row[cls]] |= Tie.OWNER
        ties[rows[:, None], rows] |= Tie.SIBLING
    for code in scene.codes:
        ties[row[code], row[code.attribute]] |= Tie.OWNER
    for relation in scene.schema.relations:
        ties[row[relation], row[relation.subject]] |= Tie.SUBJECT
        ties[row[relation], row[relation.object]] |= Tie.OBJECT
        ties[row[relation.subject], row[relation.object]] |= Tie.REFERS
    labels = [
        (row[item], {word.rstrip("s") for word in item.labels[0].split()}) for item in scene.schema.items
    ]
    for one, words in labels:
        ties[one, [other for other, fewer in labels if fewer <= words and other != one]] |= Tie.LABEL_INCLUDES
    return ties


def _link_tie(link: Link) -> Tie:
    if link.match == "part":
        return Tie.NAMES_MOST if link.score >= 0.5 else Tie.NAMES_SOME
    return Tie.NAMES if link.match in ("exact", "stem") and link.score >= 0.8 else Tie.RESEMBLES
