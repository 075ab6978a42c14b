"""PostgreSQL and MySQL through Trino, which hands them the mediator's own SQL by way of `system.query`.

A connector maps types in its own way, and pushes Trino's comparisons into collations. So each column
comes out as a plain number or as bytes, about which no two databases disagree, and gets its type in Trino.
"""

import re
from contextlib import aclosing
from typing import Any, ClassVar

from mediator.execute.leaves import at_least_one
from mediator.execute.trino.route import TRINO, MisfitError, Reading, Route, has_opaque_view
from mediator.native.sql.postgresql import MICROSECONDS
from mediator.native.sql.translator import SqlTranslator
from mediator.native.sql.trino_values import FROM_NUMBER, arrived, quoted
from mediator.plan.catalogue import Field
from mediator.plan.nodes import Fragment, Group, Scan
from mediator.plan.parameters import Arguments
from mediator.plan.scalars import Column
from mediator.sources.sql.source import SqlSource
from mediator.sources.sql.tables import ColumnTable
from mediator.terms.types import DOUBLE, TEXT, Type

_NOT_PLAIN = re.compile(r"[^A-Za-z0-9 _:/.#<>@%,=+-]")


class _Relational(Route):
    source: SqlSource
    outputs: ClassVar[dict[str, str]]
    """By type name, or "*": the value as `arrived` takes it, with a text as its bytes."""
    settings: ClassVar[dict[str, tuple[str, str]]]
    """What a statement's meaning depends on: SQL that shows it, and what to do if Trino's differs."""

    def literal(self, value: Any) -> str:
        """For a parameter's value, as the source's own adapter gets it."""
        return str(value)

    def _output(self, sql: str, type: Type) -> str:
        return self.outputs.get(type.name, self.outputs["*"]).format(sql)

    def reading(self, fragment: Fragment) -> Reading | None:
        translator = SqlTranslator(self.source.translator.dialect, self._output)
        query = translator.translate(*at_least_one(fragment.plan, fragment.header))

        def column(place: int, type: Type) -> str:
            if type == DOUBLE:  # a product is not handed to the source, whose NaN may be a number
                return f"(c{place} * 1e0) AS c{place}"
            sql = f"CAST(c{place} AS bigint)" if type.name in FROM_NUMBER else f"from_utf8(c{place})"
            return f"{arrived(sql, type)} AS c{place}"

        columns = ", ".join(column(*pair) for pair in enumerate(query.types))

        def around(native: str) -> str:
            function = f"{TRINO.quote(self.catalogue)}.system.query(query => {quoted(native)})"
            return f"SELECT {columns} FROM TABLE({function})"

        return Reading(
            around(query.text),
            lambda arguments: around(
                query.filled([self.literal(arguments.value(x)) for x in query.parameters])
            ),
        )

    async def verify(self) -> None:
        name = self.source.config.name
        header = tuple(Column(TEXT, Field(sql, TEXT, computed=True)) for sql, _ in self.settings.values())
        fragment = Fragment(name, Scan(ColumnTable(name, "", "(SELECT 1 AS one)", ()), header), header)
        reading = _Relational.reading(self, fragment)
        assert reading
        (theirs,) = await self.client.rows(reading.sql(Arguments()))
        async with aclosing(
            self.source.run(self.source.translator.translate(fragment.plan, header), Arguments(), None)
        ) as rows:
            (ours,) = [row.values() async for batch in rows for row in batch.to_pylist()]
        for (setting, (_, remedy)), own, other in zip(self.settings.items(), ours, theirs, strict=True):
            if own != other:
                raise MisfitError(f"its {setting} is '{other}', and the source's is '{own}'; {remedy}")


def _escaped(match: re.Match[str]) -> str:
    return f"\\U{ord(match[0]):08X}"


_FINITE = "CASE WHEN isfinite({{0}}) THEN {0} END"
_BYTES = "convert_to({0}::text, 'UTF8')"
_LOGIN = "give the catalogue the source's own {}"
_ZONE = "start Trino's Java in the source's zone, or add ?{}= with Trino's zone to the source's URL"


