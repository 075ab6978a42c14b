"""YARRRML's text with `$(references)`, prefixes and `~iri` suffixes, as term maps."""

import re
from dataclasses import dataclass

from mediator.errors import suggest
from mediator.mapping import term_maps
from mediator.mapping.model import Reference, Template, TermSource
from mediator.mapping.yarrrml.tree import Value, keys
from mediator.terms.vocabulary import OWL, RDF, RDF_TYPE, RDFS, XSD

# YARRRML predefines the prefixes of RDFa's initial context.
PREFIXES = {
    "rdf": RDF,
    "rdfs": RDFS,
    "owl": OWL,
    "xsd": XSD,
    "as": "https://www.w3.org/ns/activitystreams#",
    "cc": "http://creativecommons.org/ns#",
    "csvw": "http://www.w3.org/ns/csvw#",
    "dc": "http://purl.org/dc/terms/",
    "dc11": "http://purl.org/dc/elements/1.1/",
    "dcat": "http://www.w3.org/ns/dcat#",
    "dcterms": "http://purl.org/dc/terms/",
    "dqv": "http://www.w3.org/ns/dqv#",
    "foaf": "http://xmlns.com/foaf/0.1/",
    "gr": "http://purl.org/goodrelations/v1#",
    "ldp": "http://www.w3.org/ns/ldp#",
    "oa": "http://www.w3.org/ns/oa#",
    "odrl": "http://www.w3.org/ns/odrl/2/",
    "org": "http://www.w3.org/ns/org#",
    "prov": "http://www.w3.org/ns/prov#",
    "qb": "http://purl.org/linked-data/cube#",
    "rev": "http://purl.org/stuff/rev#",
    "rr": "http://www.w3.org/ns/r2rml#",
    "schema": "http://schema.org/",
    "sd": "http://www.w3.org/ns/sparql-service-description#",
    "sioc": "http://rdfs.org/sioc/ns#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "skosxl": "http://www.w3.org/2008/05/skos-xl#",
    "sosa": "http://www.w3.org/ns/sosa/",
    "ssn": "http://www.w3.org/ns/ssn/",
    "time": "http://www.w3.org/2006/time#",
    "vcard": "http://www.w3.org/2006/vcard/ns#",
    "void": "http://rdfs.org/ns/void#",
}
# Schemes with no `//`. Any other word before a colon is taken for a prefix that was not declared.
_SCHEMES = ("urn", "mailto", "tel", "tag", "did", "doi", "data", "file", "geo", "info", "ark")
_TERM_TYPES = {"iri": "iri", "literal": "literal", "blank": "blank", "blanknode": "blank"}
_SUFFIX = re.compile(r"~(iri|literal|blank|blanknode)\Z")
_PREFIX = re.compile(r"([\w.-]*):(?!//)")
_TOKEN = re.compile(r"\\[\\:$()_{}~]|\$\(|[^\\$()]+|.", re.DOTALL)
_NODE = keys("value v", "type")
OBJECT = keys("value v", "type", "datatype", "language")


