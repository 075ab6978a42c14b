"""Installs the servers' programs, once for all the sets of servers of a checkout."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from tools.services.system import DEFAULT_FOLDER, Account, discard, locked, run, usable_folder

PROGRAMS = DEFAULT_FOLDER / "programs"
HERE = Path(__file__).parent


def from_conda(name: str, *specs: str, account: Account = None) -> Path:
    """The prefix that holds these conda-forge packages."""

    def install(prefix: Path) -> None:
        # A process of its own, because a umask can't be set for one thread.
        run([sys.executable, "-P", HERE / "conda.py", prefix, *specs], umask=0o022)

    return _installed(name, " ".join(specs), install, account)


def from_maven(name: str, pom: Path) -> Path:
    """The folder that holds the jars of a POM's runtime dependencies."""

    def install(folder: Path) -> None:
        maven = shutil.which("mvn") or from_conda("maven", "maven 3.9.*", "openjdk 21.*") / "bin" / "mvn"
        goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
        options = ["-DincludeScope=runtime", "-DoutputDirectory=lib", "-Dmdep.prependGroupId=true"]
        shutil.copy(pom, folder / "pom.xml")
        environment = os.environ | {"JAVA_HOME": str(java_home())}
        # Downloads stay out of ~/.m2, which Java looks for in the account's entry, whatever HOME says.
        command = [maven, "--batch-mode", "--quiet", "-Dmaven.repo.local=downloads", goal, *options]
        run(command, cwd=folder, env=environment)
        shutil.rmtree(folder / "downloads")

    return _installed(name, pom.read_text(), install) / "lib"


def from_npm(name: str, package: str) -> Path:
    """The folder whose `node_modules` holds the package."""

    def install(folder: Path) -> None:
        options = [
            "--prefix",
            str(folder),
            "--ignore-scripts",
            "--no-audit",
            "--no-fund",
            "--no-package-lock",
        ]
        run(["npm", "install", *options, package], env=node_environment())

    return _installed(name, package, install)


def node_environment() -> dict[str, str]:
    """With conda-forge's Node.js first on the path, since the machine's may be too old."""
    programs = from_conda("node", "nodejs 24.*") / "bin"
    return os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}


def java_home() -> Path:
    """The machine's Java if Neo4j supports it, and otherwise conda-forge's."""
    if java := shutil.which("java"):
        command = [java, "-XshowSettings:properties", "-version"]
        report = subprocess.run(command, capture_output=True, text=True).stderr
        properties = dict(re.findall(r"(\S+) = (.*)", report))
        if properties.get("java.specification.version") in ("17", "21"):
            return Path(properties["java.home"])
    return from_conda("java", "openjdk 21.*") / "lib" / "jvm"


def uninstall() -> None:
    for lock in PROGRAMS.glob("*.lock"):
        with locked(lock):
            discard(lock.with_suffix(""))


def _installed(name: str, wanted: str, install: Callable[[Path], None], account: Account = None) -> Path:
    with locked(PROGRAMS / f"{name}.lock"):
        folder = usable_folder(PROGRAMS / name, account)
        stamp = folder / "installed"
        # Installed programs know their own path, so a checkout that has moved installs them again.
        if not stamp.exists() or stamp.read_text() != f"{folder}\n{wanted}":
            sys.stderr.write(f"Installing {name}\n")
            discard(PROGRAMS / name)
            folder = usable_folder(PROGRAMS / name, account)
            install(folder)
            (folder / "installed").write_text(f"{folder}\n{wanted}")
        return folder
