"""The configuration file and what it says."""

from mediator.config.load import load_config
from mediator.config.model import (
    AskConfig,
    Config,
    Grant,
    KeyTransform,
    ServerConfig,
    SourceConfig,
    TrinoConfig,
    UserConfig,
)

__all__ = [
    "AskConfig",
    "Config",
    "Grant",
    "KeyTransform",
    "ServerConfig",
    "SourceConfig",
    "TrinoConfig",
    "UserConfig",
    "load_config",
]
