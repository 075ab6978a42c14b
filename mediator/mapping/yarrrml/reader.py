"""Triples maps from YARRRML documents."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mediator.mapping import term_maps
from mediator.mapping.model import Condition, TermSource
from mediator.mapping.triples_maps import Link, Statement, TriplesMap
from mediator.mapping.yarrrml.calls import Call, read_call
from mediator.mapping.yarrrml.conditions import condition, join
from mediator.mapping.yarrrml.sources import logical_tables
from mediator.mapping.yarrrml.terms import OBJECT, PREFIXES, Terms
from mediator.mapping.yarrrml.tree import Value, keys, read_yaml
from mediator.terms.term import Term, iri
from mediator.terms.vocabulary import RDF_TYPE

_GRAPHS = "graphs graph g"
_CONDITIONS = "conditions condition c"
_DOCUMENT = keys("mappings mapping m", "sources source", "prefixes", "base", "external", "authors author")
_MAPPING = keys(
    "sources source", "subjects subject s", "predicateobjects predicateobject po", _GRAPHS, _CONDITIONS
)
_PAIR = keys(
    "predicates predicate p", "objects object o", "inversepredicates inversepredicate i", _GRAPHS, _CONDITIONS
)
_OBJECT = OBJECT | keys(_CONDITIONS)
_LINK = keys("mapping", _CONDITIONS)


@dataclass(frozen=True, slots=True)
class _Part:
    """What one file says of a mapping."""

    whole: Value
    fields: dict[str, Value]
    terms: Terms
    sources: dict[str, Value]


def read_yarrrml(source: str, paths: Sequence[Path], base: str | None) -> list[TriplesMap]:
    """The files share their prefixes, named sources and external values. A file's own come first."""
    documents = [(root := read_yaml(path), root.fields(_DOCUMENT)) for path in paths]
    shared: dict[str, dict[str, Value]] = {key: {} for key in ("prefixes", "external", "sources")}
    for key, entries in shared.items():
        for _, fields in reversed(documents):
            entries |= fields[key].entries() if key in fields else {}
    parts: dict[str, list[_Part]] = defaultdict(list)
    for root, fields in documents:
        visible = {
            key: each | (fields[key].entries() if key in fields else {}) for key, each in shared.items()
        }
        terms = Terms(
            PREFIXES | {name: value.text for name, value in visible["prefixes"].items()},
            {name: value.text for name, value in visible["external"].items()},
            base or _base(fields.get("base")),
        )
        for name, value in (fields["mappings"].entries() if "mappings" in fields else {}).items():
            whole = value.within(f"mapping '{name}'")
            own_terms = replace(terms, identity=(source, str(root.place.path), name))
            parts[name].append(_Part(whole, whole.fields(_MAPPING), own_terms, visible["sources"]))
    if not parts:
        raise documents[0][0].error("the file has no mappings")
    return [_triples_map(source, name, group) for name, each in parts.items() for group in _groups(each)]


def _base(value: Value | None) -> str | None:
    return term_maps.checked_iri(value.text, value.error).text if value else None


def _groups(parts: list[_Part]) -> list[list[_Part]]:
    """Files may add to one mapping. If several give it sources, they only happen to use the same name."""
    return [parts] if sum("sources" in part.fields for part in parts) < 2 else [[part] for part in parts]


def _triples_map(source: str, name: str, parts: list[_Part]) -> TriplesMap:
    main = next((part for part in parts if "sources" in part.fields), None)
    if main is None:
        raise parts[0].whole.error("the mapping needs a source")
    subjects: list[TermSource] = []
    graphs: list[TermSource] = []
    conditions: tuple[Condition, ...] = ()
    for part in parts:
        subjects += [part.terms.resource(each, may_be_blank=True) for each in _items(part.fields, "subjects")]
        graphs += map(part.terms.resource, _items(part.fields, "graphs"))
        conditions += _conditions(part.fields, part.terms)
    tables = logical_tables(main.fields["sources"], main.sources, source)
    subjects = subjects or [main.terms.fresh_blank()]
    result = TriplesMap(source, main.whole.place.path, (name,), tables, subjects, conditions)
    for part in parts:
        for pair in _items(part.fields, "predicateobjects"):
            result.statements += _statements(pair, part.terms, graphs)
    return result


