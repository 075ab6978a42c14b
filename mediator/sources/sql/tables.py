"""Tables with a fixed list of columns, and SQL's rules for their names."""

import re
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import replace
from typing import NamedTuple, Self

from mediator.errors import MappingError, suggest
from mediator.mapping import term_maps
from mediator.native.sql.dialect import SqlTable
from mediator.plan.catalogue import Field, View, ViewField
from mediator.sources.sql.rows import RowIdentity

_PART = r'"(?:[^"]|"")+"|`(?:[^`]|``)+`'
_QUALIFIED = re.compile(rf"\s*({_PART}|[^.]+?)\s*(?:\.|\Z)")


class Identifier(NamedTuple):
    text: str
    quoted: bool

    def matches(self, names: Iterable[str]) -> list[str]:
        """The very name or, unless it is quoted, those that differ from it in case only."""
        names = list(names)
        if self.text in names or self.quoted:
            return [self.text] * (self.text in names)
        alike = [name for name in names if name.casefold() == self.text.casefold()]
        return [self.text.lower()] if self.text.lower() in alike else alike


def identifier(written: str) -> Identifier:
    if re.fullmatch(_PART, written):
        return Identifier(written[1:-1].replace(written[0] * 2, written[0]), True)
    return Identifier(written, False)


def qualified(written: str) -> list[Identifier]:
    return [identifier(part) for part in _QUALIFIED.findall(written)]


class TableName(NamedTuple):
    schema: str
    name: str
    visible: bool
    """Whether the name finds the table without its schema."""


def find_table(parts: Sequence[Identifier], names: Sequence[TableName]) -> TableName:
    if len(parts) > 1:
        schemas = parts[-2].matches({name.schema for name in names})
        candidates = {name.name: name for name in names if name.schema in schemas}
    else:
        candidates = {name.name: name for name in names if name.visible}
    if len(found := parts[-1].matches(candidates) if parts else []) == 1:
        return candidates[found[0]]
    written = ".".join(part.text for part in parts)
    known = (x.name if x.visible and len(parts) < 2 else f"{x.schema}.{x.name}" for x in names)
    raise MappingError(f"there is no table '{written}'{suggest(written, known)}")


class ColumnTable(SqlTable):
    identity: RowIdentity | None = None
    _folds_names = False

    def __init__(self, source: str, name: str, sql: str, fields: Iterable[Field]) -> None:
        super().__init__(source, name)
        self.sql = sql
        self.fields: dict[str, Field] = {}
        for field in fields:
            if self.fields.setdefault(field.name, field) is not field:
                raise MappingError(f"{name} has two columns named '{field.name}'")
        self._found: dict[str, Field] = {}

    def delimited(self) -> Self:
        """For a mapping that delimits the table's name, and so must delimit those of mixed case too."""
        strict = copy(self)
        strict._folds_names, strict._found = True, {}
        strict.opened = View((self,), {name: ViewField(0, field) for name, field in self.fields.items()})
        return strict

    def _row(self) -> Field:
        """It becomes a key, and a column if it has to be computed, when a mapping first asks for it."""
        if not self.identity:
            raise MappingError(f"the rows of {self.name} have no identity; give the blank node a template")
        field, computed = self.identity
        if self.opened:
            (table,) = self.opened.tables
            assert isinstance(table, ColumnTable)
            self.opened.fields[field.name] = ViewField(0, table._row())
        elif (key := frozenset([field.name])) not in self.keys:
            self.keys += (key,)
            if computed:
                self.sql = f"(SELECT {computed} AS {field.name}, t.* FROM {self.sql} AS t)"
        return field

    def _named(self, reference: str) -> Field:
        if reference == term_maps.ROW.name:
            return self._row()
        if reference not in self._found:
            wanted = identifier(reference)
            if len(found := wanted.matches(self.fields)) != 1:
                hint = suggest(wanted.text, self.fields)
                raise MappingError(f"there is no column '{wanted.text}' in {self.name}{hint}")
            if (
                self._folds_names
                and not wanted.quoted
                and found[0] not in (found[0].upper(), found[0].lower())
            ):
                raise MappingError(
                    f'SQL folds the case of {wanted.text}, so it is not "{found[0]}" of {self.name}; '
                    "put it in double quotes, as the table's name is"
                )
            self._found[reference] = self.fields[found[0]]
        return self._found[reference]

    def field(self, reference: str, as_text: bool) -> Field:
        return self._named(reference)

    def origin(self, reference: str) -> Field:
        """The field that is scanned for a column. If this is an opened view, it is another table's."""
        own = self._named(reference)
        return self.opened.fields[own.name].field if self.opened else own

    def derived(self, reference: str, make: Callable[[Field], Field]) -> Field:
        """Another way of reading a column: a computed field, made from the column's origin."""
        made = make(self.origin(reference))
        if not self.opened:
            return made
        name = self._named(reference).name
        alias = replace(made, name=f"{name} as {made.name}")
        self.opened.fields[alias.name] = ViewField(self.opened.fields[name].table, made)
        return alias
