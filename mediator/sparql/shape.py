"""A query's shape: its text without the constants, so that queries which differ only in those share a plan.

Two queries have the same algebra, up to the values of its slots, if they have the same base, skeleton and
unclaimed tokens, if `token_term` reads their claimed tokens to terms of the same kinds, and if the tokens
claimed for LIMIT and OFFSET are all digits.
"""

import re
from collections.abc import Hashable

from mediator.sparql.algebra import Query
from mediator.sparql.parser import parse_claiming
from mediator.sparql.syntax import lexer
from mediator.sparql.syntax.constants import token_term

__all__ = ["parse_shape", "split", "token_term"]

_NUMBER = rf"[+-]?(?:{lexer.UNSIGNED})"
_LIFTED = rf"{lexer.IRIREF}|{lexer.PNAME}|(?:{lexer.STRING})(?:{lexer.SUFFIX})?|{_NUMBER}"
# Whole tokens are passed over, so that the digits in ?x1 or the quote in a comment start nothing.
_KEPT = (
    rf"[{lexer.SPACES}{{}}()\[\];,*/=!&|^>]++|{lexer.VARIABLE}|(?!{lexer.PREFIX})(?:{lexer.WORD})"
    rf"|[.+-](?![0-9])(?<![+-](?=\.[0-9]))|{lexer.COMMENT}|{lexer.BLANK_LABEL}|{lexer.LANGTAG}"
)
# What is neither kept nor lifted is `<` as an operator, `?` as a path modifier, or an error.
_OTHER = rf"(?!{lexer.IRIREF})<|[?$@_%~`\\\x00-\x1f\x7f]|(?=[\"'])(?!{lexer.STRING}){lexer.UNCLOSED}"
_PIECE = re.compile(rf"((?:{_KEPT}|{_OTHER})*+)(?:({_LIFTED})|\Z)", re.DOTALL)


def split(text: str) -> tuple[Hashable, list[str]]:
    """The skeleton, and the IRIs, prefixed names, literals and numbers that were lifted out of it."""
    lexer.check_size(text)
    parts = _PIECE.split(text)
    end = parts.index(None)  # The first piece with no token is the text's last.
    return tuple(parts[1:end:3]), parts[2:end:3]


def parse_shape(text: str, base: str | None = None) -> tuple[Query, frozenset[int]]:
    """The query with `Slot(i)` for token i wherever planning need not know it, and those tokens' numbers."""
    spans = (piece.span(2) for piece in _PIECE.finditer(text) if piece[2])
    return parse_claiming(text, base, {span: index for index, span in enumerate(spans)})
