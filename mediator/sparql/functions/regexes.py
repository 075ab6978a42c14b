"""Matching and replacing with XPath's regular expressions, within limits of time and size."""

import re
from functools import lru_cache

import regex

from mediator.errors import LimitError
from mediator.sparql.functions.regex_syntax import InvalidRegexError, translate
from mediator.sparql.limits import MAX_REGEX_SECONDS, MAX_TEXT

_REPLACEMENT_PART = re.compile(r"\$([0-9]+)|\\([\\$])|([^\\$]+)|.", re.DOTALL)


@lru_cache(maxsize=128)
def python_regex(pattern: str, flags: str = "") -> "regex.Pattern[str] | None":
    """None if the pattern or the flags are invalid. Give a `timeout` to each use of the result."""
    try:
        return regex.compile(translate(pattern, flags), regex.V0, cache_pattern=False)
    except (InvalidRegexError, regex.error):
        return None


def _too_slow() -> LimitError:
    return LimitError(f"a regular expression took more than {MAX_REGEX_SECONDS:g} seconds over one text")


def matches(text: str, pattern: str, flags: str) -> bool | None:
    compiled = python_regex(pattern, flags)
    try:
        return compiled and compiled.search(text, timeout=MAX_REGEX_SECONDS) is not None
    except (TimeoutError, MemoryError):
        raise _too_slow() from None


def replace(text: str, pattern: str, replacement: str, flags: str) -> str | None:
    compiled = python_regex(pattern, flags)
    if compiled is None or matches("", pattern, flags):
        return None
    parts = [replacement] if "q" in flags else _parts(replacement, compiled.groups)
    if parts is None:
        return None
    room = MAX_TEXT

    def expand(match: "regex.Match[str]") -> str:
        nonlocal room
        texts = [part if isinstance(part, str) else match[part] or "" for part in parts]
        room -= sum(map(len, texts))
        if room < 0:
            raise LimitError(f"REPLACE would make a text of more than {MAX_TEXT:,} characters")
        return "".join(texts)

    try:
        return compiled.sub(expand, text, timeout=MAX_REGEX_SECONDS)
    except (TimeoutError, MemoryError):
        raise _too_slow() from None


def _parts(replacement: str, groups: int) -> list[str | int] | None:
    """Texts and the numbers of groups."""
    parts: list[str | int] = []
    for digits, escaped, plain in _REPLACEMENT_PART.findall(replacement):
        if digits:
            # The reference is as many digits as name a group. A single digit that names none is empty.
            width = min(len(digits), 9)
            while int(digits[:width]) > max(groups, 9):
                width -= 1
            number = int(digits[:width])
            parts += number if number <= groups else "", digits[width:]
        elif escaped or plain:
            parts.append(escaped or plain)
        else:
            return None
    return parts
