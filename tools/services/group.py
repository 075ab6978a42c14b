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

KINDS = (PostgreSQL, MySQL, MongoDB, Neo4j)
SERVERS = tuple(kind.name for kind in KINDS)


class Services:
    """The servers under `folder`; `services["mysql"]` is one of them. Methods act on all by default."""

    def __init__(self, folder: Path = DEFAULT_FOLDER) -> None:
        self.folder = folder.resolve()
        self.urls_file = self.folder / "urls.json"
        self._servers: dict[str, Server] = {kind.name: kind(self.folder) for kind in KINDS}

    def __getitem__(self, name: str) -> Server:
        return self._servers[name]

    @property
    def urls(self) -> dict[str, str]:
        """The URL of each server that is running."""
        return {name: server.url for name, server in self._servers.items() if server.running}

    def start(self, names: Sequence[str] = SERVERS) -> None:
        self._each(Server.start, names)

    def stop(self, names: Sequence[str] = SERVERS) -> None:
        self._each(Server.stop, names)

    def erase(self, names: Sequence[str] = SERVERS) -> None:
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
            with ThreadPoolExecutor(len(KINDS)) as pool:
                list(pool.map(action, [self[name] for name in names]))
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
