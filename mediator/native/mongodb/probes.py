"""Questions that an index answers at once, which go along with a pipeline that relies on their answers."""

import math
from dataclasses import dataclass, field

from mediator.native.mongodb.scope import failure
from mediator.native.mongodb.tables import Document
from mediator.native.mongodb.values import KINDS, bson_types

KEY_CHANGED = "a unique index has gone, or has come to hold arrays or another type"
_WITHOUT_TERMS = [
    *("object", "undefined", "regex", "dbPointer", "javascript"),
    *("javascriptWithScope", "timestamp", "minKey", "maxKey"),
]


@dataclass(frozen=True)
class Probe:
    collection: str
    claim: str
    finding: list[Document] = field(compare=False)
    """Stages that give a document if the claim is false."""
    is_key: bool = field(default=False, compare=False)
    """Whether the plan itself would then be wrong, and not just this pipeline."""

    @property
    def pipeline(self) -> list[Document]:
        """Gives no document, or fails."""
        cause = failure(KEY_CHANGED) if self.is_key else failure()
        return [*self.finding, {"$project": {"_id": cause}}]


def only_kinds(
    collection: str, path: str, kinds: frozenset[str], *, ordered: bool = False, is_key: bool = False
) -> Probe:
    """NaN is the least number to the server, and the greatest to ORDER BY."""
    odd: Document = {path: {"$type": bson_types(KINDS - kinds)}}
    claim = f"{path} has only {', '.join(sorted(kinds))}"
    if ordered and "double" in kinds:
        odd, claim = {"$or": [odd, {path: math.nan}]}, claim + ", and no NaN"
    return Probe(collection, claim, [{"$match": odd}], is_key)


def always_there(collection: str, path: str) -> Probe:
    """For a path that holds no array."""
    odd = {"$or": [{path: None}, {path: {"$type": _WITHOUT_TERMS}}]}
    return Probe(collection, f"each document has {path}", [{"$match": odd}])


def no_arrays(collection: str, indexes: list[str]) -> Probe:
    """The server marks an index as multikey when the first array enters it."""
    flat = [{"$elemMatch": {"spec.name": name, "multikey": False}} for name in indexes]
    finding: list[Document] = [{"$listCatalog": {}}, {"$match": {"$nor": [{"md.indexes": {"$all": flat}}]}}]
    return Probe(collection, f"no array is in {', '.join(indexes)}", finding, is_key=True)
