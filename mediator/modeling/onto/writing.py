"""Turns the choices into triples maps."""

from collections.abc import Iterable, Mapping
from itertools import count

from mediator.modeling.bootstrap.drafts import Drafter, dangles, renamed, slug
from mediator.modeling.bootstrap.maps import Join, Object, Template, TriplesMap, Value
from mediator.modeling.bootstrap.vocabulary import pascal
from mediator.modeling.onto.attributes import owner_of_values, stated_datatype
from mediator.modeling.onto.kinds import Subclass
from mediator.modeling.onto.relations import Statement
from mediator.modeling.onto.things import Edge, Study, Thing
from mediator.sources.inventory import Attribute, Relation


class Writer:
    def __init__(self, study: Study, drafter: Drafter) -> None:
        self._study = study
        self._drafter = drafter
        self._maps: list[TriplesMap] = []
        self._names: set[tuple[str, str]] = set()
        self._own: dict[Thing, TriplesMap] = {}

    def maps(
        self, subclasses: Mapping[Subclass, Relation], statements: Iterable[Statement]
    ) -> list[TriplesMap]:
        for thing in self._study.things:
            if thing.classes:
                self._map_of(thing).classes += thing.classes
            if thing.values:
                self._add_values(thing)
        for (thing, _, _, cls), view in subclasses.items():
            self._new(view, self._study.wording.names[cls][0], self._subject(thing)).classes.append(cls)
        for statement in statements:
            self._add_statement(statement)
        return self._maps

    def _new(self, relation: Relation, name: str, subject: Template | None) -> TriplesMap:
        names = (f"onto.{pascal(name)}{n if n > 1 else ''}" for n in count(1))
        name = next(name for name in names if (relation.source, name) not in self._names)
        self._names.add((relation.source, name))
        self._maps.append(made := TriplesMap(name, relation, subject))
        return made

    def _map_of(self, thing: Thing) -> TriplesMap:
        if thing not in self._own:
            draft, subject = self._drafter.drafts[thing.relation], self._subject(thing)
            # A row with no name is a different blank node in each map
            rows = draft.relation if thing.is_row else thing.relation
            self._own[thing] = self._new(rows, thing.name, subject) if subject else draft
        return self._own[thing]

    def _subject(self, thing: Thing) -> Template | None:
        if thing.is_row:
            return self._drafter.subject(thing.relation)
        if thing.same and (wider := self._subject(thing.same)):
            return renamed(wider, dict(zip(thing.same.key, thing.key, strict=True)))
        study, (key,) = self._study, thing.key
        by = slug(study.label(key).removeprefix(f"{thing.name} "))
        return Template((f"{study.vocabulary.base}{thing.relation.source}/{slug(thing.name)}-by-{by}/", key))

    def _built(self, edge: Edge) -> Template | None:
        """The IRI of the edge's target, from the row that refers to it."""
        if edge.target.is_row:
            return self._drafter.built(edge.link)
        subject = self._subject(edge.target)
        is_by_key = subject and edge.link.referenced == edge.target.key
        return renamed(subject, dict(_pairs(edge, backwards=True))) if subject and is_by_key else None

    def _object(self, edge: Edge) -> Object:
        is_at_hand = edge.link.origin == "structure" or edge.link.attributes == edge.link.referenced
        return (is_at_hand and self._built(edge)) or Join(self._map_of(edge.target), _pairs(edge))

    def _add_values(self, thing: Thing) -> None:
        owner = self._built(thing.edges[0]) if owner_of_values(thing) else None
        made = self._new(thing.relation, thing.name, owner) if owner else self._map_of(thing)
        for name, attribute in sorted(
            thing.values, key=lambda pair: thing.relation.attributes.index(pair[1])
        ):
            datatype = stated_datatype(attribute, self._study.target.datatype(name))
            made.properties.append((name, Value(attribute, datatype)))

    def _add_statement(self, statement: Statement) -> None:
        (thing, start, end, *_), (name, is_inverse) = statement.connection, statement.role
        first, last = (end, start) if is_inverse else (start, end)
        if first is None:
            self._map_of(thing).properties.append((name, self._object(end)))
            return
        # R2RML can join only an object. So a subject that may be no row's is read from its own table.
        is_safe = first.link.origin == "structure" or not dangles(first.link)
        subject, other = self._built(first), self._built(last) if last else self._subject(thing)
        words = self._study.wording.names[name][0]
        if subject and (last or other) and (is_safe or (last and not other)):
            rows = thing.relation if last else self._map_of(thing).relation
            made = self._object(last) if last else other
            assert made
            self._new(rows, words, subject).properties.append((name, made))
        elif not last or other:
            parent = self._new(thing.relation, words, other) if last else self._map_of(thing)
            self._map_of(first.target).properties.append((name, Join(parent, _pairs(first, backwards=True))))


def _pairs(edge: Edge, backwards: bool = False) -> tuple[tuple[Attribute, Attribute], ...]:
    sides = edge.link.attributes, edge.link.referenced
    return tuple(zip(*(sides[::-1] if backwards else sides), strict=True))
