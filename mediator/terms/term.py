"""RDF terms. A term is a kind and a text, so a column of terms is at most two string arrays."""

from typing import NamedTuple

from mediator.terms.vocabulary import LANG_STRING, STRING

IRI = "<>"
BLANK = "_:"


class Term(NamedTuple):
    kind: str
    """`IRI`, `BLANK`, "@" and a lower-case language tag, or a datatype's IRI. It never holds a space."""
    text: str
    """The IRI, the blank node's identity (any text), or the lexical form."""

    @property
    def is_iri(self) -> bool:
        return self.kind == IRI

    @property
    def is_blank(self) -> bool:
        return self.kind == BLANK

    @property
    def is_literal(self) -> bool:
        return self.kind not in (IRI, BLANK)

    @property
    def language(self) -> str | None:
        return self.kind[1:] if self.kind[0] == "@" else None

    @property
    def may_be_english(self) -> bool:
        return (self.language or "en").partition("-")[0] == "en"

    @property
    def datatype(self) -> str | None:
        if not self.is_literal:
            return None
        return LANG_STRING if self.language else self.kind

    def pack(self) -> str:
        """The term as one string, the form in which terms of any kind share a column."""
        return f"{self.kind} {self.text}"


def unpack(packed: str) -> Term:
    kind, _, text = packed.partition(" ")
    return Term(kind, text)


def iri(text: str) -> Term:
    return Term(IRI, text)


def literal(text: str, datatype: str = STRING) -> Term:
    return Term(datatype, text)


def tagged(text: str, language: str) -> Term:
    return Term("@" + language.lower(), text)
