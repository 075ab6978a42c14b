"""Keys that hold only numbers, in a source that declares no types.

Such a key is read as a text, so `Product{nr}` may meet `ProductFeature{nr}`. It can't while the first `nr` is
a number. Planning may rest on that, since each statement that reads the key fails once it no longer holds.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from mediator.plan import scalars as s
from mediator.plan import skeletons
from mediator.plan.catalogue import Field
from mediator.plan.parameters import observe
from mediator.plan.scalars import Column, Scalar
from mediator.terms.types import TEXT

_trusted: ContextVar[dict[Field, None] | None] = ContextVar("numeric keys", default=None)


@contextmanager
def trusting() -> Iterator[dict[Field, None]]:
    """Lets planning rest on numeric keys. Gives those that it does rest on, which each run must read."""
    used: dict[Field, None] = {}
    token = _trusted.set(used)
    try:
        yield used
    finally:
        _trusted.reset(token)


def numeric_key(scalar: Scalar) -> Field | None:
    field = scalar.field if isinstance(scalar, Column) else None
    return field if field and field.numbers_in and field.type == TEXT else None


def _may_start_number(start: str) -> bool:
    return not start or start[0] in "-0123456789" or "INF".startswith(start) or "NaN".startswith(start)


def rules_out(key: Scalar, other: Scalar) -> bool:
    """Whether the one is a numeric key, and the other a text that starts as no number does."""
    if not (field := numeric_key(key)) or (used := _trusted.get()) is None:
        return False
    start = other if s.is_fixed(other) else skeletons.prefix(skeletons.split(other)[0])
    if observe(_may_start_number, start):
        return False
    used[field] = None
    return True
