"""The NPD benchmark on PostgreSQL: its data, mappings, ontology and 31 queries."""

import gzip
from contextlib import suppress
from pathlib import Path

import asyncpg

from tools.datasets.connections import postgresql, wait
from tools.datasets.dumps import restore
from tools.datasets.files import public, unpacked


def _specification() -> Path:
    return unpacked("obda-examples/npd/npd-spec.tar.gz") / "npd-spec"


def obda() -> Path:
    return _specification() / "mappings/postgres/npd-v2-ql.obda"


def r2rml() -> Path:
    return _specification() / "mappings/postgres/npd-v2-ql.r2rml"


def ontology() -> Path:
    return _specification() / "npd-v2-ql.owl"


def queries() -> dict[str, str]:
    """`q1` to `q31`. Three use `xsd:` without declaring it, and get the declaration."""
    xsd = "PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>\n"
    texts = {f"q{int(file.stem)}": file.read_text() for file in sorted(_specification().glob("queries/*.rq"))}
    return {name: text if "PREFIX xsd:" in text else xsd + text for name, text in texts.items()}


def load(url: str) -> None:
    """Fills an empty database from the dump, with the indexes and those foreign keys that hold."""
    restore(url, gzip.decompress(public("obda-examples/npd/npd-postgresql.sql.gz").read_bytes()).decode())
    wait(_add_keys(url))


async def _add_keys(url: str) -> None:
    async with postgresql(url) as connection:
        for line in (_specification() / "schema/npd-fkeys.psql").read_text().splitlines():
            if line.startswith(("ALTER TABLE", "CREATE INDEX")):
                with suppress(asyncpg.ForeignKeyViolationError, asyncpg.InvalidForeignKeyError):
                    await connection.execute(line)
        await connection.execute("VACUUM ANALYZE")
