"""Reads counts, samples, indexes and constraints, and makes the tables that mappings name."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Iterator, Mapping
from dataclasses import replace
from math import prod
from typing import Any, TypeAlias

from mediator.config import SourceConfig
from mediator.errors import ConfigError, MappingError, suggest
from mediator.native.cypher import stored as t
from mediator.native.cypher.patterns import Element, Hop, Pattern, parse_table, quote, unquote
from mediator.native.cypher.statement import probes
from mediator.native.cypher.tables import Index, Kind, PatternTable, Place, Property
from mediator.plan.catalogue import ForeignKey

Fetch: TypeAlias = Callable[[str], Awaitable[list[list[Any]]]]

_SAMPLE, _SAMPLED_FROM = 1000, 100_000
_PRIME = 2_654_435_761
"""Stepping by it scatters a sample, whatever pattern the data has."""
_INDEXES = """SHOW RANGE INDEXES YIELD entityType, labelsOrTypes, properties, state, owningConstraint
WHERE state = 'ONLINE'
RETURN entityType = 'NODE', labelsOrTypes[0], properties, owningConstraint IS NOT NULL"""
_NAMES = "CALL db.labels() YIELD label RETURN true AS node, label AS name UNION ALL "
_NAMES += "CALL db.relationshipTypes() YIELD relationshipType RETURN false AS node, relationshipType AS name"
# Equal values of these types have equal texts, and unequal ones different texts.
_KEY_TYPES = (t.STRINGS, t.NUMBERS, *({x} for x in (t.BOOLEAN, t.DATE, t.LOCAL_DATETIME, t.LOCAL_TIME)))


def _family(names: Collection[str]) -> t.Types | None:
    """The types under which an index or a key is described. None if there is a list."""
    if not (types := frozenset(name.removesuffix(" NOT NULL") for name in names)) <= t.SCALARS:
        return None
    return t.NUMBERS if types and types <= t.NUMBERS else t.SCALARS if len(types) > 1 else types or t.STRINGS


def _distinct(different: int, values: int, total: float) -> float:
    """From a sample: the fewer its repeats, the more values it has missed."""
    return total if different == values else min(total, different / (1 - (different / values) ** 2))


class Catalogue:
    def __init__(self, config: SourceConfig, fetch: Fetch, earlier: "Catalogue | None") -> None:
        """`earlier` remembers the surprises that a new sample might miss."""
        self._config = config
        self._fetch = fetch
        self._earlier = earlier
        self._kinds: dict[Element, Kind] = {}
        self._names: dict[bool, list[str]] = {}
        self._indexes: list[list[Any]] = []
        self._configured: dict[Pattern, tuple[tuple[str, ...], ...]] = {}
        self.tables: dict[Pattern, PatternTable] = {}
        self.mixed: set[str] = earlier.mixed if earlier else set()
        """Properties that have turned out to make no key of texts."""

    async def read(self, patterns: Mapping[Pattern, str]) -> None:
        """Makes a table of each, with its name."""
        try:
            self._configured = {parse_table(name): keys for name, keys in self._config.keys.items()}
        except MappingError as error:
            raise ConfigError(f"sources.{self._config.name}.keys: {error}") from None
        self._indexes, names = await asyncio.gather(self._fetch(_INDEXES), self._fetch(_NAMES))
        self._names = {node: [name for is_node, name in names if is_node == node] for node in (True, False)}
        kinds = dict.fromkeys(x for pattern in patterns for y in pattern.elements for x in _parts(y))
        self._kinds = dict(zip(kinds, await asyncio.gather(*map(self._kind, kinds)), strict=True))
        tables = await asyncio.gather(*(self._table(pattern, name) for pattern, name in patterns.items()))
        self.tables = dict(zip(patterns, tables, strict=True))
        self._earlier = None
        for table in tables:
            table.foreign_keys = tuple(self._foreign_keys(table))

    async def _kind(self, element: Element) -> Kind:
        sample = f"""CALL () {{ {element.matching("x")} RETURN count(x) AS total }}
        CALL () {{ {element.matching("x")} WITH x LIMIT {_SAMPLED_FROM} RETURN collect(x) AS found }}
        UNWIND range(1, CASE WHEN size(found) < {_SAMPLE} THEN size(found) ELSE {_SAMPLE} END) AS i
        WITH total, found[i * {_PRIME} % size(found)] AS x
        UNWIND [null] + keys(x) AS name WITH total, name, x[name] AS v
        RETURN total, name, count(*), count(DISTINCT v), collect(DISTINCT valueType(v)),
          min(CASE WHEN v IS :: LIST<INTEGER> AND v <> [] THEN v END)"""
        rows = await self._fetch(sample)
        total, sampled = next(((row[0], row[2]) for row in rows if row[1] is None), (0, 1))
        kind = Kind(element, total)
        for _, name, values, different, names, integers in (row for row in rows if row[1] is not None):
            types = frozenset(x.removesuffix(" NOT NULL") for x in names)
            distinct = _distinct(different, values, total * values / sampled)
            usual = types if types <= t.SCALARS else None
            kind.properties[name] = Property(kind.name, name, usual, distinct, isinstance(integers, bytes))
        if old := self._earlier and self._earlier._kinds.get(element):
            for before in (*old.properties.values(), *old.unseen.values()):
                now = kind.read(before.name)
                now.usual = None if before.usual is None else now.usual
                now.binary |= before.binary
                now.plainly_spelt = before.plainly_spelt
        for is_node, label, properties, is_unique in self._indexes:
            if (is_node, (label,)) == (element.is_node, element.labels):
                await self._add_index(kind, tuple(properties), is_unique)
        # Keys that are set for a label or a type hold in every pattern that has it.
        for key in self._configured.get(Pattern((replace(element, is_node=True),)), ()):
            kind.keys.append(frozenset(map(unquote, key)))
        return kind

    async def _add_index(self, kind: Kind, properties: tuple[str, ...], is_unique: bool) -> None:
        index = Index(kind.element, properties, t.NUMBERS, regular=True)
        least, greatest, zero = probes(index, strict=True)
        ends = [
            f"{probe.rpartition(' WHERE ')[0]} RETURN valueType(v) AS type, v <> v AS odd"
            for probe in (least, greatest)
        ]
        rows = await self._fetch(" UNION ALL ".join([*ends, f"{zero} RETURN 'FLOAT' AS type, true AS odd"]))
        if (types := _family([name for name, _ in rows])) is None:
            return
        kind.indexes.append(replace(index, types=types, regular=not any(odd for _, odd in rows)))
        later = {name: kind.properties.get(name) for name in properties[1:]}
        families = {
            name: _family(x.usual) for name, x in later.items() if x and x.usual and str(x) not in self.mixed
        }
        if (
            is_unique
            and len(families) == len(later)
            and all(x in _KEY_TYPES for x in (types, *families.values()))
        ):
            kind.keys.append(frozenset(properties))
            kind.fixed_types |= {name: family for name, family in families.items() if family}

    async def _table(self, pattern: Pattern, name: str) -> PatternTable:
        kinds = [tuple(self._kinds[x] for x in _parts(element)) for element in pattern.elements]
        counts = [min(kind.count for kind in own) for own in kinds]
        rows = prod(counts[place] for place, x in enumerate(pattern.elements) if x.is_node)
        for hop in pattern.hops:
            ends = max(1.0, counts[hop.left]) * max(1.0, counts[hop.right])
            rows *= await self._hop_count(pattern, hop) / ends
        table = PatternTable(self._config.name, name, pattern, kinds, max(1.0, rows))
        for key in self._configured.get(pattern, ()):
            try:
                table.add_key(key)
            except MappingError as error:
                raise ConfigError(f"sources.{self._config.name}.keys: {error}") from None
        return table

    async def _hop_count(self, pattern: Pattern, hop: Hop) -> float:
        """The server keeps counts by type and the label of one end."""
        between = pattern.elements[hop.relationship].written("")
        left, right = (_parts(pattern.elements[end])[0] for end in (hop.left, hop.right))
        start, end = (
            "" if x.any_label else x.written("")
            for x in ((right, left) if hop.arrow == "<" else (left, right))
        )
        sides = [(start, ""), ("", end)] if hop.arrow else [("", "")]
        counts = (f"MATCH ({a})-[{between}]->({b}) RETURN count(*) AS n" for a, b in sides)
        rows = await self._fetch(" UNION ALL ".join(counts))
        return float(min(count for (count,) in rows)) * (1 if hop.arrow else 2)

    def _foreign_keys(self, table: PatternTable) -> Iterator[ForeignKey]:
        """Each node of a pattern is a row of its label's table."""
        for place, kinds in enumerate(table.kinds):
            for kind in kinds:
                if (parent := self.tables.get(Pattern((kind.element,)))) and parent is not table:
                    for key in map(list, parent.keys_of(0)):
                        ours = tuple(table.name_of(Place(place, name)) for name in key)
                        yield ForeignKey(ours, parent, tuple(parent.name_of(Place(0, name)) for name in key))

    def doubts(self) -> Iterator[str]:
        for element, kind in self._kinds.items():
            word, known = "label" if element.is_node else "relationship type", self._names[element.is_node]
            if missing := [label for label in element.labels if label not in known]:
                yield from (f"nothing has the {word} '{label}'{suggest(label, known)}" for label in missing)
            elif kind.count:
                for name in kind.unseen:
                    yield f"no sampled {kind.name} has the property '{name}'{suggest(name, kind.properties)}"
        for pattern in self._configured:
            if pattern not in self.tables and not any(
                pattern.elements[0].labels == x.labels for x in self._kinds
            ):
                name = pattern.written([x.variable for x in pattern.elements])
                yield f"keys are set for {name}, which no mapping reads"

    async def holds_bytes(self, stored: Property) -> bool:
        """Whether its first list of integers is in truth a byte array."""
        for element, kind in self._kinds.items():
            if kind.name == stored.owner:
                v = f"x.{quote(stored.name)}"
                found = await self._fetch(
                    f"{element.matching('x')} WHERE {v} IS :: LIST<INTEGER> AND {v} <> [] RETURN {v} LIMIT 1"
                )
                return any(isinstance(value, bytes) for (value,) in found)
        return False


def _parts(element: Element) -> list[Element]:
    """One for each label that it surely has, or else itself."""
    element = replace(element, variable="")
    if element.any_label or len(element.labels) < 2:
        return [element]
    return [replace(element, labels=(label,)) for label in element.labels]
