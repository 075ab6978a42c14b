"""Turns the name of a table, column, class or property into the words that it stands for."""

from collections.abc import Iterable, Sequence

import regex

_PIECE = regex.compile(
    r"""
      \p{Lu}{2,}s(?!\p{Ll})               # URLs
    | (?:\p{Lu}\p{M}*)+(?!\p{Ll})         # the HTTP of HTTPServer
    | \p{Lu}?[\p{Ll}\p{M}]+
    | [\p{Lo}\p{Lm}\p{Lt}\p{M}]+          # scripts without letter case
    | \p{N}+
    """,
    regex.VERBOSE,
)


def pieces(name: str) -> list[str]:
    """The name in lower case, cut at punctuation, capitals and digits. Needs no dictionary."""
    return [piece.lower() for piece in _PIECE.findall(name)]


def label(name: str, context: Iterable[str] = ()) -> str:
    """The name as lower-case words. `context` is the names around it, such as its table's."""
    return labels([name], context)[0]


def labels(names: Sequence[str], context: Iterable[str] = ()) -> list[str]:
    """A label for each of some sibling names, such as the columns of one table."""
    return [" ".join(pieces(name)) or name for name in names]
