"""A connection that only reads, never cuts a result short, and streams it."""

import secrets
from collections.abc import Sequence
from typing import Any

from mediator.sources.mysql.connecting import connect

_SETTINGS = (
    f"sql_select_limit = {2**64 - 1}, sql_big_selects = 1, sql_auto_is_null = 0, net_write_timeout = 86400, "
    f"group_concat_max_len = {2**29}, optimizer_search_depth = 0, "
    f"sort_buffer_size = CAST(GREATEST(@@sort_buffer_size, {2**23}) AS UNSIGNED)"
)
# With less memory for ranges, a long list of keys would silently become a scan.
_MYSQL = f"cte_max_recursion_depth = {2**32 - 1}, range_optimizer_max_mem_size = {2**28}"
_MARIADB = (
    f"max_recursive_iterations = {2**32 - 1}, default_regex_flags = '', in_predicate_conversion_threshold = 0"
)
_WHOLE_SORT_KEYS = f"max_sort_length = {2**23}, sort_buffer_size = {2**25}"
_LONGEST_WAIT_SECONDS = 86400
_CUT_SHORT = ("1260", "1301")


class Session:
    def __init__(self, connection: Any) -> None:
        self.connection = connection
        self.is_mariadb = "MariaDB" in connection.get_server_info()
        self._mark = f"/* mediator {secrets.token_hex(8)} */"

    @classmethod
    async def open(cls, url: str) -> "Session":
        """Values arrive as the server's text, or as bytes, for Arrow to convert."""
        session = cls(await connect(url, autocommit=True, conv={}))
        try:
            await session.connection.query(f"SET {_SETTINGS}, {_MARIADB if session.is_mariadb else _MYSQL}")
            await session.connection.query("SET SESSION TRANSACTION READ ONLY")
        except BaseException:
            session.close()
            raise
        return session

    def is_open(self) -> bool:
        return bool(self.connection.connected)

    def close(self) -> None:
        self.connection.close()

    async def rows(self, sql: str) -> Sequence[Any]:
        await self.connection.query(f"{self._mark} {sql}")
        return self.connection._result.rows or ()

    async def start(self, select: str, seconds: float | None, sorts_text: bool) -> None:
        """MariaDB sorts by a text's start only. Told to use all of it, it refuses what it has no room for."""
        seconds = seconds if seconds and seconds < _LONGEST_WAIT_SECONDS else None
        if self.is_mariadb:
            settings = [f"max_statement_time = {seconds:.3f}"] if seconds else []
            settings += [_WHOLE_SORT_KEYS] * sorts_text
            select = f"SET STATEMENT {', '.join(settings)} FOR {select}" if settings else select
        elif seconds:
            select = select.replace(
                "SELECT", f"SELECT /*+ MAX_EXECUTION_TIME({seconds * 1000 + 1:.0f}) */", 1
            )
        await self.connection.query(f"{self._mark} {select}", unbuffered=True)

    async def fetch(self, count: int) -> Sequence[Any]:
        """Fewer rows than that are the last. The driver's cursor would log warnings, which quote values."""
        result, rows = self.connection._result, list[Any]()
        while len(rows) < count and (row := await result._read_rowdata_packet_unbuffered()):
            rows.append(row)
            rows += result._take_pending_rows(count - len(rows))
        return rows

    def pause(self) -> None:
        """The driver would go on buffering all that the server sends."""
        if self.connection._transport:
            self.connection._transport.pause_reading()

    def resume(self) -> None:
        if self.connection._transport:
            self.connection._transport.resume_reading()

    async def cut_short(self) -> str:
        """After a result: the server's warning that it cut a text short, if any."""
        warnings = await self.rows("SHOW WARNINGS") if self.connection._result.warning_count else ()
        return next((message for _, code, message in warnings if code in _CUT_SHORT), "")

    async def stop(self, other: "Session") -> None:
        """Ends what a closed session still does. Its number alone might by now be another's."""
        number = other.connection.thread_id()
        running = (
            f"SELECT 1 FROM information_schema.PROCESSLIST WHERE ID = {number} AND INFO LIKE '{other._mark}%'"
        )
        if await self.rows(running):
            await self.rows(f"KILL {number}")
