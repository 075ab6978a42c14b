"""The NPD benchmark on PostgreSQL: its data, mappings, ontology and 31 queries."""

import asyncio
import gzip
import io
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import asyncpg

from tools.datasets.files import public, unpacked

_COPY = re.compile(rb'^COPY "?(\w+)"? \(.*?\) FROM stdin;\n((?:.*\n)*?)\\\.\n', re.MULTILINE)
_DEFINITION = re.compile(r"^(?:CREATE SEQUENCE|CREATE TABLE|ALTER TABLE ONLY) [^;]*;", re.MULTILINE)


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
    with ThreadPoolExecutor(1) as thread:  # the caller's thread may have a running event loop
        thread.submit(asyncio.run, _load(url)).result()


async def _load(url: str) -> None:
    dump = gzip.decompress(public("obda-examples/npd/npd-postgresql.sql.gz").read_bytes())
    before, *copies = _COPY.split(dump)
    connection = await asyncpg.connect(url)
    try:
        await connection.execute("\n".join(_DEFINITION.findall(before.decode())))
        for name, rows in zip(copies[::3], copies[1::3], strict=True):
            await connection.copy_to_table(name.decode(), source=io.BytesIO(rows))
        await connection.execute("\n".join(_DEFINITION.findall(copies[-1].decode())))
        for line in (_specification() / "schema/npd-fkeys.psql").read_text().splitlines():
            if line.startswith(("ALTER TABLE", "CREATE INDEX")):
                with suppress(asyncpg.ForeignKeyViolationError, asyncpg.InvalidForeignKeyError):
                    await connection.execute(line)
        await connection.execute("VACUUM ANALYZE")
    finally:
        await connection.close()
