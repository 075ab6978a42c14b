"""A strict first pass over XML. The RDF/XML parser accepts a file cut short, and expands any entity."""

import codecs
import re
from pathlib import Path
from xml.parsers import expat

from mediator.mapping.files import Place, open_bytes

MAX_ENTITY_SIZE = 65_536
_ENTITY_REFERENCE = re.compile(r"&([^&;\s]+);")


def check_xml(path: Path) -> tuple[str, str]:
    """The root element as `{namespace}name`, and the file's encoding."""
    parser = expat.ParserCreate(namespace_separator="}")
    root, encoding = "", "utf-8"
    sizes: dict[str, int] = {}

    def declaration(version: str, declared: str | None, standalone: int) -> None:
        nonlocal encoding
        encoding = declared or encoding

    def entity(name: str, is_parameter: bool, value: str | None, *_: str | None) -> None:
        place = Place(path, parser.CurrentLineNumber)
        if value is None:
            raise place.error(f"the entity '{name}' is external, and those are never fetched")
        sizes[name] = len(value) + sum(sizes.get(inner, 0) for inner in _ENTITY_REFERENCE.findall(value))
        if sizes[name] > MAX_ENTITY_SIZE:
            raise place.error(f"the entity '{name}' expands to more than {MAX_ENTITY_SIZE:,} characters")

    def first_element(name: str, attributes: object) -> None:
        nonlocal root
        root = "{" + name
        parser.StartElementHandler = None

    parser.XmlDeclHandler = declaration
    parser.EntityDeclHandler = entity
    parser.StartElementHandler = first_element
    try:
        with open_bytes(path) as stream:
            parser.ParseFile(stream)
    except expat.ExpatError as error:
        raise Place(path, error.lineno).error(
            f"not well-formed XML: {expat.ErrorString(error.code)}"
        ) from None
    except (LookupError, ValueError):
        raise Place(path, 1).error(f"the encoding '{encoding}' is not supported; use UTF-8") from None
    return root, "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
