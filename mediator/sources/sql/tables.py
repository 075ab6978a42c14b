"""Tables with a fixed list of columns, and SQL's rules for their names."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mediator.errors import MappingError, suggest
from mediator.native.sql.dialect import SqlTable
from mediator.plan.catalogue import Field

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
    def __init__(self, source: str, name: str, sql: str, fields: Iterable[Field]) -> None:
        super().__init__(source, name)
        self.sql = sql
        self.fields: dict[str, Field] = {}
        for field in fields:
            if self.fields.setdefault(field.name, field) is not field:
                raise MappingError(f"{name} has two columns named '{field.name}'")
        self._found: dict[str, Field] = {}

    def field(self, reference: str, as_text: bool) -> Field:
        if reference not in self._found:
            wanted = identifier(reference)
            if len(found := wanted.matches(self.fields)) != 1:
                hint = suggest(wanted.text, self.fields)
                raise MappingError(f"there is no column '{wanted.text}' in {self.name}{hint}")
            self._found[reference] = self.fields[found[0]]
        return self._found[reference]
