"""MediaWiki's XML dumps, a page at a time."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO
from urllib.parse import quote
from xml.parsers import expat

import mwparserfromhell
from mwparserfromhell.nodes import Tag, Wikilink

from mediator.errors import DataError
from mediator.modeling.corpus.document import MOST_CHARACTERS, Document, place_in

_ARTICLES, _FILES, _CATEGORIES = "0", "6", "14"
_FIELDS = {
    "siteinfo/base",
    "namespaces/namespace",
    "page/title",
    "page/ns",
    "revision/timestamp",
    "revision/text",
}
_NOT_PROSE = {"ref", "table", "gallery", "math", "code", "syntaxhighlight", "source", "timeline", "imagemap"}
_QUOTES = re.compile(r"''+|__[A-Z]+__")
_APPENDICES = re.compile(
    r"^==\s*(?:References|External links|Further reading)\s*==", re.MULTILINE | re.IGNORECASE
)
_NOT_SHOWN = re.compile(r"<!--.*?(?:-->|\Z)|<nowiki>.*?(?:</nowiki>|\Z)", re.DOTALL)


def pages(stream: IO[bytes], path: Path) -> Iterator[Document]:
    """The latest revision of each article and category. Redirects and other namespaces are passed over."""
    dump = _Dump(path)
    while True:
        block = stream.read(65_536)
        try:
            dump.parser.Parse(block, not block)
        except expat.ExpatError as error:
            cause = f"not well-formed XML: {expat.ErrorString(error.code)}; the rest of the file is not read"
            raise DataError(f"{place_in(path, error.lineno)}: {cause}") from None
        finally:
            yield from dump.take()
        if not block:
            return


class _Dump:
    def __init__(self, path: Path) -> None:
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._characters
        self._path = path
        self._open: list[str] = []
        self._pieces: list[str] | None = None
        self._size = 0
        self._fields: dict[str, str] = {}
        self._site = ""
        self._namespace = ""
        self._prefixes = {"category": _CATEGORIES, "file": _FILES, "image": _FILES}
        self._line = 0
        self._read: list[Document] = []

    def take(self) -> list[Document]:
        read, self._read = self._read, []
        return read

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if not self._open and name != "mediawiki":
            raise DataError(f"{self._path}: not a MediaWiki dump, as its root element is <{name}>")
        self._open.append(name)
        if name == "page":
            self._fields, self._line = {}, self.parser.CurrentLineNumber
        elif name == "redirect":
            self._fields[name] = ""
        elif name == "namespace":
            self._namespace = attributes.get("key", "")
        self._pieces, self._size = [] if "/".join(self._open[-2:]) in _FIELDS else None, 0

    def _characters(self, text: str) -> None:
        if self._pieces is not None and self._size <= MOST_CHARACTERS:  # the reader refuses what is longer
            self._pieces.append(text)
            self._size += len(text)

    def _end(self, name: str) -> None:
        self._open.pop()
        if self._pieces is not None:
            self._fields[name], self._pieces = "".join(self._pieces), None
        if name == "base":
            self._site = self._fields.get(name, "").rpartition("/")[0]
        elif name == "namespace" and self._fields.get(name):
            self._prefixes[self._fields[name].casefold()] = self._namespace
        elif name == "page" and "redirect" not in self._fields:
            self._add_page()

    def _add_page(self) -> None:
        title, wikitext = self._fields.get("title", ""), self._fields.get("text", "")
        namespace = self._fields.get("ns", _ARTICLES)
        if namespace == _CATEGORIES:
            name, categories = title.partition(":")[2], self._categories(wikitext)
            self._read.append(Document("", name, categories=categories, is_category=True))
        elif namespace == _ARTICLES:
            self._read.append(
                Document(
                    wikitext if len(wikitext) > MOST_CHARACTERS else self._prose(wikitext),
                    title,
                    id=title,
                    path=self._path,
                    line=self._line,
                    url=self._site and f"{self._site}/{quote(title.replace(' ', '_'), safe='/:(),')}",
                    date=self._fields.get("timestamp", "")[:10],
                    categories=self._categories(wikitext),
                )
            )

    def _categories(self, wikitext: str) -> tuple[str, ...]:
        links = re.findall(r"\[\[\s*([^\[\]|:]+):([^\[\]|{}]+)(?:\||\]\])", _NOT_SHOWN.sub("", wikitext))
        names = (
            " ".join(name.replace("_", " ").split())
            for prefix, name in links
            if self._prefixes.get(prefix.strip().casefold()) == _CATEGORIES
        )
        return tuple(dict.fromkeys(name[0].upper() + name[1:] for name in names if name))

    def _prose(self, wikitext: str) -> str:
        code = mwparserfromhell.parse(_APPENDICES.split(wikitext, 1)[0], skip_style_tags=True)
        code.nodes = [node for node in code.nodes if self._is_prose(node)]
        return _QUOTES.sub("", code.strip_code())

    def _is_prose(self, node: object) -> bool:
        if isinstance(node, Wikilink):
            prefix, colon, _ = str(node.title).partition(":")
            return not (colon and self._prefixes.get(prefix.strip().casefold()) in (_FILES, _CATEGORIES))
        return not (isinstance(node, Tag) and str(node.tag).lower() in _NOT_PROSE)
