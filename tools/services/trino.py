"""Trino: a coordinator that runs no task, and a worker. Tests add the catalogues, with CREATE CATALOG."""

import hashlib
import secrets
import shutil
import signal
from collections.abc import Iterable, Mapping
from pathlib import Path
from urllib.parse import urlsplit

from tools.services import programs
from tools.services.server import Server
from tools.services.system import HOST, Command, ServiceError, free_port, write_private

USER = "mediator"
_PLUGINS = ("postgresql", "mysql", "mongodb", "memory", "tpch", "password-authenticators")
# Quick to start and small, rather than fast.
_JAVA_OPTIONS = "-Xms256m -Xmx2g -Xss8m -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256M"
_HASH_ROUNDS = 1000


def write_properties(file: Path, settings: Mapping[str, object]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    write_private(file, "".join(f"{key}={value}\n" for key, value in settings.items()))


def node(
    home: Path, port: int, plugins: Iterable[str], settings: Mapping[str, object], java_options: str
) -> Command:
    """Configures a node that listens on the loopback address only, and gives its command."""
    prefix = programs.from_conda("trino", "trino-server")
    installed = prefix / "opt" / "trino-server"
    shutil.rmtree(home / "plugin", ignore_errors=True)
    (home / "plugin").mkdir(parents=True)
    for name in set(plugins):
        (home / "plugin" / name).symlink_to(installed / "plugin" / name)
    quiet = dict.fromkeys(("io.trino", "io.airlift", "Bootstrap", "org.mongodb"), "WARN") | {
        "org.glassfish": "ERROR"
    }
    write_properties(home / "log.properties", quiet | {"io.trino.server.Server": "INFO"})
    own = {
        "node.bind-ip": HOST,
        "node.internal-address": HOST,
        "http-server.http.port": port,
        "http-server.log.enabled": "false",
        "discovery.uri": f"http://{HOST}:{port}",
        "plugin.dir": home / "plugin",
    }
    write_properties(home / "config.properties", {**own, **settings})
    return [
        prefix / "lib" / "jvm" / "bin" / "java",
        *java_options.split(),
        *("-Djdk.attach.allowAttachSelf=true", "-Dfile.encoding=UTF-8", "-cp", f"{installed}/lib/*"),
        *(f"-Dconfig={home}/config.properties", f"-Dlog.levels-file={home}/log.properties"),
        "io.trino.server.TrinoServer",
    ]


def _member(coordinator: str) -> dict[str, object]:
    """What all nodes of the cluster at this URL have in common."""
    url = urlsplit(coordinator)
    return {
        "node.environment": "test",
        "discovery.uri": f"http://{HOST}:{url.port}",
        "internal-communication.shared-secret": hashlib.sha256(coordinator.encode()).hexdigest(),
        "catalog.management": "dynamic",
        "query.max-memory-per-node": "1GB",
    }


class Trino(Server):
    """`url` needs no password. `secure_url` is the same server with TLS and a password."""

    name = "trino"
    url_template = f"trino://{USER}@{{host}}:{{port}}"
    ready_message = "SERVER STARTED"
    stop_signal = signal.SIGKILL  # it keeps no data

    @property
    def secure_url(self) -> str:
        state, authority = self._state(), self.folder / "home" / "ca.pem"
        return f"trino+https://{USER}:{state['password']}@{HOST}:{state['tls_port']}?ssl_ca={authority}"

    def initialise(self, home: Path, password: str) -> None:
        import trustme

        authority = trustme.CA()
        authority.cert_pem.write_to_path(home / "ca.pem")
        authority.issue_cert(HOST).private_key_and_cert_chain_pem.write_to_path(home / "server.pem")
        salt = secrets.token_bytes(16)
        digest = hashlib.pbkdf2_hmac("sha1", password.encode(), salt, _HASH_ROUNDS)
        (home / "passwords").write_text(f"{USER}:{_HASH_ROUNDS}:{salt.hex()}:{digest.hex()}\n")
        authenticator = {"password-authenticator.name": "file", "file.password-file": home / "passwords"}
        write_properties(home / "etc" / "password-authenticator.properties", authenticator)

    def command(self, home: Path, port: int) -> Command:
        self._remember(tls_port=free_port())
        settings = {
            "coordinator": "true",
            "node-scheduler.include-coordinator": "false",
            "catalog.store": "memory",
            "http-server.https.enabled": "true",
            "http-server.https.port": self._state()["tls_port"],
            "http-server.https.keystore.path": home / "server.pem",
            "http-server.authentication.type": "PASSWORD",
            "http-server.authentication.allow-insecure-over-http": "true",
            "query.remote-task.max-error-duration": "10s",  # or a dead worker is awaited for 5 minutes
            "query.max-history": 20,
            "query.min-expire-age": "20s",
        }
        return node(home, port, _PLUGINS, _member(self.url) | settings, _JAVA_OPTIONS)


class TrinoWorker(Server):
    name = "trino-worker"
    url_template = "http://{host}:{port}"
    ready_message = Trino.ready_message
    stop_signal = Trino.stop_signal

    def initialise(self, home: Path, password: str) -> None:
        """It has neither accounts nor data."""

    def command(self, home: Path, port: int) -> Command:
        if not (coordinator := Trino(self.folder.parent)).running:
            raise ServiceError(f"{self.name} needs {coordinator.name} to be running")
        return node(home, port, _PLUGINS, _member(coordinator.url) | {"coordinator": "false"}, _JAVA_OPTIONS)
