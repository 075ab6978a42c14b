"""Gathers the statements about each class into its properties."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from mediator.execute.outline.facts import Membership, Statement
from mediator.execute.outline.model import ClassOutline, PropertyOutline
from mediator.execute.outline.owners import Owners
from mediator.mapping.ontology import Ontology, Role

_MOST_UNITED = 8
"""A class above more kinds of thing than this is too abstract to ask about."""


def stated(statements: Sequence[Statement], owners: Owners, ontology: Ontology) -> Iterator[PropertyOutline]:
    groups: dict[tuple[str, str, str | None], list[Statement]] = defaultdict(list)
    for statement in statements:
        for subject in owners.of_subject(statement):
            targets: Sequence[str | None] = owners.of_object(statement) or [None]
            for target in targets:
                groups[subject, statement.property, target].append(statement)
    for (subject, name, target), group in groups.items():
        members = owners.memberships[subject]
        defining = {x.table for x in members}
        filled = {(x.family, x.rows) for x in group if x.rows}
        yield PropertyOutline(
            subject,
            name,
            target,
            frozenset() if any(not x.kind for x in group) else frozenset(x.kind for x in group),
            frozenset(x.table.source for x in group),
            sum(x.size for x in group),
            many=any(x.table not in defining if x.many is None else x.many for x in group),
            optional=any((x.family, x.rows) not in filled for x in _widest(members, subject)),
            unique=len(group) == 1 and group[0].unique,
            indexed=all(x.indexed for x in group),
            implies=ontology.superroles(name) - {Role(name)},
        )


def _widest(members: Sequence[Membership], cls: str) -> Sequence[Membership]:
    """A subclass is taken to add no members to a class that has rules of its own."""
    return [x for x in members if x.cls == cls] or members


def inherited(
    properties: Sequence[PropertyOutline], classes: Mapping[str, ClassOutline], ontology: Ontology
) -> Iterator[PropertyOutline]:
    """Superproperties that unite several of a class's, and what a superclass's subclasses share."""
    owning = {x.subject for x in properties}
    known = {(x.subject, x.iri, x.object) for x in properties}
    groups: dict[tuple[str, str, str | None], list[PropertyOutline]] = defaultdict(list)
    for each in properties:
        names = [each.iri, *sorted(role.property for role in each.implies if not role.inverse)]
        for cls in (each.subject, *sorted(classes[each.subject].superclasses)):
            if cls == each.subject or (cls not in owning and not classes[cls].part_of):
                for name in names:
                    groups[cls, name, each.object].append(each)
    for (cls, name, target), group in groups.items():
        below = sum(cls in classes[other].superclasses for other in owning)
        common = cls in owning or below < min(2 * len({x.subject for x in group}), _MOST_UNITED)
        if len(group) > 1 and common and (cls, name, target) not in known:
            yield replace(
                group[0],
                subject=cls,
                iri=name,
                kinds=frozenset().union(*(x.kinds for x in group)),
                sources=frozenset().union(*(x.sources for x in group)),
                size=sum(x.size for x in group),
                many=cls in owning or any(x.many for x in group),
                optional=True,
                unique=False,
                indexed=all(x.indexed for x in group),
                implies=ontology.superroles(name) - {Role(name)},
            )
