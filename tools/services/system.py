"""What the servers need from the operating system: locks, ports, accounts and folders."""

import fcntl
import os
import pwd
import random
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

HOST = "127.0.0.1"
DEFAULT_FOLDER = Path(__file__).resolve().parents[2] / ".services"
# Below the ports of outgoing connections, one of which could otherwise take a stopped server's port.
PORTS = range(20_000, 32_000)
# conda's binaries have room for a prefix of 255 bytes.
LONGEST_PATH = 200

Command = Sequence[str | Path]
Account = pwd.struct_passwd | None  # None is the current user


class ServiceError(Exception):
    """A server could not be installed, started or stopped."""


@contextmanager
def locked(path: Path, mode: int = fcntl.LOCK_EX) -> Iterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        fcntl.flock(file, mode)
        yield


def is_free(port: int) -> bool:
    try:
        socket.create_server((HOST, port)).close()
    except OSError:
        return False
    return True


def free_port() -> int:
    return next(filter(is_free, random.SystemRandom().sample(PORTS, 1000)))


def switch_to(account: Account) -> dict[str, Any]:
    """The arguments that make `subprocess` run a command under an account."""
    return {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []} if account else {}


def hand_over(path: Path, account: Account) -> None:
    if account:
        os.chown(path, account.pw_uid, account.pw_gid)


def run(command: Command, account: Account = None, **options: Any) -> None:
    """Runs a command, showing its output only if it fails."""
    done = subprocess.run(command, capture_output=True, text=True, **switch_to(account), **options)
    if done.returncode:
        raise ServiceError(f"{command[0]} failed:\n{last_lines(done.stdout + done.stderr)}")


def last_lines(text: str) -> str:
    return "\n".join(text.splitlines()[-25:])


def write_private(path: Path, text: str) -> None:
    """Replaces a file in one step with one that only its owner can read."""
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as file:
        file.write(text)
    Path(file.name).replace(path)


def usable_folder(path: Path, account: Account) -> Path:
    """Creates a folder that the account can reach, and returns its real path.

    Where `path` is too long, or lies under a folder that the account may not enter, it becomes a link to a
    new folder in /var/tmp. That leaves the permissions of the user's own folders alone.
    """
    if path.is_dir() and _suits(path.resolve(), account):
        return path.resolve()
    discard(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if _suits(path.parent.resolve(), account):
        path.mkdir()
    else:
        path.symlink_to(tempfile.mkdtemp(prefix=f"mediator-{path.name}-", dir="/var/tmp"))
    path.chmod(0o755)
    return path.resolve()


def discard(path: Path) -> None:
    """Removes what `usable_folder` made."""
    if path.is_dir():
        shutil.rmtree(path.resolve())
    path.unlink(missing_ok=True)


def _suits(folder: Path, account: Account) -> bool:
    if len(bytes(folder)) > LONGEST_PATH:
        return False
    return not account or subprocess.call(["test", "-x", folder], **switch_to(account)) == 0
