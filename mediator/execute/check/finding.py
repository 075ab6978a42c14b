"""What `check` reports."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    level: Literal["error", "warning", "note"]
    message: str
