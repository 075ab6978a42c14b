"""The classes of an RDF file or an endpoint, as relations. They need no mapping, but can be joined."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from os.path import commonprefix

from mediator.errors import DeadlineError, MappingError
from mediator.execute.check.sampling import Sampler
from mediator.execute.engine import Engine
from mediator.execute.outline.facts import Membership
from mediator.execute.outline.sampling import sampled_facts
from mediator.mapping.model import LogicalTable, Rule
from mediator.mapping.ontology import Ontology
from mediator.mapping.rml.vocabulary import local_name
from mediator.plan.catalogue import Table
from mediator.plan.unfold.graph import VirtualGraph
from mediator.plan.unfold.mapped import Schema
from mediator.sources.inventory import Attribute, Inventory, Relation, Wanted
from mediator.terms.encoding import decode, encode
from mediator.terms.term import IRI
from mediator.terms.vocabulary import STRING

_MOST_MEMBERS = 1000
_UP_TO_LAST_SEPARATOR = re.compile(r".*[/#:=]|")


class Graph:
    """A class's key is the end of its members' IRIs. The key's `reference` is the start that they share."""

    def __init__(self, source: str, rules: Sequence[Rule], sampler: Sampler) -> None:
        self._source, self._rules, self._sampler = source, rules, sampler

    @classmethod
    async def open(cls, engine: Engine, source: str) -> "Graph":
        rules = await engine.sources[source].rules()
        tables: dict[LogicalTable, Table] = {}
        for logical, table in (await engine.sources[source].describe({x.table for x in rules})).items():
            if isinstance(table, MappingError):
                raise table
            tables[logical] = table
        return cls(source, rules, Sampler(engine, VirtualGraph(rules, Schema(tables), Ontology())))

    async def inventory(self, wanted: Wanted, sample: int) -> Inventory:
        inventory = Inventory()
        try:
            for relation in await self._classes() if self._rules else ():
                if wanted(relation.name, relation.title):
                    await self._take_sample(relation, min(sample, _MOST_MEMBERS))
                    inventory.relations.append(relation)
        except DeadlineError as error:
            inventory.doubts.append(f"it can be queried, but not all its classes are aligned: {error}")
        return inventory

    async def _classes(self) -> list[Relation]:
        relations: dict[str, Relation] = {}
        async for fact in sampled_facts(self._rules, self._rules, set(), self._sampler):
            if isinstance(fact, Membership):
                logical, title = LogicalTable(self._source, fact.cls), local_name(fact.cls) or fact.cls
                relations[fact.cls] = Relation(fact.cls, "class", logical, [], title, rows=round(fact.size))
                continue
            attributes = relations[str(fact.family)].attributes
            datatype = STRING if fact.kind.startswith("@") else fact.kind
            if not attributes or attributes[-1].reference != fact.property:
                attributes.append(Attribute(local_name(fact.property), fact.property, datatype=datatype))
            attributes[-1].many |= bool(fact.many) or datatype != attributes[-1].datatype or datatype == IRI
        return list(relations.values())

    async def _values(self, members: str) -> dict[str, dict[str, str | None]]:
        """For each ?x of a pattern, a value of each property."""
        query = f"SELECT ?x ?p ?value {{ {members} FILTER isIRI(?x) ?x ?p ?value }}"
        found: dict[str, dict[str, str | None]] = defaultdict(dict)
        for member, name, value in sorted(await self._sampler.texts(self._rules, query), key=str):
            found[member or ""][name or ""] = value
        return found

    async def _take_sample(self, relation: Relation, size: int) -> None:
        members = await self._values(f"{{ SELECT ?x {{ ?x a <{relation.name}> }} LIMIT {size} }}")
        for attribute in relation.attributes:
            attribute.values = [own.get(attribute.reference) for own in members.values()]
        start = _UP_TO_LAST_SEPARATOR.match(commonprefix(list(members)))  # noqa: RUF071
        ends = [decode(iri.removeprefix(start[0])) for iri in members] if start and start[0] else []
        if start and ends and all(ends):
            relation.key = (Attribute("id", start[0], hidden=True, datatype=STRING, values=ends),)
            relation.attributes += relation.key
        relation.is_whole = relation.rows < size

    async def look_up(
        self, relation: Relation, texts: Collection[str], others: Sequence[Attribute]
    ) -> list[list[str | None]]:
        keys = {relation.key[0].reference + encode(text): text for text in texts}
        listed = " ".join(f"<{iri}>" for iri in keys)
        members = await self._values(f"VALUES ?x {{ {listed} }} ?x a <{relation.name}> .")
        return [[keys[iri], *(own.get(x.reference) for x in others)] for iri, own in members.items()]
