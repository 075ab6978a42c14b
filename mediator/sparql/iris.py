"""Resolving IRI references (RFC 3986, section 5.2). `urljoin` knows few schemes and drops an empty `#`."""

import re

SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*+:")
FORBIDDEN = re.compile(r'[\x00-\x20<>"{}|^`\\\ud800-\udfff]')
"""The characters that SPARQL and Turtle allow in no IRI."""

_PARTS = re.compile(rf"({SCHEME.pattern})?(//[^/?#]*+)?([^?#]*+)(\?[^#]*+)?(#.*)?", re.DOTALL)


def resolve(reference: str, base: str | None) -> str | None:
    """An absolute IRI stays as it is written. None for a relative one with no absolute base."""
    if SCHEME.match(reference):
        return reference
    if base is None or not SCHEME.match(base):
        return None
    scheme, base_authority, base_path, base_query, _ = _parts(base)
    _, authority, path, query, fragment = _parts(reference)
    if not authority:
        authority = base_authority
        if not path:
            return scheme + authority + base_path + (query or base_query) + fragment
        if not path.startswith("/"):
            folder = "/" if authority and not base_path else base_path[: base_path.rfind("/") + 1]
            path = folder + path
    return scheme + authority + _without_dots(path) + query + fragment


def _parts(reference: str) -> tuple[str, ...]:
    match = _PARTS.match(reference)
    assert match is not None  # Every part is optional.
    return match.groups("")


def _without_dots(path: str) -> str:
    root = "/" if path.startswith("/") else ""
    segments = path.removeprefix("/").split("/")
    kept: list[str] = []
    for segment in segments:
        if segment == "..":
            del kept[-1:]
        elif segment != ".":
            kept.append(segment)
    if segments[-1] in (".", ".."):
        kept.append("")
    return root + "/".join(kept)
