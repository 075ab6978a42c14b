"""What planning knows of a source's tables."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass

from mediator.terms.types import Type


@dataclass(frozen=True, slots=True)
class Field:
    """One way of reading a column, path or property."""

    name: str
    type: Type
    nullable: bool = True
    many: bool = False
    """Whether it may hold several values. A scan then has a row for each distinct one, or a NULL for none."""
    indexed: bool = False
    distinct: float | None = None
    """About how many different values there are."""
    native: str = ""
    """Whatever else the source's own translator needs, such as a declared type or a collation."""
    computed: bool = False
    """Whether `name` is a native expression, with `ROW` standing for the table's alias."""
    common: float | None = None
    """The share of rows that a query's constant keeps, where that is more than one in `distinct`."""
    valid: Field | None = None
    """A boolean field, true where this one has a value that RDF can hold (not a date of 'infinity', say)."""
    bits: int = 63
    """An integer's magnitude is at most 2 to this power."""
    numbers_in: Table | None = None
    """Its table, if it is a key that holds only numbers, and each statement that reads it checks that."""


ROW = "\x01"


@dataclass(frozen=True, slots=True)
class ForeignKey:
    """Where all of `fields` have values, `table` has a row with the very same ones in `referenced`."""

    fields: tuple[str, ...]
    table: Table
    referenced: tuple[str, ...]


class Table(ABC):
    """Rows that a source can scan. Equal tables are one object."""

    keys: tuple[frozenset[str], ...] = ()
    """Sets of field names. No two rows agree on all of a set, nulls aside."""
    foreign_keys: tuple[ForeignKey, ...] = ()
    rows: float = 1000.0
    """An estimate."""
    takes_keys = False
    """Whether its source can answer a semi-join by looking the other side's keys up in an index."""
    opened: View | None = None
    """The same rows in terms of other tables, where this is a view simple enough for that."""

    def __init__(self, source: str, name: str) -> None:
        self.source = source
        self.name = name

    @abstractmethod
    def field(self, reference: str, as_text: bool) -> Field:
        """The field that a mapping's reference names, or a `MappingError` with the nearest name.

        Where each value has a type of its own, the field is of type TERM. With `as_text`, the caller
        needs lexical forms only, and such a field is of type TEXT. A field of one type ignores `as_text`.
        """

    def field_for(self, reference: str, datatype: str) -> Field:
        """The field for literals of a datatype. Values of mixed types may be respelt to fit it."""
        return self.field(reference, True)


@dataclass(frozen=True, slots=True)
class ViewField:
    table: int
    """A position in `View.tables`."""
    field: Field


@dataclass(frozen=True, slots=True)
class View:
    tables: tuple[Table, ...]
    fields: dict[str, ViewField]
    """By the name of the view's own field."""
    equal: tuple[tuple[ViewField, ViewField], ...] = ()
    present: tuple[ViewField, ...] = ()
    true: tuple[ViewField, ...] = ()
