"""Translates XPath's regular expressions (Functions and Operators 3.1, section 5.6.1) for `regex`.

Some things that XPath calls errors have one plain meaning in other SPARQL engines, and have it here too:
`\\b`, `\\B`, flags such as `(?i)` at the start, script names in `\\p{}`, and any escaped punctuation.
"""

import re
from string import punctuation

from mediator.errors import LimitError
from mediator.sparql.limits import MAX_REGEX_DEPTH, MAX_REGEX_SIZE

_NAME_START = (
    r":A-Z_a-z\xc0-\xd6\xd8-\xf6\xf8-\u02ff\u0370-\u037d\u037f-\u1fff\u200c\u200d\u2070-\u218f"
    r"\u2c00-\u2fef\u3001-\ud7ff\uf900-\ufdcf\ufdf0-\ufffd\U00010000-\U000effff"
)
_SETS = {
    "s": r" \t\n\r",
    "d": r"\p{Nd}",
    "W": r"\p{P}\p{Z}\p{C}",
    "i": _NAME_START,
    "c": _NAME_START + r"\-.0-9\xb7\u0300-\u036f\u203f\u2040",
}
_CLASS_ESCAPES = {
    **{letter: f"[{members}]" for letter, members in _SETS.items()},
    **{letter.swapcase(): f"[^{members}]" for letter, members in _SETS.items()},
}
_CHARACTER_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", **{mark: mark for mark in punctuation + " "}}
_ANY = r"(?s:.)"
# `regex` prepares to search for a run of characters in cubic time, and outside its timeout. So runs are cut.
_LONGEST_RUN = 100
_CUT = rf"(?={_ANY}|\Z)"

_LEADING_FLAGS = re.compile(r"\(\?([smix]+)\)")
_QUANTIFIER = re.compile(r"(?:[?*+]|\{([0-9]{1,9})(?:,([0-9]{0,9}))?\})\??")
_PROPERTY = re.compile(r"\\([pP])\{(Is)?([A-Za-z0-9-]+)\}")
_CLASS_OR_SPACE = re.compile(r"\\[\[\]\\]|[\[\]]|[ \t\r\n]+")


class InvalidRegexError(ValueError):
    """It stays inside the evaluator, where it becomes an error value."""


def translate(pattern: str, flags: str) -> str:
    if flags.strip("smixq"):
        raise InvalidRegexError
    _check_size(len(pattern))
    if "q" in flags:
        body = "".join(_cut(count) + _literal(character) for count, character in enumerate(pattern, 1))
    else:
        if leading := _LEADING_FLAGS.match(pattern):
            pattern, flags = pattern[leading.end() :], flags + leading[1]
        body = _Translation(_without_spaces(pattern) if "x" in flags else pattern, flags).whole()
    return "(?i)" + body if "i" in flags else body


def _check_size(size: int, depth: int = 0) -> None:
    if size > MAX_REGEX_SIZE:
        raise LimitError(f"a regular expression has more than {MAX_REGEX_SIZE:,} parts, counting repeats")
    if depth > MAX_REGEX_DEPTH:
        raise LimitError(f"a regular expression is nested more than {MAX_REGEX_DEPTH} levels deep")


def _cut(atoms: int) -> str:
    return "" if atoms % _LONGEST_RUN else _CUT


def _literal(character: str) -> str:
    return character if character.isalnum() else f"\\U{ord(character):08x}"


def _without_spaces(pattern: str) -> str:
    depth = 0

    def outside_classes(match: re.Match[str]) -> str:
        nonlocal depth
        depth = max(depth + (match[0] == "[") - (match[0] == "]"), 0)
        return "" if match[0].isspace() and not depth else match[0]

    return _CLASS_OR_SPACE.sub(outside_classes, pattern)


