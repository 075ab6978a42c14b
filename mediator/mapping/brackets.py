"""The bracket structure of text in other languages: JSONPath, MongoDB's shell, inline functions."""

import re

from mediator.mapping.files import Refusal

_TOKEN = re.compile(r"""\\.|"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|[][(){},"']""", re.DOTALL)
_CLOSER = {"(": ")", "[": "]", "{": "}"}


def split_arguments(text: str, refuse: Refusal) -> list[str]:
    """The parts between the commas that are outside quotes and brackets, which must balance."""
    parts, start = [], 0
    expected: list[str] = []
    for match in _TOKEN.finditer(text):
        token = match[0]
        if token in _CLOSER:
            expected.append(_CLOSER[token])
        elif token == "," and not expected:
            parts.append(text[start : match.start()].strip())
            start = match.end()
        elif token in ("'", '"') or (token in (")", "]", "}") and (not expected or expected.pop() != token)):
            raise refuse(f"{token} has no partner in '{text}'")
    if expected:
        raise refuse(f"{expected[-1]} is missing in '{text}'")
    last = text[start:].strip()
    return [*parts, last] if last else parts
