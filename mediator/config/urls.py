"""Connection URLs, whose passwords may hold any character and must never be shown."""

import ipaddress
import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote, unquote, unquote_plus, unquote_to_bytes

VARIABLE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")

_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.:-]*)://(.*)", re.DOTALL)
_HOST = r"(?:\[[0-9A-Za-z:.%]+\]|[^\s/?#@:,\[\]]*)(?::(?:[0-9]{1,5}|\$\{\w+\}))?"
_HOSTS = rf"{_HOST}(?:,{_HOST})*"
_WELL_FORMED = re.compile(rf"(?:([^/?#]*)@)?({_HOSTS}(?:/[^?#@]*)?(?:\?[\w.-]+=[^#]*)?)")
_LOCATION = re.compile(rf"{_HOSTS}(?:[/?].*)?")
SECRET_PARAMETER = re.compile(r"[?&][\w.-]*(?:pass|pwd|secret|token|key)[\w.-]*=([^&]+)", re.IGNORECASE)


class Url(NamedTuple):
    scheme: str
    credentials: str
    location: str
    """The hosts, the path and the parameters."""

    @property
    def has_valid_hosts(self) -> bool:
        return bool(_LOCATION.fullmatch(self.location))

    def complete(self) -> str:
        """The URL with its user and password percent-encoded, whether or not they were before."""
        parts = (quote(unquote_to_bytes(part), safe="") for part in self.credentials.split(":", 1))
        return f"{self.scheme}://{':'.join(parts)}{'@' if self.credentials else ''}{self.location}"


def split(text: str) -> Url | None:
    """The parts of a URL, or None for a path."""
    match = _SCHEME.fullmatch(text)
    if not match:
        return None
    scheme, rest = match[1].lower(), match[2]
    if well_formed := _WELL_FORMED.fullmatch(rest):
        return Url(scheme, well_formed[1] or "", well_formed[2])
    # A password was typed as it is, with `/`, `?` or `#` in it.
    credentials, _, location = rest.rpartition("@")
    return Url(scheme, credentials, location) if ":" in credentials else Url(scheme, "", rest)


def expand(template: str, value_of: Callable[[str], str]) -> str:
    """Fill in variables, percent-encoded where they stand in the credentials or among the parameters."""

    def raw(text: str) -> str:
        return VARIABLE.sub(lambda match: value_of(match[1]), text)

    def encoded(text: str) -> str:
        return VARIABLE.sub(lambda match: quote(value_of(match[1]), safe="", errors="surrogateescape"), text)

    url = split(template)
    if url is None:
        return raw(template)
    place, mark, parameters = url.location.partition("?")
    credentials = encoded(url.credentials) + "@" if url.credentials else ""
    return f"{url.scheme}://{credentials}{raw(place)}{mark}{encoded(parameters)}"


def redact(text: str, url: str) -> str:
    """The text without the URL's password and secret parameters, encoded or not."""
    parts = split(url)
    if parts is None:
        return text
    written = [parts.credentials.partition(":")[2], *SECRET_PARAMETER.findall(parts.location)]
    secrets = {
        form for secret in written if secret for form in (secret, unquote(secret), unquote_plus(secret))
    }
    secrets |= {repr(secret)[1:-1] for secret in secrets}
    for secret in sorted(secrets, key=len, reverse=True):
        # Blanking a very short secret inside other words would both garble the text and give it away.
        edge = r"(?<!\w){}(?!\w)" if len(secret) < 4 else "{}"
        text = re.sub(edge.format(re.escape(secret)), "***", text)
    return text


@lru_cache(64)
def is_loopback(host: str) -> bool:
    """Whether a Host header's value, with or without a port, can only mean this machine."""
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    try:
        return name.lower() in ("localhost", "localhost.") or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False


def is_protected(url: str) -> bool:
    """Whether nobody on a network could change what the URL gives."""
    if (parts := split(url)) is None or not parts.has_valid_hosts:
        return False
    return parts.scheme == "https" or (
        parts.scheme == "http" and is_loopback(parts.location.partition("/")[0])
    )
