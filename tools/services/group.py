"""A set of servers under one folder, started and stopped together."""

import fcntl
import json
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from tools.services.kinds import MongoDB, MySQL, Neo4j, PostgreSQL
from tools.services.server import Server
from tools.services.system import DEFAULT_FOLDER, locked, write_private
from tools.services.trino import Trino, TrinoWorker

KINDS = (PostgreSQL, MySQL, MongoDB, Neo4j)
SERVERS = tuple(kind.name for kind in KINDS)
TRINO = (Trino.name, TrinoWorker.name)
"""These are heavy, and are started only when named."""


class Services:
    """The servers under `folder`; `services["mysql"]` is one of them. Methods act on all by default."""

    def __init__(self, folder: Path = DEFAULT_FOLDER) -> None:
        self.folder = folder.resolve()
        self.urls_file = self.folder / "urls.json"
        self._servers: dict[str, Server] = {x.name: x(self.folder) for x in (*KINDS, Trino, TrinoWorker)}

    def __getitem__(self, name: str) -> Server:
        return self._servers[name]

    @property
    def urls(self) -> dict[str, str]:
        """The URL of each server that is running, but for Trino's nodes."""
        return {name: self[name].url for name in SERVERS if self[name].running}

    def start(self, names: Sequence[str] = SERVERS) -> None:
        self._each(Server.start, names)

    def stop(self, names: Sequence[str] = (*SERVERS, *TRINO)) -> None:
        self._each(Server.stop, names)

    def erase(self, names: Sequence[str] = (*SERVERS, *TRINO)) -> None:
        self._each(Server.erase, names)

    @contextmanager
    def borrowed(self, names: Sequence[str] = SERVERS) -> Iterator[None]:
        """Has the servers running for a while, then stops those that it had to start."""
        in_use = self.folder / "in-use.lock"
        started: list[str] = []

        def start(server: Server) -> None:
            if server.start():
                started.append(server.name)

        try:
            with locked(in_use, fcntl.LOCK_SH):
                self._each(start, names)
                yield
        finally:
            if started:
                with locked(in_use):  # waits for runs that began meanwhile
                    self.stop(started)

    def _each(self, action: Callable[[Server], object], names: Sequence[str]) -> None:
        try:
            with ThreadPoolExecutor(len(self._servers)) as pool:
                list(pool.map(action, [self[name] for name in names if name != TrinoWorker.name]))
            if TrinoWorker.name in names:  # it needs its coordinator's port
                action(self[TrinoWorker.name])
        finally:
            self._publish()

    def _publish(self) -> None:
        with locked(self.folder / "urls.lock"):
            if urls := self.urls:
                write_private(self.urls_file, json.dumps(urls, indent=2) + "\n")
            else:
                self.urls_file.unlink(missing_ok=True)


@contextmanager
def private(folder: Path, *names: str) -> Iterator[Services]:
    """Throw-away servers (all four unless named) that a test may stop and start without disturbing others."""
    services = Services(folder)
    try:
        services.start(names or SERVERS)
        yield services
    finally:
        for name in SERVERS:
            services[name].stop(crash=True)  # quicker, and the data is about to go
        services.erase()
