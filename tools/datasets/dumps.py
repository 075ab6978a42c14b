"""Runs SQL scripts and the output of pg_dump and mysqldump, without the servers' clients."""

import io
import re

from tools.datasets.connections import mysql, postgresql, wait

_COPY = re.compile(r"^(COPY .*? FROM stdin);\n((?:.*\n)*?)\\\.\n", re.MULTILINE)
_COPIED = re.compile(r'COPY (?:(\w+)\.)?"?([\w-]+)')
# Commands of psql, roles that this server lacks, and a setting that PostgreSQL no longer has.
_FOREIGN = re.compile(
    r"^(?:\\|GRANT |REVOKE |COMMENT ON EXTENSION |SET default_with_oids |ALTER .* OWNER TO ).*", re.MULTILINE
)


def restore(url: str, script: str) -> None:
    wait(_restore_mysql(url, script) if url.startswith("mysql") else _restore_postgresql(url, script))


async def _restore_postgresql(url: str, script: str) -> None:
    parts = _COPY.split(script)
    async with postgresql(url) as connection:
        await connection.execute(_FOREIGN.sub("", parts[0]))
        for copy, rows, statements in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
            schema, table = _COPIED.findall(copy)[0]
            await connection.copy_to_table(
                table, schema_name=schema or None, source=io.BytesIO(rows.encode())
            )
            # The driver fails on a script that is all comments.
            await connection.execute(_FOREIGN.sub("", statements) + "\nSELECT")


async def _restore_mysql(url: str, script: str) -> None:
    async with mysql(url) as cursor:
        await cursor.execute(f"SET sql_notes = 0; {script}")
        while await cursor.nextset():
            pass
