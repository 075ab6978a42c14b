"""Building term maps, with the checks that all mapping languages share."""

import hashlib
import re
from collections.abc import Iterable
from typing import Literal, TypeAlias

import pyoxigraph as ox

from mediator.mapping.files import Refusal
from mediator.mapping.model import LogicalTable, Reference, Template, TermMap, TermSource
from mediator.terms.term import BLANK, Term, iri, literal, tagged
from mediator.terms.vocabulary import LANG_STRING, RDFS, STRING

TermType: TypeAlias = Literal["iri", "blank", "literal"]

ROW = Reference("#")
"""Stands for the identity of the row."""

SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")

_NOT_IN_IRI = re.compile(r'[\x00-\x20<>"{}|\\^`]')
_TEMPLATE_TOKEN = re.compile(r"\\[\\{}]|[\\{}]|[^\\{}]+")
# BCP 47, less the primary subtags of four to eight letters: none is registered, so "english" is not valid.
_LANGUAGE = re.compile(
    r"[a-z]{2,3}(-[a-z0-9]{2,8})*(-[0-9a-wyz](-[a-z0-9]{2,8})+)*(-x(-[a-z0-9]{1,8})+)?|[xi](-[a-z0-9]{1,8})+"
)


def reference(name: str, refuse: Refusal) -> Reference:
    if not name.strip():
        raise refuse("a reference is empty")
    # A real column called # is quoted, to keep it apart from ROW.
    return Reference(f'"{name}"' if name == ROW.name else name)


def template(pieces: Iterable[str | Reference], encoded: bool = False) -> Template:
    """Joins neighbouring texts and drops empty ones, so that equal templates compare equal."""
    parts: list[str | Reference] = []
    for piece in pieces:
        if isinstance(piece, str) and parts and isinstance(parts[-1], str):
            parts[-1] += piece
        elif piece:
            parts.append(piece)
    return Template(tuple(parts), encoded)


def parse_template(text: str, refuse: Refusal) -> Template:
    """R2RML's `text{reference}`, in which a backslash escapes a brace or a backslash."""
    pieces: list[str | Reference] = []
    name: str | None = None
    for token in _TEMPLATE_TOKEN.findall(text):
        if token == "{" and name is None:
            name = ""
        elif token == "}" and name is not None:
            pieces.append(reference(name, refuse))
            name = None
        elif token in ("{", "}", "\\"):
            raise refuse(
                f"the template '{text}' has a stray {token}; as text, it needs a backslash before it"
            )
        elif name is None:
            pieces.append(token.removeprefix("\\"))
        else:
            name += token.removeprefix("\\")
    if name is not None:
        raise refuse(f"the template '{text}' lacks a closing }}")
    return template(pieces)


def simplest(value: Template) -> Reference | Template:
    """Outside R2RML, a lone placeholder is the value itself: not encoded, and of its natural type."""
    return value.parts[0] if len(value.parts) == 1 and isinstance(value.parts[0], Reference) else value


def references(term: TermSource) -> list[Reference]:
    if isinstance(term, Term):
        return []
    parts = term.value.parts if isinstance(term.value, Template) else (term.value,)
    return [part for part in parts if isinstance(part, Reference)]


def constant_text(value: Reference | Template) -> str | None:
    if isinstance(value, Reference) or any(isinstance(part, Reference) for part in value.parts):
        return None
    return "".join(map(str, value.parts))


def iri_map(
    value: Reference | Template, base: str | None, refuse: Refusal, safe: bool = True, ascii: bool = False
) -> TermSource:
    if isinstance(value, Reference):
        return TermMap(value, "iri", base=base)
    if (text := constant_text(value)) is not None:
        return checked_iri(text if SCHEME.match(text) else (base or "") + text, refuse)
    for part in value.parts:
        if safe and isinstance(part, str) and (bad := _NOT_IN_IRI.search(part)):
            raise refuse(f"an IRI can't hold {bad[0]!r}, as the template does in '{part}'")
    first = value.parts[0]
    is_absolute = isinstance(first, str) and SCHEME.match(first)
    return TermMap(Template(value.parts, safe, ascii), "iri", base=None if is_absolute else base)


def checked_iri(text: str, refuse: Refusal) -> Term:
    try:
        ox.NamedNode(text)
    except ValueError as error:
        raise refuse(f"'{text}' is not an absolute IRI: {error}") from None
    return iri(text)


def blank_map(value: Reference | Template) -> TermSource:
    text = constant_text(value)
    return TermMap(value, "blank") if text is None else Term(BLANK, text)


def fresh_blank_map(*identity: object) -> TermMap:
    """A new blank node for each row. `identity` keeps it apart from those of other term maps."""
    scope = hashlib.sha256(repr(identity).encode()).hexdigest()[:12]
    return TermMap(Template((f"r{scope}-", ROW)), "blank")


def for_table(term: TermSource, table: LogicalTable) -> TermSource:
    """Keeps the fresh blank nodes of one table apart from those of another in the same triples map."""
    if isinstance(term, TermMap) and term.term_type == "blank" and ROW in references(term):
        return fresh_blank_map(term, table)
    return term


def literal_map(
    value: Reference | Template,
    refuse: Refusal,
    datatype: TermSource | None = None,
    language: TermSource | None = None,
) -> TermSource:
    if datatype == iri(LANG_STRING):
        if language is None:
            raise refuse("the datatype rdf:langString needs a language")
        datatype = None
    elif datatype == iri(RDFS + "Literal"):  # Ontop's way to say "whatever type the value has"
        datatype = None
    if datatype is not None and language is not None:
        raise refuse("a literal has a datatype or a language, not both")
    if isinstance(language, Term):
        if not _LANGUAGE.fullmatch(language.text.lower()):
            raise refuse(f"'{language.text}' is not a valid language tag, such as 'en' or 'pt-BR'")
        language = literal(language.text.lower())
    if isinstance(value, Template) and datatype is None and language is None:
        datatype = iri(STRING)
    if (text := constant_text(value)) is not None:
        if isinstance(language, Term):
            return tagged(text, language.text)
        if isinstance(datatype, Term):
            return literal(text, datatype.text)
    return TermMap(value, "literal", datatype, language)
