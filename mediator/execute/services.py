"""The endpoints that SERVICE may call."""

from typing import Any
from urllib.parse import urlsplit

from mediator.config import Config, Grant, SourceConfig, urls
from mediator.config.model import EVERYTHING
from mediator.errors import ServiceRefusedError
from mediator.native.sparql.tables import ServiceTable
from mediator.plan.catalogue import Table
from mediator.sources.source import Source
from mediator.sparql.algebra import Pattern, Service
from mediator.sparql.federated import service_calls
from mediator.terms.term import Term, iri

_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


def public_url(url: str) -> str:
    """The URL by which a query names a configured endpoint: without its login and its secret parameters."""
    if (parts := urls.split(url)) is None:
        return url
    place, _, parameters = parts.location.partition("?")
    shown = (x for x in parameters.split("&") if x and urls.redact(x, f"http://host/?{x}") == x)
    return f"{parts.scheme}://{place}?{'&'.join(shown)}".removesuffix("?")


def _normalised(url: str) -> object:
    try:
        scheme, host, path, query, fragment = urlsplit(url)
    except ValueError:
        return url
    return scheme, host.lower().removesuffix(_DEFAULT_PORTS.get(scheme, "")), path or "/", query, fragment


class ListedServices:
    def __init__(self, config: Config, sources: dict[str, Source[Any]], grant: Grant = EVERYTHING) -> None:
        """Adds the listed endpoints to `sources`, under their URLs. None is asked until a query names it."""
        own = [source for source in config.sources.values() if source.kind == "sparql"]
        self._listed: dict[object, SourceConfig] = {}
        for source in (*own, *(SourceConfig(public_url(x), "sparql", x) for x in config.server.services)):
            first = self._listed.setdefault(_normalised(public_url(source.url)), source)
            if first.name not in sources:
                from mediator.sources.sparql.adapter import ServiceSource

                sources[first.name] = ServiceSource(first)
        self.has_endpoints = bool(self._listed)
        for source in own:  # a call would get round the grant
            if not (grant.has_whole_sources and grant.has_source(source.name)):
                self._listed.pop(_normalised(public_url(source.url)), None)

    def find(self, endpoint: Term) -> SourceConfig | None:
        return self._listed.get(_normalised(endpoint.text)) if endpoint.is_iri else None

    def require(self, endpoint: Term) -> SourceConfig:
        if source := self.find(endpoint):
            return source
        named = f"<{urls.redact(endpoint.text, endpoint.text)}>" if endpoint.is_iri else "what is not an IRI"
        raise ServiceRefusedError(
            f"SERVICE may not call {named}: it is neither a source nor listed in services under [server]"
        )

    def table(self, endpoint: str, pattern: Pattern, silent: bool) -> Table:
        source = self.require(iri(endpoint))
        # The endpoint makes these calls for us, from inside its own network.
        for nested in service_calls(pattern):
            if not isinstance(nested.endpoint, Term):
                raise ServiceRefusedError(
                    "a SERVICE inside another must name its endpoint, one listed in services under [server]"
                )
            self.require(nested.endpoint)
        return ServiceTable(source.name, Service(iri(endpoint), pattern, silent))
