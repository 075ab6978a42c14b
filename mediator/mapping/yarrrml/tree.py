"""YAML as values that know their lines. Every scalar stays text, so `007` and `no` survive."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

from mediator.errors import MappingError, suggest
from mediator.mapping.files import Place, read_text

MAX_DEPTH = 50
MAX_REPEATED_VALUES = 200_000

_TARGETS = "targets are not supported: the mediator only reads"
_UNSUPPORTED = {
    "targets": _TARGETS,
    "target": _TARGETS,
    "t": _TARGETS,
    "quoted": "quoted triples (RML-star) are not supported",
    "quotedNonAsserted": "quoted triples (RML-star) are not supported",
    "gather": "gather maps are not supported",
    "gatherAs": "gather maps are not supported",
    "changeDetection": "change detection is not supported",
    **dict.fromkeys(("function", "fn", "f"), "functions are not supported, except in conditions"),
}


def keys(*spellings: str) -> dict[str, str]:
    """From strings such as "subjects subject s": each spelling with the first, which names the key."""
    return {word: each.split()[0] for each in spellings for word in each.split()}


@dataclass(frozen=True, slots=True)
class Value:
    content: str | list[Value] | dict[str, tuple[int, Value]]
    """A mapping holds each key's line too."""
    place: Place

    def error(self, cause: str) -> MappingError:
        return self.place.error(cause)

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.content, dict)

    @property
    def is_list(self) -> bool:
        return isinstance(self.content, list)

    @property
    def text(self) -> str:
        if not isinstance(self.content, str):
            raise self.error(f"expected text, not a {'list' if self.is_list else 'mapping'}")
        return self.content

    def has(self, *names: str) -> bool:
        return isinstance(self.content, dict) and any(name in self.content for name in names)

    def holding(self, text: str) -> Value:
        return Value(text, self.place)

    def within(self, part: str) -> Value:
        return replace(self, place=self.place._replace(part=part))

    def items(self) -> list[Value]:
        """A single value counts as a list of one."""
        if not isinstance(self.content, list):
            return [self]
        return [item.within(self.place.part) for item in self.content]

    def entries(self) -> dict[str, Value]:
        if self.content == "":
            return {}
        if not isinstance(self.content, dict):
            is_pasted = isinstance(self.content, str) and ":\xa0" in self.content
            raise self.error(
                "expected keys with values" + "; a colon has a no-break space after it" * is_pasted
            )
        return {key: value.within(self.place.part) for key, (_, value) in self.content.items()}

    def fields(self, known: Mapping[str, str]) -> dict[str, Value]:
        """The entries under their first spellings. Any other key is refused."""
        fields: dict[str, Value] = {}
        for key, value in self.entries().items():
            assert isinstance(self.content, dict)
            place = self.place._replace(line=self.content[key][0])
            if key not in known:
                raise place.error(_UNSUPPORTED.get(key) or f"'{key}' is not a key here{suggest(key, known)}")
            if known[key] in fields:
                raise place.error(f"'{key}' repeats the key '{known[key]}'")
            fields[known[key]] = value
        return fields


def read_yaml(path: Path) -> Value:
    text = read_text(path)
    try:
        with warnings.catch_warnings(action="ignore"):  # an anchor may be defined again
            root = YAML(typ="safe", pure=True).compose(text)
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        cause = ", ".join(filter(None, (error.context, error.problem)))
        raise Place(path, mark.line + 1 if mark else 1).error(f"not YAML: {cause}") from None
    except RecursionError:
        raise MappingError(f"{path}: values are nested more than {MAX_DEPTH} deep") from None
    except (YAMLError, ValueError, OverflowError, AssertionError) as error:  # bad characters and directives
        line = text.count("\n", 0, getattr(error, "position", 0)) + 1
        raise Place(path, line).error(f"not YAML: {str(error).partition(chr(10))[0]}") from None
    if root is None:
        raise Place(path, 1).error("the file is empty")
    return _Converter(path).convert(root, 0)


class _Converter:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._seen: set[int] = set()
        self._repeated = 0

    def convert(self, node: Node, depth: int) -> Value:
        place = Place(self._path, node.start_mark.line + 1)
        self._repeated += id(node) in self._seen
        self._seen.add(id(node))
        if depth > MAX_DEPTH:
            raise place.error(f"values are nested more than {MAX_DEPTH} deep")
        if self._repeated > MAX_REPEATED_VALUES:
            raise place.error(f"aliases expand to more than {MAX_REPEATED_VALUES:,} values")
        if not str(node.tag).startswith("tag:yaml.org,2002:"):
            raise place.error(f"the YAML tag {node.tag} is not supported; put the text in quotes")
        if isinstance(node, ScalarNode):
            try:  # joins escaped surrogate pairs, as JSON writes them
                return Value(node.value.encode("utf-16", "surrogatepass").decode("utf-16"), place)
            except UnicodeError:
                raise place.error("an escape in the text is not a character") from None
        if not isinstance(node, MappingNode):
            return Value([self.convert(item, depth + 1) for item in node.value], place)
        own: dict[str, tuple[int, Value]] = {}
        merged: dict[str, tuple[int, Value]] = {}
        for key_node, value_node in node.value:
            key, value = self.convert(key_node, depth + 1), self.convert(value_node, depth + 1)
            if key.text in own:
                raise key.error(f"the key '{key.text}' appears twice")
            if key.text != "<<":
                own[key.text] = (key.place.line, value)
                continue
            for other in value.items():
                if not isinstance(other.content, dict):
                    raise key.error("only mappings can be merged with <<")
                merged = other.content | merged
        return Value(merged | own, place)
