"""Finds the words in a name written with nothing between them."""

import functools

from mediator.text.abbreviations import CONVENTIONAL
from mediator.text.lexicon import commonness, everyday, is_foreign

LONGEST = 64
_ESTABLISHED = 2.75  # a compound this common is a word in its own right: "playlist", "birthplace"
# The shorter a part, the likelier that it turns up by chance, so the more common it has to be
_LEAST_BY_LENGTH = {3: 4.4, 4: 3.6, 5: 3.3}
_TECHNICAL = frozenset({"datetime", "filename", "hostname", "namespace", "timestamp", "timezone"})
_HEADS = frozenset({"code", "date", "id", "name", "number", "rate", "time", "type"})
_NEARBY = 5.5  # what a word counts for when a nearby name has it
_ANYWHERE = {"id": 6.0, "of": 6.0} | {short: 4.5 for short in CONVENTIONAL if len(short) > 2}
_ANYWHERE |= dict.fromkeys(("url", "zip", "max", "min", "sku", "uuid"), 4.5)
_AT_THE_START = {"is": 6.0, "in": 4.5, "to": 4.5, "on": 4.5}
_LATER = dict.fromkeys(("at", "by", "in", "no", "on", "to"), 5.0)
# Words in their own right, which at the end of a longer one are only an ending
_ENDINGS = frozenset(
    {"able", "ally", "ant", "ate", "ian", "ion", "ions", "less", "like", "ness", "rid", "wise"}
)


@functools.lru_cache(maxsize=50_000)
def separated(piece: str, nearby: frozenset[str] = frozenset()) -> tuple[str, ...]:
    """The likeliest English words that make up `piece`, or itself alone where that is likelier."""
    if not 4 < len(piece) <= LONGEST or not piece.isascii() or everyday(piece) or piece in CONVENTIONAL:
        return (piece,)
    whole = commonness(piece)
    if whole >= _ESTABLISHED or piece in _TECHNICAL:
        return (piece,)
    best: dict[int, tuple[float, tuple[str, ...]]] = {0: (0.0, ())}
    for end in range(2, len(piece) + 1):
        ways = [
            (score + weight - 9, (*words, piece[start:end]))
            for start, (score, words) in best.items()
            if end - start < len(piece) and (weight := _weight(piece, start, end, nearby))
        ]
        if ways:
            best[end] = max(ways)
    score, words = best.get(len(piece), (0.0, ()))
    if not words or not _is_convincing(words, score + 9, whole) or is_foreign(piece):
        return (piece,)
    return words


def _weight(piece: str, start: int, end: int, nearby: frozenset[str]) -> float:
    part = piece[start:end]
    if part in nearby:
        return max(_NEARBY, everyday(part))
    if listed := _ANYWHERE.get(part) or (_LATER if start else _AT_THE_START).get(part):
        return listed
    if len(part) < 3 or (start and part in _ENDINGS):
        return 0.0
    return everyday(part) if everyday(part) >= _LEAST_BY_LENGTH.get(len(part), 3.0) else 0.0


def _is_convincing(words: tuple[str, ...], together: float, whole: float) -> bool:
    """`together` is the Zipf value that the words would have side by side by chance."""
    lengths = [len(word) for word in words]
    if max(lengths) < 4 and words[-1] != "id" and not all(word in CONVENTIONAL for word in words):
        return False
    if len(words) > 2 and sum(lengths) < 3.3 * len(words):
        return False
    # A rare word that the list knows gives way only to common ones: "lastname", but not "wellbore"
    return not whole or together > whole - (1.5 if words[-1] in _HEADS else 0.8)
