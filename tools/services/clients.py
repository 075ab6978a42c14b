"""Installs the real clients that tests run: Chromium, Comunica and Jena. As a command, all three at once."""

import os
import shutil
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.services.programs import HERE, from_maven, from_npm, java_home
from tools.services.system import run


def chromium() -> str | None:
    """The machine's own. Root gets Debian's, and anyone else Playwright's, for which this gives None."""
    for name in ("chromium", "chromium-browser", "google-chrome"):
        if found := shutil.which(name):
            return found
    sys.stderr.write("Installing chromium\n")
    if os.geteuid() == 0 and Path("/etc/debian_version").exists():
        unattended = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
        run(["apt-get", "update"], env=unattended)
        run(["apt-get", "install", "--yes", "--no-install-recommends", "chromium"], env=unattended)
    else:
        run([sys.executable, "-m", "playwright", "install", "--only-shell", "chromium"])
    return shutil.which("chromium")


def comunica() -> Path:
    """The folder from which Node.js finds it."""
    return from_npm("comunica", "@comunica/query-sparql@5.4.1")


def jena() -> list[str]:
    """The command `arq`."""
    jars = from_maven("jena", HERE / "jena.pom.xml") / "*"
    return [str(java_home() / "bin" / "java"), "-XX:TieredStopAtLevel=1", "-cp", str(jars), "arq.sparql"]


if __name__ == "__main__":
    with ThreadPoolExecutor() as threads:
        installers: list[Callable[[], object]] = [chromium, comunica, jena]
        list(threads.map(lambda install: install(), installers))
