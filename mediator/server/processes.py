"""Listen on a port, and keep one or several workers serving it."""

import ipaddress
import multiprocessing
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from tempfile import TemporaryDirectory

from mediator.config import Config
from mediator.errors import ConfigError, MediatorError
from mediator.loops import run
from mediator.server.logs import log, start_log
from mediator.server.peers import Team


def serve(config: Config, host: str, port: int, workers: int, ready: Callable[[str], None]) -> None:
    """Serve until SIGTERM or Ctrl-C. `ready` gets the endpoint's URL once every worker can answer."""
    start_log()
    with ExitStack() as stack:
        listeners = [stack.enter_context(listener) for listener in listen(config, host, port, workers)]
        address, port = listeners[0].getsockname()[:2]
        address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
        scheme = "https" if config.server.tls_certificate else "http"
        url = f"{scheme}://{f'[{address}]' if ':' in address else address}:{port}/sparql"
        if workers == 1:
            _work(config, listeners[0], lambda: ready(url))
        else:
            with suppress(KeyboardInterrupt), TemporaryDirectory(prefix="mediator-") as folder:
                _supervise(config, listeners, lambda: ready(url), Path(folder))


def listen(config: Config, host: str, port: int, count: int = 1) -> list[socket.socket]:
    """A listening socket for each worker."""
    try:
        found = socket.getaddrinfo(host or "0.0.0.0", port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda info: info[0] != socket.AF_INET)
        check_listening(config, str(address[0]))
        first = socket.create_server(address, family=family)
        if count == 1 or sys.platform != "linux":
            return [first] * count
        # Linux deals connections out evenly over sockets that share a port. The first proved it to be free.
        with first:
            address = first.getsockname()
        return [socket.create_server(address, family=family, reuse_port=True) for _ in range(count)]
    except (OSError, UnicodeError) as error:
        cause = os.strerror(number) if (number := getattr(error, "errno", 0) or 0) > 0 else "unknown host"
        raise MediatorError(f"can't listen on {host}, port {port}: {cause}") from None


def check_listening(config: Config, address: str) -> None:
    if not (config.users or config.server.public or ipaddress.ip_address(address).is_loopback):
        raise ConfigError(
            f"{config.path}: serving on {address} would let other machines read all the data; "
            "add [users.NAME] with a token, or public = true under [server]"
        )


def _work(
    config: Config, listener: socket.socket, ready: Callable[[], None], team: Team | None = None
) -> None:
    from mediator.server.worker import work  # a supervisor has no need of the engine

    run(work(config, listener, ready, team))


def _supervise(
    config: Config, listeners: list[socket.socket], ready: Callable[[], None], folder: Path
) -> None:
    """Replace a worker that dies. If one can't start, all stop."""
    context = multiprocessing.get_context("spawn")
    workers: dict[Connection, tuple[BaseProcess, int]] = {}
    starting: set[Connection] = set()
    newcomers: set[Connection] = set()  # they may have missed a reload while they were starting

    def start(number: int, config: Config) -> Connection:
        ours, theirs = context.Pipe()
        peer = None if sys.platform == "win32" else folder / str(number)
        with theirs:
            process = context.Process(target=_supervised, args=(config, listeners[number], theirs, peer))
            process.start()
        starting.add(ours)
        workers[ours] = process, number
        return ours

    def await_start(pipe: Connection) -> Connection:
        _await_start(pipe)
        starting.remove(pipe)
        return pipe

    def reload(pipes: Iterable[Connection]) -> None:
        for pipe in (workers.keys() & pipes) - starting:  # until it is ready, the signal would kill it
            if pid := workers[pipe][0].pid:
                os.kill(pid, signal.SIGHUP)

    try:
        for pipe in [start(number, config) for number in range(len(listeners))]:
            await_start(pipe)
        if sys.platform != "win32":
            signal.signal(signal.SIGHUP, lambda *_: reload(workers))
        ready()
        while True:
            readable = wait(list(workers))
            for pipe in [pipe for pipe in workers if pipe in readable]:
                try:
                    config = pipe.recv()  # after a reload; a new worker must not let in a removed user
                except (EOFError, ConnectionError):
                    process, number = workers.pop(pipe)
                    process.join()
                    pipe.close()
                    log.warning("a worker ended with status %s; starting another", process.exitcode)
                    newcomers.add(await_start(start(number, config)))
                else:
                    if sys.platform != "win32":
                        reload(newcomers - {pipe})
                    newcomers.clear()
    finally:
        for listener in listeners:  # or it would take connections that no worker accepts
            listener.close()
        for pipe in workers:
            pipe.close()
        for process, _ in workers.values():
            process.join()


def _await_start(pipe: Connection) -> None:
    try:
        failure = pipe.recv()
    except EOFError:
        failure = "a worker ended while it was starting"
    if failure:
        raise MediatorError(failure)


def _supervised(config: Config, listener: socket.socket, pipe: Connection, peer: Path | None) -> None:
    """A worker's process. It stops when the pipe closes, so it never outlives even a killed supervisor."""

    def stop_with_supervisor() -> None:
        wait([pipe])
        os.kill(os.getpid(), signal.SIGTERM)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":  # the supervisor tells it of a reload once it is ready
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
    threading.Thread(target=stop_with_supervisor, daemon=True).start()
    start_log()
    with suppress(BrokenPipeError):
        try:
            _work(config, listener, lambda: pipe.send(None), Team(peer, pipe.send))
        except MediatorError as error:
            pipe.send(str(error))