class _Translation:
    """A recursive descent. Parts come with their size, as `regex` writes counted repeats out."""

    def __init__(self, pattern: str, flags: str) -> None:
        self.pattern = pattern
        self.at = 0
        self.atoms = 0
        self.opened = 0
        self.closed: set[int] = set()
        self.marks = {
            ".": _ANY if "s" in flags else r"[^\n\r]",
            "^": r"(?:\A|(?<=\n)(?!\Z))" if "m" in flags else r"(?:\A)",
            "$": r"(?:(?=\n)|(?<!\n)\Z)" if "m" in flags else r"(?:\Z)",
            "\\b": r"(?:\b)",
            "\\B": r"(?:\B)",
        }

    def whole(self) -> str:
        text, _ = self._branches(0)
        if self.at < len(self.pattern):
            raise InvalidRegexError
        return text

    def _sees(self, *texts: str) -> bool:
        return self.pattern.startswith(texts, self.at)

    def _takes(self, text: str) -> bool:
        seen = self._sees(text)
        self.at += seen * len(text)
        return seen

    def _next(self) -> str:
        if self.at == len(self.pattern):
            raise InvalidRegexError
        self.at += 1
        return self.pattern[self.at - 1]

    def _branches(self, depth: int) -> tuple[str, int]:
        _check_size(0, depth)
        parts: list[str] = []
        total = 0
        while self.at < len(self.pattern) and not self._sees(")"):
            if self._takes("|"):
                parts.append("|")
                continue
            atom, size = self._atom(depth)
            if quantifier := _QUANTIFIER.match(self.pattern, self.at):
                self.at = quantifier.end()
                atom += quantifier[0]
                size *= 1 + (1 if quantifier[0][0] == "+" else int(quantifier[1] or 0))
            self.atoms += 1
            parts += _cut(self.atoms), atom
            total += size
            _check_size(total)
        return "".join(parts), total

    def _atom(self, depth: int) -> tuple[str, int]:
        if self._takes("("):
            return self._group(depth + 1)
        if self._takes("["):
            start = self.at
            return self._class(depth + 1), 1 + self.pattern.count("\\", start, self.at)
        for mark, meaning in self.marks.items():
            if self._takes(mark):
                return meaning, 1
        if self._sees("?", "*", "+", "{"):
            raise InvalidRegexError
        return self._back_reference() or self._class_escape() or _literal(self._character()), 1

    def _group(self, depth: int) -> tuple[str, int]:
        captures = not self._takes("?:")
        self.opened += captures
        number = self.opened
        inside, size = self._branches(depth)
        self._next()
        if captures:
            self.closed.add(number)
        return f"({inside})" if captures else f"(?:{inside})", size + 1

    def _back_reference(self) -> str | None:
        if not self._sees(*(f"\\{digit}" for digit in "123456789")):
            return None
        self.at += 1
        number = int(self._next())
        while self._sees(*"0123456789") and 10 * number + int(self.pattern[self.at]) <= self.opened:
            number = 10 * number + int(self._next())
        if number not in self.closed:
            raise InvalidRegexError
        return rf"(?({number})\g<{number}>|)"  # A group that took no part counts as empty.

    def _class_escape(self) -> str | None:
        """The flag i has no effect on these."""
        if found := _PROPERTY.match(self.pattern, self.at):
            self.at = found.end()
            return rf"(?-i:\{found[1]}{{{'Block=' if found[2] else ''}{found[3]}}})"
        if self._sees("\\") and (members := _CLASS_ESCAPES.get(self.pattern[self.at + 1 : self.at + 2])):
            self.at += 2
            return f"(?-i:{members})"
        return None

    def _character(self) -> str:
        character = self._next()
        if character != "\\":
            return character
        if escaped := _CHARACTER_ESCAPES.get(self._next()):
            return escaped
        raise InvalidRegexError

    def _class(self, depth: int) -> str:
        _check_size(0, depth)
        negated = self._takes("^")
        ranges, escapes = [], []
        while not self._sees("]", "-["):
            if escape := self._class_escape():
                escapes.append(escape)
            else:
                ranges.append(self._range())
        if not ranges and not escapes:
            raise InvalidRegexError
        if escapes:
            choices = "|".join([f"[{''.join(ranges)}]", *escapes] if ranges else escapes)
            members = f"(?:(?!{choices}){_ANY})" if negated else f"(?>{choices})"
        else:
            members = f"[{'^' * negated}{''.join(ranges)}]"
        if self._takes("-["):
            members = f"(?:(?!{self._class(depth + 1)}){members})"
        if self._next() != "]":
            raise InvalidRegexError
        return members

    def _range(self) -> str:
        if self._sees("["):
            raise InvalidRegexError
        first = self._character()
        if self._sees("-]", "-[", "--[") or not self._takes("-"):
            return _literal(first)
        return f"{_literal(first)}-{_literal(self._character())}"
