"""How large a query, and what it computes, may be."""

from mediator.errors import LimitError

MAX_CHARACTERS = 10_000_000
MAX_TOKENS = 1_000_000
MAX_DEPTH = 500
"""Levels of the algebra. Each bracket, chained arithmetic operator, OPTIONAL, MINUS and BIND can add one."""
MAX_PATTERNS = 20_000
"""Triple patterns and other parts of groups. The rows of VALUES and the members of IN don't count."""
MAX_VARIABLES = 20_000
MAX_DIGITS = 4_000
"""Of one number, written or computed. It is below the size at which `int` refuses a text."""
MAX_TEXT = 20_000_000
"""Characters in a result of CONCAT or REPLACE, which can double a text at each level."""
MAX_REGEX_SIZE = 50_000
"""Atoms in a regular expression, with each `x{n}` written out."""
MAX_REGEX_DEPTH = 40
MAX_REGEX_SECONDS = 2.0
"""For matching one text."""


def too_deep() -> LimitError:
    return LimitError(
        f"the query is nested more than {MAX_DEPTH} levels deep; each bracket, "
        "chained arithmetic operator, OPTIONAL, MINUS and BIND counts as a level"
    )
