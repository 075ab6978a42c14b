"""Typed access to a TOML file, with errors that give the line. They never quote a value: it may be secret."""

import os
import re
import tomllib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from mediator.config.urls import VARIABLE
from mediator.errors import ConfigError, suggest

T = TypeVar("T")

_TYPE_NAMES = {
    str: "text in quotes",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    list: "a list",
    dict: "a table",
}


@dataclass(frozen=True, slots=True)
class Setting:
    """A value, and where in the file it stands."""

    file: Path
    document: str
    keys: tuple[str, ...]
    value: Any

    def __repr__(self) -> str:
        return f"Setting({'.'.join(self.keys)})"

    @property
    def name(self) -> str:
        return self.keys[-1]

    def fail(self, cause: str) -> NoReturn:
        if not self.keys:
            raise ConfigError(f"{self.file}: {cause}")
        line = _line_of(self.document, self.keys)
        raise ConfigError(f"{self.file}, line {line}: {'.'.join(self.keys)}: {cause}")

    def of_type(self, expected: type[T]) -> T:
        found = type(self.value)
        if found is not expected and (found, expected) != (int, float):
            self.fail(f"expected {_TYPE_NAMES[expected]}, found {_TYPE_NAMES.get(found, 'a date or time')}")
        return self.value  # type: ignore[no-any-return]

    def table(self, known: Collection[str] | None = None) -> dict[str, "Setting"]:
        """The table's entries by name. With `known`, any other name is an error."""
        entries = {
            name: Setting(self.file, self.document, (*self.keys, name), value)
            for name, value in self.of_type(dict).items()
        }
        for name, entry in entries.items():
            if known is not None and name not in known:
                entry.fail("unknown setting" + (suggest(name, known) or f"; expected {', '.join(known)}"))
        return entries

    def items(self) -> list["Setting"]:
        """The list's items. One text stands for a list of it."""
        values = [self.value] if isinstance(self.value, str) else self.of_type(list)
        return [Setting(self.file, self.document, self.keys, value) for value in values]

    def variable(self, name: str) -> str:
        if name in os.environ:
            return os.environ[name]
        if (path := os.environ.get(f"{name}_FILE")) is None:
            self.fail(f"the environment variable {name} is not set, nor is {name}_FILE")
        try:
            return Path(path).read_text(encoding="utf-8-sig").rstrip("\n")
        except (OSError, UnicodeError) as error:
            self.fail(f"{name}_FILE: {path}: {getattr(error, 'strerror', 'not UTF-8 text')}")

    def template(self) -> str:
        """The text, with its variables still in it."""
        if "${" in VARIABLE.sub("", self.of_type(str)):
            self.fail("write a variable as ${NAME}, with letters, digits and _ only")
        return self.of_type(str)

    def text(self) -> str:
        return VARIABLE.sub(lambda match: self.variable(match[1]), self.template())

    def count(self, least: int = 1) -> int:
        if self.of_type(int) < least:
            self.fail(f"must be at least {least}")
        return self.of_type(int)


def read_document(file: Path) -> Setting:
    try:
        document = file.read_text(encoding="utf-8-sig")
        return Setting(file, document, (), tomllib.loads(document))
    except OSError as error:
        raise ConfigError(f"{file}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise ConfigError(f"{file}: not UTF-8 text; save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        cause, place = re.split(r" \(at (?=[^(]*$)", str(error).removesuffix(")"))
        raise ConfigError(f"{file}, {place}: not valid TOML: {cause}") from None


def _line_of(document: str, keys: tuple[str, ...]) -> int:
    """The line of the first statement that defines these keys. tomllib keeps no positions."""
    for line, defined in _statements(document):
        for key in keys:
            defined = defined.get(key) if isinstance(defined, dict) else None
        if defined is not None:
            return line
    return 1


def _statements(document: str) -> Iterator[tuple[int, Any]]:
    """Each statement's first line, and what it defines under the header in force."""
    lines = document.split("\n")
    header, start = "", 0
    for end in range(1, len(lines) + 1):
        statement = "\n".join(lines[start:end]) + "\n"
        is_header = statement.lstrip().startswith("[")
        try:
            defined = tomllib.loads(statement if is_header else header + statement)
        except tomllib.TOMLDecodeError:
            continue  # it goes on in the next line
        yield start + 1, defined
        header, start = statement if is_header else header, end
