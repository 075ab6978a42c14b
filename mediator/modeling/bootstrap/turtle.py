"""Turtle for people to edit, and for reruns to merge: each line stands alone, and ends in a semicolon."""

import re
from collections.abc import Iterable, Mapping

import pyoxigraph as ox

from mediator.terms.vocabulary import OWL, RDFS, XSD

STANDARD = {
    "owl": OWL,
    "rdfs": RDFS,
    "rml": "http://w3id.org/rml/",
    "rr": "http://www.w3.org/ns/r2rml#",
    "schema": "https://schema.org/",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "xsd": XSD,
}
_LOCAL_NAME = re.compile(r"[A-Za-z0-9_\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u02ff\u0400-\u1fff\u3041-\ud7ff.-]+")


def string(text: str) -> str:
    if '"' in text and not re.search(r"['\\\x00-\x1f\x7f]", text):
        return f"'{text}'"
    return str(ox.Literal(text))


def comment(text: str) -> str:
    return "".join(f"# {line}\n" for line in text.splitlines())


def block(subject: str, lines: Iterable[str]) -> str:
    return "".join((f"{subject}\n", *(f"    {line} ;\n" for line in lines), "    .\n"))


class Document:
    def __init__(self, prefixes: Mapping[str, str], always: Iterable[str]) -> None:
        """Prefixes are declared if they are used, or among `always`."""
        self._prefixes = STANDARD | dict(prefixes)
        self._by_namespace = {namespace: prefix for prefix, namespace in self._prefixes.items()}
        self._used = set(always)

    def name(self, iri: str) -> str:
        cut = max(iri.rfind("#"), iri.rfind("/")) + 1
        prefix, local = self._by_namespace.get(iri[:cut]), iri[cut:]
        if prefix is None or not _LOCAL_NAME.fullmatch(local) or local[0] in ".-" or local[-1] == ".":
            return f"<{iri}>"
        self._used.add(prefix)
        return f"{prefix}:{local}"

    def text(self, about: str, blocks: Iterable[str], base: str = "") -> str:
        body = list(blocks)
        declared = (f"@prefix {prefix}: <{self._prefixes[prefix]}> .\n" for prefix in sorted(self._used))
        return "\n".join((comment(about), f"@base <{base}> .\n" * bool(base) + "".join(declared), *body))
