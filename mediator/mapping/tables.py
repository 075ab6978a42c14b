"""Building logical tables, with the checks that RML and YARRRML share."""

import codecs
import re

from mediator.mapping.brackets import split_arguments
from mediator.mapping.files import Refusal

_CONNECTION = re.compile(r"^jdbc:|://[^/]*@")


def as_file(location: str | None) -> str | None:
    """None for the address of a database, which is not used and may hold a password."""
    return None if location and _CONNECTION.search(location) else location


def checked_iterator(iterator: str, refuse: Refusal) -> str:
    """Checks only the outline of a JSONPath. The source knows which selectors it can follow."""
    if iterator.startswith("/"):
        raise refuse(f"the iterator '{iterator}' is XPath, and XML sources are not supported")
    split_arguments(iterator, lambda cause: refuse(f"the iterator is not a JSONPath: {cause}"))
    return iterator


def check_delimiter(delimiter: str, refuse: Refusal) -> None:
    """A source finds the delimiter of its files by itself, if it is a usual one."""
    if delimiter not in (",", ";", "|", "\t", "\\t"):
        raise refuse(f"the delimiter {delimiter!r} is not supported; use a comma, semicolon, bar or tab")


def stated_encoding(encoding: str, refuse: Refusal) -> str | None:
    """Python's name for it. None for those that a source tells from a file's first bytes."""
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise refuse(f"the encoding '{encoding}' is not known; save the data as UTF-8") from None
    name = codecs.lookup(encoding).name
    return None if name.startswith(("utf-8", "utf-16", "utf-32")) else name
