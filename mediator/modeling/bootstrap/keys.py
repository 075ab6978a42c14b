"""Chooses what identifies a relation's rows. A key that two rows share would make them one."""

from collections.abc import Iterator, Sequence

from mediator.errors import MappingError
from mediator.modeling.bootstrap.reading import Reader
from mediator.modeling.bootstrap.words import is_own_identifier, name_of
from mediator.sources.inventory import Attribute, Relation
from mediator.terms import vocabulary as xsd
from mediator.text.english import stem

Key = tuple[Attribute, ...]

_ONLY_IDENTIFIERS = {(stem(word),) for word in ("id", "identifier", "uuid", "guid", "pk", "code")}


def can_identify(attribute: Attribute) -> bool:
    return not (attribute.many or attribute.hidden) and attribute.datatype in (xsd.STRING, xsd.INTEGER, "")


def _constrained(reader: Reader, relation: Relation) -> list[Key]:
    by_field = {reader.field(relation, x).name: x for x in relation.shown if not x.many}
    keys = (key for key in reader.tables[relation.logical].keys if key <= by_field.keys())
    found = [tuple(x for name, x in by_field.items() if name in key) for key in keys]
    return sorted(found, key=lambda key: (len(key), [relation.attributes.index(x) for x in key]))


def _apparent(relation: Relation) -> Iterator[Key]:
    """Another table's identifier may be unique here by chance, so only the relation's own will do."""
    for attribute in relation.shown:
        name = name_of(relation, attribute)
        is_named = is_own_identifier(relation, attribute) and (name.core or name.words in _ONLY_IDENTIFIERS)
        if is_named and can_identify(attribute) and attribute.values:
            yield (attribute,)


def _named(relation: Relation, keys: Sequence[Sequence[str]]) -> list[Key]:
    known = {name: x for x in relation.shown for name in (x.name, x.reference)}
    return [tuple(known[name] for name in key) for key in keys if all(name in known for name in key)]


async def settle_key(reader: Reader, relation: Relation, configured: Sequence[Sequence[str]]) -> None:
    declared, relation.key = relation.key, ()
    constrained = _constrained(reader, relation)
    same = next((key for key in constrained if set(key) == set(declared)), None)
    relation.unique = [declared if key == same else key for key in constrained]
    if relation.kind == "array":
        return
    candidates = [declared] * bool(declared) + _named(relation, configured) + relation.unique
    if relation.kind != "relationship":
        candidates += _apparent(relation)
    for key in [] if relation.overlaps or relation.broader else candidates:
        is_constrained = reader.is_constrained(relation, key)
        is_filled = relation.kind == "collection" and key == declared
        if (is_constrained and (is_filled or not any(x.nullable for x in key))) or await reader.is_key(
            relation, key
        ):
            adopt_key(reader, relation, key)
            return
    if relation.kind == "collection":
        raise MappingError("nothing tells its documents apart; name their key in `keys`")
    if relation.kind in ("label", "relationship"):
        relation.key = (relation.attributes[0],)


def adopt_key(reader: Reader, relation: Relation, key: Key) -> None:
    relation.key = key
    relation.is_keyed_by_data = not reader.is_constrained(relation, key)
    relation.unique += [key] * (key not in relation.unique)
    for attribute in key:
        attribute.nullable = False