def _items(fields: dict[str, Value], key: str) -> list[Value]:
    return fields[key].items() if key in fields else []


def _conditions(fields: dict[str, Value], terms: Terms) -> tuple[Condition, ...]:
    return tuple(condition(read_call(each), terms) for each in _items(fields, "conditions"))


def _statements(pair: Value, terms: Terms, graphs: list[TermSource]) -> Iterator[Statement]:
    annotation: dict[str, Value] = {}
    if pair.is_mapping:
        fields = pair.fields(_PAIR)
    elif pair.is_list and len(items := pair.items()) in (2, 3):
        fields = {"predicates": items[0], "objects": items[1]}
        annotation = _annotation(items[2:])
    else:
        raise pair.error("expected [predicate, object], or [predicate, object, datatype or language~lang]")
    for key in ("predicates", "objects"):
        if not _items(fields, key):
            raise pair.error(f"the {key} are missing")
    predicates = [terms.predicate(each) for each in _items(fields, "predicates")]
    inverses = [terms.predicate(each) for each in _items(fields, "inversepredicates")]
    graphs = graphs + [terms.resource(each) for each in _items(fields, "graphs")]
    shared_conditions = _conditions(fields, terms)
    for item in _items(fields, "objects"):
        value, conditions = _object(item, annotation, terms, iri(RDF_TYPE) in predicates)
        statement = Statement(predicates, value, graphs, item.place, shared_conditions + conditions)
        yield statement
        if inverses:
            if not isinstance(value, Link) and _is_literal(value):
                raise item.error("an inverse predicate needs an IRI or a blank node as the object; add ~iri")
            yield replace(statement, predicates=inverses, inverse=True)


def _is_literal(value: TermSource) -> bool:
    return value.is_literal if isinstance(value, Term) else value.term_type == "literal"


def _annotation(rest: list[Value]) -> dict[str, Value]:
    """The datatype or language that may follow an object in a list."""
    if not rest:
        return {}
    text = rest[0].text
    return {"language": rest[0].holding(text[:-5])} if text.endswith("~lang") else {"datatype": rest[0]}


def _object(
    item: Value, annotation: dict[str, Value], terms: Terms, is_class: bool
) -> tuple[TermSource | Link, tuple[Condition, ...]]:
    if link := _link(item):
        if annotation:
            raise item.error("only a literal can have a datatype or a language")
        return join(*link, terms)
    if item.is_mapping:
        fields = item.fields(_OBJECT)
    elif len(items := item.items()) in (1, 2):
        fields = {"value": items[0]} | _annotation(items[1:])
    else:
        raise item.error("expected an object, or [object, datatype or language~lang]")
    return terms.object(annotation | fields, item, is_class), _conditions(fields, terms)


def _link(item: Value) -> tuple[str, list[Call]] | None:
    """The other mapping's name and the join's conditions, if the object is a join."""
    if item.has("mapping"):
        fields = item.fields(_LINK)
        return fields["mapping"].text, [read_call(each) for each in _items(fields, "conditions")]
    if not item.has("function") or not item.entries()["function"].text.startswith("join("):
        return None
    match read_call(item).arguments:
        case [first, *_] if first.name.startswith("quoted"):
            raise item.error("quoted triples (RML-star) are not supported")
        case [first, *rest] if isinstance(first.value, Value):
            calls = [each.value for each in rest if isinstance(each.value, Call)]
            if len(calls) == len(rest):
                return first.value.text, calls
    raise item.error("expected join(mapping, equal($(child), $(parent)), ...)")
