"""Key transforms, which let numbers meet that two sources spell differently."""

from collections import defaultdict
from collections.abc import Sequence

from mediator.config import KeyTransform
from mediator.modeling.bootstrap.reading import Reader
from mediator.modeling.merge.identifiers import PLAIN, Column
from mediator.sources.inventory import Attribute, Relation


class Transforms:
    def __init__(self, reader: Reader, relations: Sequence[Relation]) -> None:
        self._reader = reader
        self._relations = relations
        self.found: dict[Attribute, KeyTransform] = {}
        self.shared: list[tuple[Column, Column]] = []
        """Keys that already meet."""

    def _joined(self, start: Column) -> list[Column]:
        """The columns that are compared with this one as they are stored, and so must be read alike."""
        neighbours = defaultdict(list)
        pairs = [
            (Column(relation, a), Column(link.target, b))
            for relation in self._relations
            for link in relation.links
            for a, b in zip(link.attributes, link.referenced, strict=True)
        ]
        for a, b in (*pairs, *self.shared):
            if a.attribute not in self.found and b.attribute not in self.found:
                neighbours[a.attribute].append(b)
                neighbours[b.attribute].append(a)
        reached = [start]
        for column in reached:
            for other in neighbours.pop(column.attribute, ()):
                reached += [other] * all(other.attribute is not x.attribute for x in reached)
        return reached

    def _is_configurable(self, relation: Relation) -> bool:
        """A transform is set by a table's name, so it holds in no pattern, iterator or query."""
        reaching = (link for x in self._relations for link in x.links if link.origin == "structure")
        is_named = relation.kind not in ("array", "class") and not relation.logical.iterator
        is_wider = any(relation is x.broader for x in self._relations) or relation.broader
        return is_named and not (is_wider or any(x.target is relation for x in reaching))

    async def needed(self, *columns: Column, is_respelt: bool) -> dict[Attribute, KeyTransform] | str:
        """What makes the columns meet, or why nothing can."""
        if not (is_respelt or any(column.attribute in self.found for column in columns)):
            return {}
        needed = {}
        for column in columns:
            if column.attribute in self.found or not column.spelling or column.spelling == PLAIN:
                continue
            for other in self._joined(column):
                if not self._is_configurable(other.relation):
                    return f"{other} would need a key transform, which can't be set for it"
                if not await self._reader.is_spelt(other.relation, other.attribute, column.spelling):
                    return f"some values of {other} are spelt otherwise than most"
                needed[other.attribute] = column.spelling
        return needed
