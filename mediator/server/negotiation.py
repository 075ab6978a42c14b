"""Choose a result format from an Accept header."""

from functools import lru_cache

from mediator.results.formats import Format, formats_for
from mediator.server.failures import RequestError


@lru_cache(256)
def negotiate(accept: str, form: str) -> tuple[Format, str]:
    """The format and the Content-Type. Quality decides, then a named type over a wildcard, then order."""
    ranges = _ranges(accept) or {"*/*": (1.0, 0)}
    offers = [format for format in formats_for(form) if format.media_types]
    ranked = [
        (rank, format, media_type)
        for format in offers
        for media_type in format.media_types
        if (rank := _rank(ranges, media_type, registered=media_type == format.media_types[0]))
    ]
    if not ranked:
        available = ", ".join(format.media_types[0] for format in offers)
        raise RequestError(406, f"the Accept header allows none of the formats for {form}: {available}")
    _, format, media_type = max(ranked, key=lambda offer: offer[0])
    if _rank(ranges, format.media_types[0], registered=False):
        media_type = format.media_types[0]
    return format, f"{media_type}; charset=utf-8" if media_type.startswith("text/") else media_type


def _ranges(accept: str) -> dict[str, tuple[float, int]]:
    """Each media range's quality and place."""
    ranges: dict[str, tuple[float, int]] = {}
    for place, entry in enumerate(accept.lower().split(",")):
        name, *parameters = (part.strip() for part in entry.split(";"))
        try:
            quality = next((float(text[2:]) for text in parameters if text.startswith("q=")), 1.0)
        except ValueError:
            quality = 1.0
        if name:
            ranges.setdefault("*/*" if name == "*" else name, (quality, place))
    return ranges


def _rank(
    ranges: dict[str, tuple[float, int]], media_type: str, registered: bool
) -> tuple[float, ...] | None:
    """By the most specific range that matches. A wildcard stands only for registered types."""
    names = (media_type, media_type.partition("/")[0] + "/*", "*/*") if registered else (media_type,)
    for vagueness, name in enumerate(names):
        if name in ranges:
            quality, place = ranges[name]
            return (quality, -vagueness, -place) if quality > 0 else None
    return None
