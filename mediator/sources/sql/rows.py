"""What tells the rows of a table apart whatever they hold, for mappings that give each a blank node."""

from collections.abc import Collection
from typing import NamedTuple

from mediator.plan.catalogue import Field
from mediator.terms.types import INT, TEXT


class RowIdentity(NamedTuple):
    """It is the same in each statement, while the data are."""

    field: Field
    computed: str = ""
    """Unless the table stores the field, SQL with a window that gives it for each row `t`."""


def _unused(columns: Collection[str]) -> str:
    name, taken = "row_id", {column.lower() for column in columns}
    while name in taken:
        name += "_"
    return name


def by_order(columns: Collection[str], order: str) -> RowIdentity:
    """`order` must tie only rows that are the same in all."""
    return RowIdentity(Field(_unused(columns), INT, nullable=False), f"ROW_NUMBER() OVER (ORDER BY {order})")


def by_digest(
    columns: Collection[str], digest: str, searched: Collection[str], native: str = ""
) -> RowIdentity:
    """A row's digest, and its number among its equals. Conditions on the `searched` reach their indexes."""
    number = f"ROW_NUMBER() OVER (PARTITION BY {', '.join((*searched, digest))})"
    field = Field(_unused(columns), TEXT, nullable=False, native=native)
    return RowIdentity(field, f"CONCAT({digest}, '-', {number})")
