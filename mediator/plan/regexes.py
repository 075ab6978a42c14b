"""The regular expressions that mean the same in every source, spelt so that they do.

One is made of letters, digits, `\\` before punctuation, classes of such characters and their ranges, groups,
`|`, quantifiers, `^`, and `END`, which each translator replaces with its own spelling.
"""

import re

END = "\x02"
"""The end of the text, and not before a last newline as `$` is in most engines."""
_LONGEST = 200

_ATOM = re.compile(
    r"""(?P<literal>[^\\.^$|?*+(){}\[\]\x00-\x1f]|\\[\\.^$|?*+(){}\[\]-])
      | (?P<set>\[\^?(?:[A-Za-z0-9](?:-[A-Za-z0-9])?|[ _.,;/@#%])+\])
      | (?P<mark>[.^$|()])
      | (?P<repeat>[?*+]|\{[0-9]{1,2}(?:,[0-9]{0,2})?\})""",
    re.VERBOSE,
)
_SPECIAL = re.compile(r"[\\.^$|?*+(){}\[\]]")
_OTHER_CASES = {"k": "\u212a", "s": "\u017f", "i": "\u0130\u0131"}


def plain_search(pattern: str, flags: str) -> tuple[str, str] | None:
    """The string function and its argument, where the pattern is plain text with perhaps a `^`."""
    text = pattern.removeprefix("^")
    return None if flags or _SPECIAL.search(text) else ("CONTAINS" if text == pattern else "STRSTARTS", text)


def portable(pattern: str, flags: str) -> str | None:
    """The pattern for the `matches` op, if it keeps to what is portable and can't backtrack for long."""
    if set(flags) - {"i"} or not 0 < len(pattern) <= _LONGEST or not _is_valid(pattern):
        return None
    pieces: list[str] = []
    position = repeats = 0
    repeatable = False
    while position < len(pattern):
        if not (atom := _ATOM.match(pattern, position)):
            return None
        position, text = atom.end(), atom[0]
        if atom["repeat"]:
            if not repeatable or (repeats := repeats + 1) > 3:
                return None
        elif flags and (atom["set"] or not text.isascii()):
            return None
        elif flags and text.isalpha():
            text = f"[{text.lower()}{text.upper()}{_OTHER_CASES.get(text.lower(), '')}]"
        elif text == "|" and (pattern[position : position + 1] in "|)" or not pieces or pieces[-1] == "("):
            return None
        repeatable = bool(atom["literal"] or atom["set"] or text == ".")
        pieces.append({".": "[^\n\r]", "$": END}.get(text, text))
    return None if "()" in pattern or pattern.count("|") > 8 else "".join(pieces)


def _is_valid(pattern: str) -> bool:
    try:
        return "[[" not in pattern and "(?" not in pattern and bool(re.compile(pattern))
    except (re.error, OverflowError, FutureWarning):
        return False
