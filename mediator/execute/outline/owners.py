"""Which class stands for each family."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from urllib.parse import quote

from mediator.execute.outline.facts import Membership, Statement
from mediator.execute.outline.model import UNNAMED, ClassOutline, Template
from mediator.mapping.model import LogicalTable
from mediator.mapping.ontology import Ontology, Role


class Owners:
    def __init__(
        self, memberships: Sequence[Membership], statements: Sequence[Statement], ontology: Ontology
    ) -> None:
        self._ontology = ontology
        self._uses = Counter((x.family, x.table) for x in statements)
        self._declared = {
            (x.family, cls) for x in statements for cls in ontology.superclasses(Role(x.property))
        }
        self._members: dict[Hashable, list[Membership]] = defaultdict(list)
        for membership in memberships:
            self._members[membership.family].append(membership)
        stated = set(self._members)
        for membership in dict.fromkeys(self._implied(statements)):
            if membership.family not in stated:
                self._members[membership.family].append(membership)
        for x in sorted(statements, key=lambda x: (-self._uses[x.family, x.table], _strictness(x))):
            if x.family not in self._members:
                cls = UNNAMED + quote(x.table.name or _last_word(x.family))
                self._members[x.family].append(Membership(x.family, cls, x.table, x.size, x.rows))
        self.memberships: dict[str, list[Membership]] = defaultdict(list)
        """By class, those of its subclasses too."""
        for members in self._members.values():
            for membership in members:
                for cls in sorted(self.wider(membership.cls)):
                    self.memberships[cls].append(membership)
        self._families = {cls: {x.family for x in members} for cls, members in self.memberships.items()}
        self._owners = {family: self._choose(members) for family, members in self._members.items()}

    def wider(self, cls: str) -> frozenset[str]:
        return self._ontology.superclasses(cls) | {cls}

    def of_subject(self, statement: Statement) -> list[str]:
        return self._fitting(statement.family, Role(statement.property), statement)

    def of_object(self, statement: Statement) -> list[str]:
        if statement.target is None:
            return []
        if statement.target not in self._owners and isinstance(statement.target, str):
            # A sample names the class itself, whose members a mapping makes.
            families = self._families.get(statement.target, ())
            return (
                [self._whole(statement.target, family) for family in families] if len(families) == 1 else []
            )
        return self._fitting(statement.target, Role(statement.property, True), None)

    def classes(self) -> Iterator[ClassOutline]:
        owning = {cls for owners in self._owners.values() for cls in owners}
        for cls, members in self.memberships.items():
            wholes = {self._whole(cls, family) for family in self._families[cls]}
            sizes = {x.family: x.size for x in sorted(members, key=lambda x: x.size)}
            yield ClassOutline(
                cls,
                frozenset(x.table.source for x in members),
                sum(sizes.values()),
                self.wider(cls) - {cls},
                frozenset(family for family in self._families[cls] if isinstance(family, Template)),
                wholes.pop() if cls not in owning and len(wholes) == 1 else None,
            )

    def _whole(self, cls: str, family: Hashable) -> str:
        owners = self._owners[family]
        return next((owner for owner in owners if owner in self.wider(cls)), owners[0])

    def _implied(self, statements: Sequence[Statement]) -> Iterator[Membership]:
        """By domains and ranges, for the families that no rule gives a class."""
        for x in statements:
            for family, inverse in ((x.family, False), (x.target, True)):
                classes = self._ontology.superclasses(Role(x.property, inverse)) if family else ()
                if narrowest := max(sorted(classes), key=lambda cls: len(self.wider(cls)), default=None):
                    yield Membership(family, narrowest, x.table, x.size)

    def _choose(self, members: list[Membership]) -> list[str]:
        """The narrowest classes that cover the family. One with no properties of its own is only a part."""
        fewest = min(len(self._families[x.cls]) for x in members)
        pending = [x for x in members if len(self._families[x.cls]) == fewest]
        pool = sorted({c for x in pending for c in self.wider(x.cls) if len(self._families[c]) == fewest})
        loosest = {x.table: _strictness(x) for x in sorted(pending, key=_strictness, reverse=True)}
        owners: list[str] = []
        tables: set[LogicalTable] = set()

        def worth(cls: str) -> tuple[int, ...]:
            covered = [x for x in pending if cls in self.wider(x.cls)]
            unfiltered = {(x.family, x.table) for x in covered if _strictness(x) == loosest[x.table]}
            uses = sum(self._uses[key] for key in unfiltered)
            return uses, len(covered), len(self.wider(cls)), any(x.cls == cls for x in covered)

        while pending:
            owners.append(best := max(pool, key=worth))
            tables |= {x.table for x in pending if best in self.wider(x.cls)}
            pending = [x for x in pending if best not in self.wider(x.cls) and self._stands_alone(x, tables)]
        shared = frozenset.intersection(*map(self.wider, owners))
        declared = sorted(cls for cls in shared if (members[0].family, cls) in self._declared)
        return [max(declared, key=lambda cls: len(self.wider(cls)))] if owners[1:] and declared else owners

    def _stands_alone(self, x: Membership, taken: set[LogicalTable]) -> bool:
        own_table = x.table not in taken and self._uses[x.family, x.table] > 0
        return own_table or (x.family, x.cls) in self._declared

    def _fitting(self, family: Hashable, role: Role, statement: Statement | None) -> list[str]:
        owners = self._owners.get(family, [])
        if len(owners) < 2:
            return owners
        declared = self._ontology.superclasses(role)
        beside = {x.cls for x in self._members[family] if statement and x.table == statement.table}
        return (
            [owner for owner in owners if owner in declared]
            or [owner for owner in owners if any(owner in self.wider(cls) for cls in beside)]
            or owners[:1]
        )


def _strictness(fact: Membership | Statement) -> int:
    return fact.rows.conditions if fact.rows else 0


def _last_word(family: Hashable) -> str:
    """A view has no name, but the IRIs that are made from it tell what it holds."""
    text = "/".join(family.pieces) if isinstance(family, Template) else ""
    return str(["thing", *re.findall(r"[^\W\d_]+", text)][-1])