class PostgreSql(_Relational):
    outputs: ClassVar = {
        "*": _BYTES,
        "int": "({0})::int8",
        "double": "({0})::float8",
        "bool": "({0})::int4::int8",
        "decimal": _BYTES.format("NULLIF(({0})::numeric, 'NaN')"),
        "binary": _BYTES.format("encode({0}, 'hex')"),
        "date": _FINITE.format("({0} - DATE '1970-01-01')::int8"),
        "time": MICROSECONDS,
        **dict.fromkeys(("timestamp", "instant"), _FINITE.format(MICROSECONDS)),
    }
    settings: ClassVar = {
        "database": ("current_database()::text", _LOGIN.format("database")),
        "user": ("current_user::text", _LOGIN.format("user, since row security may tell them apart")),
        "search path": ("current_schemas(false)::text", "set currentSchema in its connection-url"),
        "time zone": (
            "concat_ws(' ', to_timestamp(0), to_timestamp(1720000000), to_timestamp(1736000000))",
            _ZONE.format("timezone"),
        ),
        "intervalstyle": (
            "current_setting('intervalstyle')",
            "add options=-c%20intervalstyle=iso_8601 to its connection-url",
        ),
        "standard_conforming_strings": (
            "current_setting('standard_conforming_strings')",
            "add -c%20standard_conforming_strings=on to the options of its connection-url",
        ),
        "precision": ("(0.1::float8 + 0.2::float8)::text", "set extra_float_digits to 1 for its user"),
    }

    def literal(self, value: Any) -> str:
        """The dialect casts each parameter. All but plain characters are escaped, so none is ever syntax."""
        if isinstance(value, tuple | list):
            return f"ARRAY[{', '.join(map(self.literal, value))}]"
        text = "\\x" + value.hex() if isinstance(value, bytes) else str(value)
        return f"E'{_NOT_PLAIN.sub(_escaped, text)}'"


_VARIABLE = "add sessionVariables={} to its connection-url"


class MySql(_Relational):
    outputs: ClassVar = {
        "*": "CAST({0} AS BINARY)",
        "int": "CAST({0} AS SIGNED)",
        "bool": "CAST(({0}) <> 0 AS SIGNED)",
        "double": "({0} + 0e0)",  # as text it would be cut to 22 characters
        "binary": "CAST(HEX({0}) AS BINARY)",
        "date": "DATEDIFF({0}, DATE'1970-01-01')",
        "time": "((HOUR({0}) * 60 + MINUTE({0})) * 60 + SECOND({0})) * 1000000 + MICROSECOND({0})",
        **dict.fromkeys(
            ("timestamp", "instant"), "TIMESTAMPDIFF(MICROSECOND, TIMESTAMP'1970-01-01 00:00:00', {0})"
        ),
    }
    settings: ClassVar = {
        "user": ("SUBSTRING_INDEX(CURRENT_USER(), '@', 1)", _LOGIN.format("user")),
        "time zone": (
            "CONCAT_WS(' ', FROM_UNIXTIME(86400), FROM_UNIXTIME(1720000000), FROM_UNIXTIME(1736000000))",
            _ZONE.format("time_zone"),
        ),
        # The driver adds that mode, which only concerns writing.
        "sql_mode": (
            "TRIM(BOTH ',' FROM REPLACE(CONCAT(@@sql_mode, ','), 'STRICT_TRANS_TABLES,', ''))",
            _VARIABLE.format("sql_mode='...'"),
        ),
        "collation": ("@@collation_connection", "set connectionCollation in its connection-url"),
        "sql_select_limit": ("CONCAT(@@sql_select_limit)", _VARIABLE.format(f"sql_select_limit={2**64 - 1}")),
    }

    def reading(self, fragment: Fragment) -> Reading | None:
        """The connector has no default database, and would not notice that a GROUP_CONCAT was cut short."""
        groups = (node for node in fragment.plan.walk() if isinstance(node, Group))
        concatenates = any(
            x.function == "GROUP_CONCAT" for group in groups for x in group.aggregates.values()
        )
        return None if concatenates or has_opaque_view(fragment.plan) else super().reading(fragment)

    async def verify(self) -> None:
        await super().verify()
        function = f"{TRINO.quote(self.catalogue)}.system.query(query => 'SELECT VERSION() AS version')"
        if "MariaDB" in str(await self.client.rows(f"SELECT * FROM TABLE({function})")):
            raise MisfitError("it is MariaDB, which cuts sorts and recursion short in Trino's sessions")
