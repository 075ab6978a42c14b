"""The names of R2RML, RML and xR2RML. The languages share most, so the reader goes by local name."""

from mediator.errors import suggest

RR = "http://www.w3.org/ns/r2rml#"
CORE = "http://w3id.org/rml/"
LEGACY = "http://semweb.mmlab.be/ns/rml#"
XRR = "http://i3s.unice.fr/xr2rml#"

_SHARED_PROPERTIES = """
    subjectMap subject predicateObjectMap predicateMap predicate objectMap object graphMap graph class
    constant template termType datatype language parentTriplesMap joinCondition child parent
    tableName sqlVersion inverseExpression
"""
_RML_PROPERTIES = "logicalSource source referenceFormulation iterator query reference languageMap datatypeMap"
_SHARED_CLASSES = """
    TriplesMap TermMap SubjectMap PredicateMap ObjectMap GraphMap PredicateObjectMap RefObjectMap Join
"""
_RML_CLASSES = "LogicalSource LanguageMap DatatypeMap"


def _names(by_namespace: dict[str, str]) -> dict[str, str]:
    return {space + name: name for space, names in by_namespace.items() for name in names.split()}


PROPERTIES = _names(
    {
        RR: f"{_SHARED_PROPERTIES} logicalTable sqlQuery column",
        CORE: f"""{_SHARED_PROPERTIES} {_RML_PROPERTIES} baseIRI childMap parentMap
                  path root encoding compression""",
        LEGACY: f"{_RML_PROPERTIES} subjectMap objectMap joinCondition",
        XRR: "logicalSource query reference uniqueRef",
    }
)
CLASSES = _names(
    {
        RR: f"{_SHARED_CLASSES} LogicalTable BaseTableOrView R2RMLView",
        CORE: f"""{_SHARED_CLASSES} {_RML_CLASSES} AbstractLogicalSource Iterable ExpressionMap ChildMap
                  ParentMap JoinCondition Source RelativePathSource FilePath AssertedTriplesMap""",
        LEGACY: f"{_RML_CLASSES} BaseSource TriplesMap",
        XRR: "LogicalSource",
    }
)

_FEATURES = {
    "functions": """function functionMap functionExecution input inputValue inputValueMap parameter
        parameterMap return returnMap condition parentTermMap FunctionExecution FunctionMap Input""",
    "targets": "logicalTarget target serialization LogicalTarget Target",
    "quoted triples (RML-star)": "quotedTriplesMap StarMap NonAssertedTriplesMap",
    "gather maps": "gather gatherAs strategy allowEmptyListAndContainer GatherMap",
    "logical views": "viewOn field fieldName leftJoin innerJoin LogicalView ExpressionField IterableField",
    "nested term maps, lists and containers": "nestedTermMap NestedTermMap RdfList RdfBag RdfSeq RdfAlt",
    "pushed-down values": "pushDown as",
    "markers for null values": "null",
    "XML sources": "namespace namespacePrefix namespaceURL XPathReferenceFormulation Namespace",
}
_FEATURE_OF = {name: feature for feature, names in _FEATURES.items() for name in names.split()}
_FEATURE_OF_NAMESPACE = {
    "http://semweb.mmlab.be/ns/fnml#": "functions",
    "http://semweb.mmlab.be/ns/rml-target#": "targets",
    "https://w3id.org/imec/rml/ns/extensions#": "RMLMapper's extensions",
}
_PREFIXES = {RR: "rr", CORE: "rml", LEGACY: "rml", XRR: "xrr"}

NAMESPACES = (*_PREFIXES, *_FEATURE_OF_NAMESPACE)


def local_name(iri: str) -> str:
    return iri[max(iri.rfind("#"), iri.rfind("/")) + 1 :]


def short(iri: str) -> str:
    name = local_name(iri)
    prefix = _PREFIXES.get(iri.removesuffix(name))
    return f"{prefix}:{name}" if prefix else f"<{iri}>"


def why_unknown(iri: str, known: dict[str, str]) -> str:
    """Says why an IRI that is not among the `known` is refused."""
    name = local_name(iri)
    namespace = iri.removesuffix(name)
    if feature := _FEATURE_OF_NAMESPACE.get(namespace) or _FEATURE_OF.get(name):
        return f"{short(iri)}: {feature} are not supported"
    if elsewhere := [each for each in known if known[each] == name]:
        return f"<{iri}> is not defined; did you mean <{elsewhere[-1]}>?"
    nearby = [each for each in known if each.startswith(namespace)] or known
    return f"{short(iri)} is not defined{suggest(short(iri), map(short, nearby))}"
