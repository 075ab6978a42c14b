"""The functions that inspect and make RDF terms (section 17.4.2)."""

import re
from collections.abc import Callable
from hashlib import blake2b
from uuid import uuid4

from mediator.sparql import iris
from mediator.sparql.functions.strings import utf8
from mediator.sparql.functions.values import number_of, truth
from mediator.terms.term import BLANK, IRI, Term, tagged
from mediator.terms.vocabulary import LANG_STRING, STRING

_NO_IRI = re.compile(rf"{iris.FORBIDDEN.pattern}|[\x7f-\x9f]|%(?![0-9A-Fa-f]{{2}})|#[^#]*+#")
_LANGUAGE = re.compile(r"(?:[A-Za-z]{2,8}|[IiXx](?=-))(?:-[A-Za-z0-9]{1,8})*")


def _iri(term: Term, base: Term | None = None) -> Term | None:
    if term.kind != STRING:
        return term if term.is_iri else None
    text = iris.resolve(term.text, base.text if base else None)
    return None if text is None or _NO_IRI.search(text) else Term(IRI, text)


def _blank(label: Term | None = None, row: Term | None = None) -> Term | None:
    if label is None:
        return Term(BLANK, uuid4().hex)
    if label.kind != STRING:
        return None
    identity = f"{len(label.text)} {label.text}{row.text if row else ''}"
    return Term(BLANK, blake2b(utf8(identity), digest_size=16).hexdigest())


def _typed(text: Term, datatype: Term) -> Term | None:
    if text.kind != STRING or not datatype.is_iri or datatype.text == LANG_STRING:
        return None
    # A kind is told from the others by its first character, and ends at the first space.
    return (
        Term(datatype.text, text.text)
        if iris.SCHEME.match(datatype.text) and " " not in datatype.text
        else None
    )


def _tagged(text: Term, language: Term) -> Term | None:
    valid = text.kind == language.kind == STRING and _LANGUAGE.fullmatch(language.text)
    return tagged(text.text, language.text) if valid else None


FUNCTIONS: dict[str, Callable[..., Term | None]] = {
    "SAMETERM": lambda left, right: truth(left == right),
    "ISIRI": lambda term: truth(term.is_iri),
    "ISBLANK": lambda term: truth(term.is_blank),
    "ISLITERAL": lambda term: truth(term.is_literal),
    "ISNUMERIC": lambda term: truth(number_of(term) is not None),
    "STR": lambda term: None if term.is_blank else Term(STRING, term.text),
    "LANG": lambda term: Term(STRING, term.language or "") if term.is_literal else None,
    "DATATYPE": lambda term: Term(IRI, term.datatype) if term.is_literal else None,
    "IRI": _iri,
    "BNODE": _blank,
    "STRDT": _typed,
    "STRLANG": _tagged,
    "UUID": lambda: Term(IRI, uuid4().urn),
    "STRUUID": lambda: Term(STRING, str(uuid4())),
}
