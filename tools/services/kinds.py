"""How each server is installed and tuned: durability is traded for speed, and semantics stay the default."""

import os
import pwd
import signal
from pathlib import Path

from tools.services import programs
from tools.services.server import Server
from tools.services.system import HOST, Account, Command, hand_over, run


class PostgreSQL(Server):
    name = "postgresql"
    url_template = "postgresql://mediator:{password}@{host}:{port}/scratch"
    ready_message = "database system is ready to accept connections"
    stop_signal = signal.SIGINT  # SIGTERM would wait for clients to leave

    @property
    def account(self) -> Account:
        """PostgreSQL refuses to run as root."""
        return pwd.getpwnam("nobody") if os.geteuid() == 0 else None

    def initialise(self, home: Path, password: str) -> None:
        secret = home / "password"
        secret.write_text(password)
        hand_over(secret, self.account)
        login = ["--username=mediator", f"--pwfile={secret}", "--auth=scram-sha-256"]
        # A linguistic collation, as on most real servers. ICU's needs no locale on the machine.
        locale = ["--encoding=UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en-US"]
        run([self._program("initdb"), "--no-sync", *login, *locale, "data"], self.account, cwd=home)
        secret.unlink()
        single_user: Command = [self._program("postgres"), "--single", "-F", "-D", "data", "postgres"]
        run(single_user, self.account, cwd=home, input="CREATE DATABASE scratch\n")

    def command(self, home: Path, port: int) -> Command:
        return [
            self._program("postgres"),
            *("-D", "data"),
            f"--listen_addresses={HOST}",
            f"--port={port}",
            "--unix_socket_directories=",
            "--max_connections=300",
            "--shared_buffers=512MB",
            "--work_mem=32MB",
            "--maintenance_work_mem=256MB",
            "--dynamic_shared_memory_type=mmap",  # containers have little /dev/shm
            "--fsync=off",
            "--synchronous_commit=off",
            "--full_page_writes=off",
            "--wal_level=minimal",
            "--max_wal_senders=0",
        ]

    def _program(self, name: str) -> Path:
        return programs.from_conda(self.name, "postgresql 18.*", account=self.account) / "bin" / name


class MySQL(Server):
    name = "mysql"
    url_template = "mysql://mediator:{password}@{host}:{port}/scratch"
    ready_message = "ready for connections"

    def initialise(self, home: Path, password: str) -> None:
        script = home / "init.sql"
        script.write_text(
            "CREATE DATABASE scratch;\n"
            f"CREATE USER mediator IDENTIFIED BY '{password}';\n"
            "GRANT ALL ON *.* TO mediator WITH GRANT OPTION;\n"
            "ALTER USER root@localhost ACCOUNT LOCK;\n"
        )
        run([*self._mysqld(home), "--initialize-insecure", f"--init-file={script}"], cwd=home)
        script.unlink()

    def command(self, home: Path, port: int) -> Command:
        return [
            *self._mysqld(home),
            f"--bind-address={HOST}",
            f"--port={port}",
            "--socket=mysql.sock",  # relative, since a socket's path has at most 107 bytes
            "--mysqlx=OFF",
            "--max-connections=300",
            "--local-infile=ON",
            "--innodb-buffer-pool-size=1G",
            "--innodb-redo-log-capacity=256M",
        ]

    def _mysqld(self, home: Path) -> Command:
        prefix = programs.from_conda(self.name, "mysql-server 9.*")
        return [
            prefix / "bin" / "mysqld",
            "--no-defaults",
            *(["--user=root"] if os.geteuid() == 0 else []),
            f"--basedir={prefix}",
            f"--datadir={home / 'data'}",
            "--skip-log-bin",
            "--innodb-doublewrite=OFF",
            "--innodb-flush-log-at-trx-commit=2",
            "--innodb-flush-method=nosync",
        ]


class MongoDB(Server):
    name = "mongodb"
    url_template = "mongodb://{host}:{port}/scratch"
    ready_message = "Waiting for connections"

    def initialise(self, home: Path, password: str) -> None:
        (home / "data").mkdir()

    def command(self, home: Path, port: int) -> Command:
        return [
            programs.from_conda(self.name, "mongodb 8.0.*") / "bin" / "mongod",
            "--dbpath=data",
            f"--bind_ip={HOST}",
            f"--port={port}",
            "--nounixsocket",
            "--wiredTigerCacheSizeGB=1",
            "--setParameter=diagnosticDataCollectionEnabled=false",
            "--setParameter=enableTestCommands=1",  # fail points, for tests of faults
        ]


class Neo4j(Server):
    name = "neo4j"
    url_template = "bolt://neo4j:{password}@{host}:{port}"
    ready_message = "Started."

    def initialise(self, home: Path, password: str) -> None:
        (home / "neo4j.conf").touch()
        environment = os.environ | {"NEO4J_HOME": str(home), "NEO4J_CONF": str(home)}
        run(self._java("org.neo4j.cli.AdminTool", "dbms", "set-initial-password", password), env=environment)

    def command(self, home: Path, port: int) -> Command:
        settings = {
            "server.bolt.listen_address": f"{HOST}:{port}",
            "server.bolt.advertised_address": f"{HOST}:{port}",
            "server.http.enabled": "false",
            "server.memory.pagecache.size": "512m",
            "db.tx_log.preallocate": "false",
            "db.tx_log.rotation.retention_policy": "keep_none",
            "internal.dbms.bolt.netty_server_shutdown_quiet_period": "0",  # or stopping takes 10 s
            "dbms.usage_report.enabled": "false",
            "dbms.security.auth_lock_time": "0s",  # a test of wrong passwords must not lock others out
        }
        (home / "neo4j.conf").write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
        folders = f"--home-dir={home}", f"--config-dir={home}"
        return self._java("org.neo4j.server.CommunityEntryPoint", *folders, "--console-mode")

    def _java(self, *arguments: str) -> Command:
        jars = programs.from_maven(self.name, programs.HERE / "neo4j.pom.xml")
        opened = [
            f"--add-opens=java.base/{name}=ALL-UNNAMED" for name in ("java.nio", "java.io", "sun.nio.ch")
        ]
        java = programs.java_home() / "bin" / "java"
        return [java, "-Xms256m", "-Xmx2g", "-Dfile.encoding=UTF-8", *opened, "-cp", jars / "*", *arguments]
