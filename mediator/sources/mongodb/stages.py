"""What a view's stages leave as it is stored, so that keys and indexes still hold above them."""

from collections.abc import Sequence
from typing import Any

from mediator.native.mongodb.tables import Document

_FILTERS = ("$match", "$sort")
_CUTS = ("$limit", "$skip")


def _touches(paths: Any, path: str) -> bool:
    top = path.partition(".")[0]
    return any(
        str(other).partition(".")[0] == top for other in ([paths] if isinstance(paths, str) else paths)
    )


def _is_projected(projection: Document, path: str) -> bool:
    top = path.partition(".")[0]
    if _touches(projection, path):
        return projection.get(top, projection.get(path)) in (1, True)
    return top == "_id" or all(how in (0, False) for how in projection.values())


def _keeps(stage: Document, path: str) -> bool:
    ((operator, given),) = stage.items()
    match operator, given:
        case ("$set" | "$addFields", dict()) | ("$unset", str() | list()):
            return not _touches(given, path)
        case "$lookup" | "$graphLookup", {"as": str(name)}:
            return not _touches(name, path)
        case "$project", dict():
            return _is_projected(given, path)
    return operator in (*_FILTERS, *_CUTS)


def keeps(stages: Sequence[Document], *paths: str) -> bool:
    """Whether each result is made of its own stored document, and has that one's values at the paths."""
    return all(_keeps(stage, path) for stage in stages for path in paths)


def can_look_up(stages: Sequence[Document], path: str) -> bool:
    """Whether the server moves a later filter on the path to the front."""
    return keeps(stages, path) and not any(operator in _CUTS for stage in stages for operator in stage)
