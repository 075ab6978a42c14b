"""Ontop's endpoint and its `materialize`, from the installation that ONTOP_HOME names."""

import os
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks.queries import Graph
from benchmarks.systems.base import Running, System, finished, served
from tools.services.system import HOST, free_port, write_private

_DRIVERS = {"postgresql": "org.postgresql.Driver", "mysql": "com.mysql.cj.jdbc.Driver"}
JDBC_OPTIONS = {
    # Without the check, PostgreSQL would go on with a stopped peer's query while the next system is timed.
    "postgresql": "?sslmode=disable&options=-c%20client_connection_check_interval%3D1000",
    "mysql": "?sslMode=DISABLED&allowPublicKeyRetrieval=true",
}
_JAVA_OPTIONS = (
    "-Xmx2g",  # its own script gives it 512 MB
    f"-Dserver.address={HOST}",
    "-Dserver.tomcat.max-keep-alive-requests=-1",
)
_LOGGING = """<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder><pattern>%level %logger: %message%n</pattern></encoder>
  </appender>
  <root level="ERROR"><appender-ref ref="console"/></root>
</configuration>
"""


def program() -> Path | None:
    home = os.environ.get("ONTOP_HOME")
    return Path(home, "ontop") if home and Path(home, "ontop").is_file() else None


def server(graph: Graph, folder: Path, cap: float) -> System:
    def start() -> AbstractAsyncContextManager[Running]:
        port = free_port()
        command = [*_command("endpoint", graph, folder, cap), "--port", str(port), "--disable-portal-page"]
        return served(command, port, folder / "ontop.log", _environment(folder))

    return System("ontop", start, jvm=True)


async def materialize(graph: Graph, folder: Path, output: Path) -> float:
    command = [*_command("materialize", graph, folder, 0), "--format", "ntriples", "--output", str(output)]
    return await finished(command, folder / "ontop.log", _environment(folder))


def _command(verb: str, graph: Graph, folder: Path, cap: float) -> list[str]:
    (source,) = graph.sources
    url = urlsplit(source.url)
    settings = {
        "jdbc.url": f"jdbc:{url.scheme}://{url.hostname}:{url.port}{url.path}{JDBC_OPTIONS[url.scheme]}",
        "jdbc.driver": _DRIVERS[url.scheme],
        "jdbc.user": url.username,
        "jdbc.password": url.password,
        "jdbc.pool.initialSize": 8,
        "jdbc.pool.keepAlive": "true",  # or after one timeout, its connection fails every query
        "jdbc.fetchSize": 5000,
        "ontop.inferDefaultDatatype": "true",  # as R2RML says
        "ontop.query.defaultTimeout": round(cap),  # or the database would go on with an abandoned query
    }
    write_private(folder / "ontop.properties", "".join(f"{key}={value}\n" for key, value in settings.items()))
    files = ["--properties", str(folder / "ontop.properties"), "--mapping", str(source.mapping)]
    return [str(program()), verb, *files, *(["--ontology", str(graph.ontology)] if graph.ontology else [])]


def _environment(folder: Path) -> dict[str, str]:
    (folder / "logback.xml").write_text(_LOGGING)
    own = {"ONTOP_JAVA_ARGS": " ".join(_JAVA_OPTIONS), "ONTOP_LOG_CONFIG": str(folder / "logback.xml")}
    return dict(os.environ) | own
