"""The life of one server process. It outlives the program that starts it."""

import fcntl
import json
import os
import secrets
import signal
import subprocess
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

from tools.services import system
from tools.services.system import Account, Command, ServiceError

START_SECONDS = 300
STOP_SECONDS = 60


class Server(ABC):
    """One server, with its data, log and state in `folder`. Each kind of server is a subclass."""

    name: ClassVar[str]
    url_template: ClassVar[str]
    ready_message: ClassVar[str]  # what it logs once it serves
    stop_signal: ClassVar[signal.Signals] = signal.SIGTERM

    def __init__(self, services_folder: Path) -> None:
        self.folder = services_folder / self.name
        self.log = self.folder / "server.log"
        self._state_file = self.folder / "state.json"
        # The server inherits a lock on this file. Unlike a process id, a lock can't outlive its process.
        self._alive_file = self.folder / "alive.lock"
        self._change_lock = self.folder / "change.lock"

    @abstractmethod
    def initialise(self, home: Path, password: str) -> None:
        """Creates the account and the scratch database in the empty folder `home`."""

    @abstractmethod
    def command(self, home: Path, port: int) -> Command:
        """The command that serves in the foreground and logs to its output."""

    @property
    def account(self) -> Account:
        return None

    @property
    def url(self) -> str:
        return self.url_template.format(host=system.HOST, **self._state())

    @property
    def pid(self) -> int:
        pid: int = self._state()["pid"]
        return pid

    @property
    def running(self) -> bool:
        try:
            with self._alive_file.open() as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        except FileNotFoundError:
            pass
        return False

    def start(self) -> bool:
        """Returns once the server serves, on its earlier port if that is free. False if it already ran."""
        with system.locked(self._change_lock):
            if self.running:
                return False
            home = self._home()
            if not system.is_free(self._state()["port"]):
                self._remember(port=system.free_port())
            process = self._spawn(home)
            _wait_until(lambda: self._ready() or process.returncode is not None, START_SECONDS)
            if not self._ready():
                self._end(signal.SIGKILL)
                log = system.last_lines(self.log.read_text())
                raise ServiceError(f"{self.name} did not start. {self.log} ends:\n{log}")
            return True

    def stop(self, crash: bool = False) -> None:
        """Returns once the server has gone. With `crash` it gets no time to say goodbye to its clients."""
        with system.locked(self._change_lock):
            if not (self._end(signal.SIGKILL if crash else self.stop_signal) or self._end(signal.SIGKILL)):
                raise ServiceError(f"{self.name} (process {self.pid}) did not stop")

    def erase(self) -> None:
        """Stops the server and deletes its data."""
        self.stop()
        system.discard(self.folder / "home")

    def _home(self) -> Path:
        home = system.usable_folder(self.folder / "home", self.account)
        if not (home / "initialised").exists():
            system.discard(self.folder / "home")
            home = system.usable_folder(self.folder / "home", self.account)
            home.chmod(0o700)
            system.hand_over(home, self.account)
            password = secrets.token_hex(12)
            self.initialise(home, password)
            self._remember(password=password, port=system.free_port())
            (home / "initialised").touch()
        return home

    def _spawn(self, home: Path) -> subprocess.Popen[bytes]:
        command = self.command(home, self._state()["port"])
        with self.log.open("w") as log, self._alive_file.open("a") as alive:
            fcntl.flock(alive, fcntl.LOCK_EX)
            process = subprocess.Popen(
                command,
                cwd=home,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[alive.fileno()],
                start_new_session=True,
                **system.switch_to(self.account),
            )
        self._remember(pid=process.pid)
        threading.Thread(target=process.wait, daemon=True).start()
        return process

    def _ready(self) -> bool:
        return self.ready_message.encode() in self.log.read_bytes()

    def _end(self, how: signal.Signals) -> bool:
        if self.running:
            with suppress(ProcessLookupError):
                os.kill(self.pid, how)
        return _wait_until(lambda: not self.running, STOP_SECONDS)

    def _state(self) -> dict[str, Any]:
        return json.loads(self._state_file.read_text()) if self._state_file.exists() else {}

    def _remember(self, **changes: object) -> None:
        system.write_private(self._state_file, json.dumps(self._state() | changes))


def _wait_until(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True
