"""The variables and prefixed names of one query."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from mediator.sparql.writer import write_term
from mediator.terms import vocabulary
from mediator.terms.term import Term, iri
from nl_frontend.words import words_of

_SPLIT = re.compile(r"(.+[#/])([A-Za-z_](?:[A-Za-z0-9_.-]*[A-Za-z0-9_-])?)")
_STANDARD = {vocabulary.RDF: "rdf", vocabulary.RDFS: "rdfs", vocabulary.OWL: "owl", vocabulary.XSD: "xsd"}


class Spelling:
    def __init__(self, iris: Iterable[str]) -> None:
        """The commonest namespace of the IRIs gets the empty prefix."""
        namespaces = Counter(match[1] for name in iris if (match := _SPLIT.fullmatch(name)))
        own = [namespace for namespace, _ in namespaces.most_common() if namespace not in _STANDARD]
        self._prefixes = dict(_STANDARD)
        for place, namespace in enumerate(own):
            last = re.findall("[a-z][a-z0-9]*", namespace.lower())[-1] if place else ""
            self._prefixes[namespace] = _unused([last], self._prefixes.values())
        self._used: set[str] = set()
        self._variables: set[str] = set()

    def variable(self, label: str, owner: str = "") -> str:
        """A new one. The owner's label is added if that tells it from another."""
        name = _unused([_camel(label), _camel(f"{owner} {label}")], self._variables)
        self._variables.add(name)
        return f"?{name}"

    def name(self, text: str) -> str:
        if (match := _SPLIT.fullmatch(text)) and match[1] in self._prefixes:
            self._used.add(match[1])
            return f"{self._prefixes[match[1]]}:{match[2]}"
        return write_term(iri(text))

    def term(self, term: Term) -> str:
        if term.is_iri:
            return self.name(term.text)
        written = write_term(term)
        suffix = f"^^<{term.kind}>"
        return (
            f"{written.removesuffix(suffix)}^^{self.name(term.kind)}" if written.endswith(suffix) else written
        )

    def prologue(self) -> list[str]:
        used = sorted((self._prefixes[namespace], namespace) for namespace in self._used)
        return [f"PREFIX {prefix}: {write_term(iri(namespace))}" for prefix, namespace in used]


def _camel(label: str) -> str:
    first, *rest = [word for word in words_of(label) if word.isascii()] or ["value"]
    return first + "".join(word.capitalize() for word in rest)


def _unused(names: Sequence[str], taken: Iterable[str]) -> str:
    taken = set(taken)
    numbered = (f"{names[0]}{number}" for number in range(2, len(taken) + 3))
    return next(name for name in (*names, *numbered) if name not in taken)


def block(opening: str, lines: Sequence[str], closing: str = "") -> list[str]:
    """Lines in braces."""
    start = f"{opening} {{".lstrip()
    if len(lines) == 1:
        return [f"{start} {lines[0].removesuffix(' .')} }}{closing}"]
    return [start, *(f"  {line}" for line in lines), f"}}{closing}"]
