"""A mapping's target: Turtle with `{column}` placeholders and GRAPH blocks."""

import re
from collections.abc import Iterator
from typing import TypeAlias

from mediator.errors import MappingError, suggest
from mediator.mapping import term_maps
from mediator.mapping.files import Place
from mediator.mapping.model import Reference, Template, TermSource
from mediator.terms.term import iri, literal
from mediator.terms.vocabulary import BOOLEAN, DECIMAL, DOUBLE, INTEGER, RDF_TYPE

Pattern: TypeAlias = tuple[TermSource, TermSource, TermSource, list[TermSource]]
"""Subject, predicate, object, and the graph if there is one."""

_COLUMN = r"\{[^{}\s][^{}]*+\}"
_NAME_PART = rf"""(?:[^\s{{}}.;,<>"^\\]|\\.|{_COLUMN})"""
# A name may hold dots, and separators between placeholders, but it ends with neither.
_LOCAL = rf"(?:{_NAME_PART}|\.++(?={_NAME_PART})|(?<=\}})[;,](?=\{{))*+"

_SPACE = re.compile(r"\s*")
_PLACEHOLDER = re.compile(_COLUMN)
_FULL_IRI = re.compile(r"<([^<>]*)>")
_BLANK = re.compile(rf"_:({_LOCAL})")
_PREFIXED = re.compile(rf"([\w.-]*+):({_LOCAL})")
_STRING = re.compile(r""""((?:[^"\\]|\\.)*+)"|'((?:[^'\\]|\\.)*+)\'""", re.DOTALL)
_LANGUAGE = re.compile(rf"@([A-Za-z0-9-]+|{_COLUMN})")
_BARE_LITERALS = (
    (re.compile(r"[+-]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)[eE][+-]?[0-9]+"), DOUBLE),
    (re.compile(r"[+-]?[0-9]*+\.[0-9]+"), DECIMAL),
    (re.compile(r"[+-]?[0-9]+"), INTEGER),
    (re.compile(r"(?:true|false|TRUE|FALSE|True|False)(?![\w:-])"), BOOLEAN),
)
_A = re.compile(r"a(?=[\s<{])")
_GRAPH = re.compile(r"GRAPH(?=[\s<])", re.IGNORECASE)
_NAME_ESCAPE = re.compile(r"\\([^\\{}])")
_STRING_ESCAPE = re.compile(r"""\\(?:u([0-9A-Fa-f]{4})|U([0-9A-Fa-f]{8})|([tbnrf"'\\]))""")
_CONTROLS = {"t": "\t", "b": "\b", "n": "\n", "r": "\r", "f": "\f"}
_BACKSLASH = re.compile(r"\\[\\{}]|(\\)")


def parse_target(text: str, prefixes: dict[str, str], base: str | None, place: Place) -> list[Pattern]:
    return list(_Parser(text, prefixes, base, place).target())


class _Parser:
    def __init__(self, text: str, prefixes: dict[str, str], base: str | None, place: Place) -> None:
        self._text = text
        self._prefixes = prefixes
        self._base = base
        self._place = place
        self._at = 0

    def target(self) -> Iterator[Pattern]:
        while self._at < len(self._text):
            if not self._match(_GRAPH):
                yield from self._triples([])
                continue
            graph = self._iri() or self._column_iri("the graph's IRI")
            if not self._take("{"):
                raise self._expected("{")
            while not self._take("}"):
                yield from self._triples([graph])
            self._take(".")

    def _triples(self, graphs: list[TermSource]) -> Iterator[Pattern]:
        subject = self._blank() or self._iri() or self._column_iri("a subject")
        while True:
            predicate = iri(RDF_TYPE) if self._match(_A) else self._iri() or self._column_iri("a predicate")
            yield subject, predicate, self._object(), graphs
            while self._take(","):
                yield subject, predicate, self._object(), graphs
            goes_on = self._take(";")
            if self._take(".") or self._at == len(self._text) or (graphs and self._text[self._at] == "}"):
                return
            if not goes_on:
                raise self._expected("'.', ';' or ','")

    def _object(self) -> TermSource:
        if resource := self._blank() or self._iri():
            return resource
        for pattern, datatype in _BARE_LITERALS:
            if bare := self._match(pattern):
                return literal(bare[0].lower() if datatype == BOOLEAN else bare[0], datatype)
        value: Reference | Template
        if column := self._match(_PLACEHOLDER):
            value = self._value(column[0])
        elif string := self._match(_STRING):
            text = _STRING_ESCAPE.sub(self._unescape, string[0][1:-1])
            text = _BACKSLASH.sub(lambda found: "\\\\" if found[1] else found[0], text)
            value = term_maps.parse_template(text, self._error)
        else:
            raise self._expected("an object")
        if tag := self._match(_LANGUAGE):
            language = term_maps.literal_map(self._value(tag[1]), self._error)
            return term_maps.literal_map(value, self._error, language=language)
        if self._take("^^"):
            return term_maps.literal_map(value, self._error, self._iri() or self._column_iri("a datatype"))
        return term_maps.literal_map(value, self._error)

    def _unescape(self, escape: re.Match[str]) -> str:
        if escape[3]:
            return _CONTROLS.get(escape[3], escape[3])
        code = int(escape[1] or escape[2], 16)
        if code > 0x10FFFF or 0xD800 <= code <= 0xDFFF:
            raise self._error(f"{escape[0]} is not a character")
        return chr(code)

    def _blank(self) -> TermSource | None:
        if self._text.startswith("[", self._at):
            raise self._error("[ ] is not supported; give the blank node a template, such as _:address{id}")
        label = self._match(_BLANK)
        return term_maps.blank_map(self._value(_NAME_ESCAPE.sub(r"\1", label[1]))) if label else None

    def _iri(self) -> TermSource | None:
        if self._text.startswith("<<", self._at):
            raise self._error("quoted triples (RDF-star) are not supported")
        if full := self._match(_FULL_IRI):
            text = full[1]
        elif name := self._match(_PREFIXED):
            if name[1] not in self._prefixes:
                raise self._error(
                    f"the prefix '{name[1]}:' is not declared{suggest(name[1], self._prefixes)}"
                )
            text = self._prefixes[name[1]] + _NAME_ESCAPE.sub(r"\1", name[2])
        else:
            return None
        return term_maps.iri_map(self._value(text), self._base, self._error)

    def _column_iri(self, what: str) -> TermSource:
        if not (column := self._match(_PLACEHOLDER)):
            raise self._expected(what)
        return term_maps.iri_map(self._value(column[0]), self._base, self._error)

    def _value(self, text: str) -> Reference | Template:
        return term_maps.simplest(term_maps.parse_template(text, self._error))

    def _match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self._text, self._at):
            self._skip_to(found.end())
        return found

    def _take(self, symbol: str) -> bool:
        if found := self._text.startswith(symbol, self._at):
            self._skip_to(self._at + len(symbol))
        return found

    def _skip_to(self, position: int) -> None:
        space = _SPACE.match(self._text, position)
        self._at = space.end() if space else position

    def _expected(self, what: str) -> MappingError:
        rest = self._text[self._at :].split(maxsplit=1)
        return self._error(f"expected {what} in the target, not {repr(rest[0][:60]) if rest else 'its end'}")

    def _error(self, cause: str) -> MappingError:
        return self._place._replace(line=self._place.line + self._text.count("\n", 0, self._at)).error(cause)
