"""The settings, checked and with their paths resolved. docs/configuration.md describes each."""

from dataclasses import dataclass, field
from pathlib import Path

from mediator.config import urls

DEFAULT_GRAPH = "default"
"""Its name among a user's graphs."""


@dataclass(frozen=True, slots=True)
class KeyTransform:
    """A column stores an integer key, zero-padded to `width`, between `prefix` and `suffix`."""

    prefix: str = ""
    suffix: str = ""
    width: int = 0


@dataclass(frozen=True, slots=True)
class SourceConfig:
    name: str
    kind: str
    """postgresql, mysql, mongodb, neo4j, trino or sparql; with a `path`, sqlite, duckdb, rdf or folder."""
    url: str = field(default="", repr=False)
    """Complete, with the user and password percent-encoded."""
    path: Path | None = None
    mappings: tuple[Path, ...] = ()
    keys: dict[str, tuple[tuple[str, ...], ...]] = field(default_factory=dict)
    connections: int = 8
    timezone: str = ""
    transforms: dict[str, dict[str, KeyTransform]] = field(default_factory=dict)
    """By table, then column."""
    graph: str | None = None
    max_rows: int | None = None
    row_limit: int | None = None

    def redact(self, text: str) -> str:
        """A driver's message without this source's secrets."""
        return urls.redact(text, self.url)


@dataclass(frozen=True, slots=True)
class TrinoConfig:
    url: str = field(repr=False)
    catalogues: dict[str, str] = field(default_factory=dict)
    """By source."""
    min_rows: int = 10_000_000
    max_statement: int = 1_000_000
    connections: int = 8


@dataclass(frozen=True, slots=True)
class ServerConfig:
    timeout: float = 60
    public: bool = False
    cors_origins: tuple[str, ...] = ()
    services: tuple[str, ...] = field(default=(), repr=False)
    memory: str = "2GB"
    max_request_bytes: int = 16_000_000
    max_running: int = 64
    max_waiting: int = 1024
    user_share: float = 0.5
    drain: float = 10
    audit: Path | None = None
    log_requests: bool = False
    tls_certificate: Path | None = None
    tls_key: Path | None = None


@dataclass(frozen=True, slots=True)
class OidcConfig:
    issuer: str
    audience: str
    jwks: str | None = None
    name_claim: str = "sub"


@dataclass(frozen=True, slots=True)
class AskConfig:
    enabled: bool = True
    ranker: str = "default"
    exclude: tuple[str, ...] = ()
    unindexed: tuple[str, ...] = ()
    refresh: float = 3600
    teaching: Path | None = None
    dictionaries: dict[str, tuple[Path, ...]] = field(default_factory=dict)
    """By language."""


@dataclass(frozen=True, slots=True)
class Grant:
    """What a user may see. None stands for all."""

    sources: frozenset[str] | None = None
    graphs: frozenset[str] | None = None
    classes: frozenset[str] | None = None
    properties: frozenset[str] | None = None
    hidden_classes: frozenset[str] = frozenset()
    hidden_properties: frozenset[str] = frozenset()

    @property
    def has_whole_sources(self) -> bool:
        return self == Grant(self.sources)

    def has_source(self, name: str) -> bool:
        return self.sources is None or name in self.sources


EVERYTHING = Grant()


@dataclass(frozen=True, slots=True)
class UserConfig:
    name: str
    token: str = field(default="", repr=False)
    grant: Grant = EVERYTHING
    claims: dict[str, str] = field(default_factory=dict)
    operator: bool = False


@dataclass(frozen=True, slots=True)
class Config:
    path: Path
    ontology: tuple[Path, ...] = ()
    base: str | None = None
    sources: dict[str, SourceConfig] = field(default_factory=dict)
    server: ServerConfig = ServerConfig()
    users: dict[str, UserConfig] = field(default_factory=dict)
    oidc: OidcConfig | None = None
    ask: AskConfig = field(default_factory=AskConfig)
    trino: TrinoConfig | None = None
