"""Chooses what identifies a relation's rows. A key that two rows share would make them one."""

from collections.abc import Collection, Iterator, Sequence

from mediator.mapping.term_maps import ROW
from mediator.modeling.bootstrap.reading import Reader
from mediator.modeling.bootstrap.words import Words, is_own_identifier, name_of, title_of
from mediator.sources.inventory import Attribute, Relation
from mediator.terms import vocabulary as xsd
from mediator.text.english import stem

Key = tuple[Attribute, ...]

_ONLY_IDENTIFIERS = {(stem(word),) for word in ("id", "identifier", "uuid", "guid", "pk", "code")}


def can_identify(attribute: Attribute) -> bool:
    is_whole = attribute.datatype == xsd.DECIMAL and not any("." in x for x in attribute.values if x)
    is_fit = is_whole or attribute.datatype in (xsd.STRING, xsd.INTEGER, "")
    return is_fit and not (attribute.many or attribute.hidden)


def _constrained(reader: Reader, relation: Relation) -> list[Key]:
    by_field = {reader.field(relation, x).name: x for x in relation.shown if not x.many}
    keys = (key for key in reader.tables[relation.logical].keys if key <= by_field.keys())
    found = [tuple(x for name, x in by_field.items() if name in key) for key in keys]
    return sorted(found, key=lambda key: (len(key), [relation.attributes.index(x) for x in key]))


def _apparent(relation: Relation, titles: Collection[Words]) -> Iterator[Key]:
    """Another table's identifier may be unique here by chance, so only the relation's own will do."""
    linked = {attribute for link in relation.links for attribute in link.attributes}
    for attribute in filter(can_identify, relation.shown):
        name = name_of(relation, attribute)
        is_named = name.words in _ONLY_IDENTIFIERS or (name.is_marked and name.core == title_of(relation))
        # As `patient_id` in `lab_patient`, unless there is also `patient`.
        is_first = attribute is relation.shown[0] and is_own_identifier(relation, attribute) and name.core
        if (
            (is_named or (is_first and name.core not in titles))
            and attribute.values
            and attribute not in linked
        ):
            yield (attribute,)


def _named(relation: Relation, keys: Sequence[Sequence[str]]) -> list[Key]:
    known = {name: x for x in relation.shown for name in (x.name, x.reference)}
    return [tuple(known[name] for name in key) for key in keys if all(name in known for name in key)]


async def _holds(reader: Reader, relation: Relation, key: Key) -> bool:
    is_required = not any(attribute.nullable for attribute in key)
    is_document_id = relation.kind == "collection" and [attribute.name for attribute in key] == ["_id"]
    if (is_required or is_document_id) and reader.is_constrained(relation, key):
        return True
    return await reader.is_key(relation, key)


async def settle_key(
    reader: Reader, relation: Relation, configured: Sequence[Sequence[str]], titles: Collection[Words]
) -> list[str]:
    """`titles` are those of the source's relations. Returns doubts about the `configured` keys."""
    declared, relation.key = relation.key, ()
    relation.unique = [declared if set(x) == set(declared) else x for x in _constrained(reader, relation)]
    named = _named(relation, configured)
    candidates = [declared] * bool(declared) + named + relation.unique
    if relation.kind != "relationship":
        candidates += _apparent(relation, titles)
    for key in [] if relation.overlaps or relation.broader or relation.kind == "array" else candidates:
        if await _holds(reader, relation, key):
            adopt_key(reader, relation, key)
            return []
    if relation.kind in ("label", "relationship"):
        relation.key = (relation.attributes[0],)
    elif relation.kind != "array":  # this fails if nothing tells the rows apart
        await reader.sample(relation, [Attribute(ROW.name, ROW.name)], 0)
    failed = (", ".join(attribute.name for attribute in key) for key in named if not relation.broader)
    return [f"{relation.name}: some rows lack or share ({x}), which `keys` names" for x in failed]


def adopt_key(reader: Reader, relation: Relation, key: Key) -> None:
    relation.key = key
    relation.is_keyed_by_data = not reader.is_constrained(relation, key)
    relation.unique += [key] * (key not in relation.unique)
    for attribute in key:
        attribute.nullable = False