@dataclass
class Terms:
    prefixes: dict[str, str]
    external: dict[str, str]
    base: str | None
    identity: tuple[str, ...] = ()
    fresh_blanks: int = 0

    def resource(self, value: Value, may_be_blank: bool = False) -> TermSource:
        """A subject, predicate or graph."""
        fields = value.fields(_NODE) if value.is_mapping else {"value": value}
        term_type, text = self._typed(fields, value)
        if term_type == "literal" or (term_type == "blank" and not may_be_blank):
            raise value.error(f"this must be an IRI{' or a blank node' if may_be_blank else ''}")
        return self._blank(text) if term_type == "blank" or text is None else self.iri(text)

    def predicate(self, value: Value) -> TermSource:
        return self.resource(value.holding(RDF_TYPE) if value.content == "a" else value)

    def object(self, fields: dict[str, Value], whole: Value, is_class: bool) -> TermSource:
        term_type, text = self._typed(fields, whole)
        is_annotated = "datatype" in fields or "language" in fields
        if is_annotated and term_type not in (None, "literal"):
            raise whole.error("only a literal can have a datatype or a language")
        if term_type == "blank" or text is None:
            return self._blank(text)
        if term_type == "iri" or (is_class and term_type is None and not is_annotated):
            return self.iri(text)
        datatype = self.iri(fields["datatype"]) if "datatype" in fields else None
        language = self.literal(fields["language"]) if "language" in fields else None
        return term_maps.literal_map(self._parse(text), whole.error, datatype, language)

    def literal(self, value: Value) -> TermSource:
        value = value.fields(keys("value v")).get("value", value) if value.is_mapping else value
        return term_maps.literal_map(self._parse(value), value.error)

    def iri(self, value: Value) -> TermSource:
        prefix = _PREFIX.match(value.text)
        if prefix and prefix[1] not in self.prefixes and prefix[1].lower() not in _SCHEMES:
            raise value.error(f"the prefix '{prefix[1]}:' is not declared{suggest(prefix[1], self.prefixes)}")
        if not value.text:
            raise value.error("an IRI is empty")
        return term_maps.iri_map(self._parse(value), self.base, value.error)

    def argument(self, value: Value) -> TermSource:
        """A value in a condition."""
        term_type, text = self._typed({"value": value}, value)
        assert text is not None
        return self.iri(text) if term_type == "iri" else self.literal(text)

    def fresh_blank(self) -> TermSource:
        self.fresh_blanks += 1
        return term_maps.fresh_blank_map(*self.identity, self.fresh_blanks)

    def _blank(self, text: Value | None) -> TermSource:
        return self.fresh_blank() if text is None else term_maps.blank_map(self._parse(text))

    def _typed(self, fields: dict[str, Value], whole: Value) -> tuple[str | None, Value | None]:
        """The stated term type, and the value without its suffix. Only a blank node may lack a value."""
        stated = set()
        text = fields.get("value")
        if text and (suffix := _SUFFIX.search(text.text)) and not text.text[: suffix.start()].endswith("\\"):
            stated.add(_TERM_TYPES[suffix[1]])
            text = text.holding(text.text[: suffix.start()])
        if word := fields.get("type"):
            if word.text.lower() not in _TERM_TYPES:
                raise word.error(f"'{word.text}' is not a term type{suggest(word.text, _TERM_TYPES)}")
            stated.add(_TERM_TYPES[word.text.lower()])
        if len(stated) > 1:
            raise whole.error("the type contradicts the value's suffix")
        if text is None and stated != {"blank"}:
            raise whole.error("the key 'value' is missing")
        return next(iter(stated), None), text

    def _parse(self, value: Value) -> Reference | Template:
        text = value.text
        pieces: list[str | Reference] = []
        if (prefix := _PREFIX.match(text)) and prefix[1] in self.prefixes:
            pieces.append(self.prefixes[prefix[1]])
            text = text[prefix.end() :]
        name: list[str] | None = None
        for token in _TOKEN.findall(text):
            if name is None and token == "$(":
                name = []
            elif name is None:
                pieces.append(_unescaped(token))
            elif token == ")" and not _is_open(name):
                pieces.append(self._reference(name, value))
                name = None
            else:
                name.append(token)
        if name is not None:
            raise value.error(f"a reference in '{value.text}' lacks its closing )")
        return term_maps.simplest(term_maps.template(pieces))

    def _reference(self, tokens: list[str], value: Value) -> str | Reference:
        written = "".join(tokens)
        if written.startswith("_") and written[1:] in self.external:
            return self.external[written[1:]]
        return term_maps.reference("".join(map(_unescaped, tokens)), value.error)


def _unescaped(token: str) -> str:
    return token[1] if len(token) == 2 and token[0] == "\\" else token


def _is_open(tokens: list[str]) -> bool:
    """Whether a reference has an open bracket of its own, as `weight (kg` has."""
    return tokens.count("(") > tokens.count(")") + tokens.count("\\)")
