"""Real database servers for tests and benchmarks, with no container and no system-wide install."""

from tools.services.group import SERVERS, TRINO, Services, private
from tools.services.server import Server
from tools.services.system import ServiceError

__all__ = ["SERVERS", "TRINO", "Server", "ServiceError", "Services", "private"]
