"""Ontop lets a target name a column with its table, as `{p.id}`, and `SELECT *` repeat a column's name."""

import re

_NAME = r'(?:\w+|"[^"{}]+"|`[^`{}]+`)'
_PLACEHOLDER = re.compile(rf"(?<!\\)\{{((?:{_NAME}\.)*)({_NAME})\}}")
_STAR_OVER_JOIN = re.compile(
    r"\A(\s*SELECT\s+(?:DISTINCT\s+)?)\*(?=\s+FROM\s[^(']*?(?:,|\sJOIN\s))", re.IGNORECASE
)
_SET_OPERATION = re.compile(r"\b(?:UNION|INTERSECT|EXCEPT|ORDER\s+BY\s+[0-9])", re.IGNORECASE)


def with_plain_columns(target: str, source: str) -> tuple[str, str]:
    """A target and a source of the same meaning, in which each placeholder names one column of the source."""
    used = dict.fromkeys(table + column for table, column in _PLACEHOLDER.findall(target))
    if not used or not _STAR_OVER_JOIN.match(source) or _SET_OPERATION.search(source):
        return _PLACEHOLDER.sub(r"{\2}", target), source
    aliases = {name: f"column{number}" for number, name in enumerate(used, 1)}
    listed = ", ".join(f"{name} AS {alias}" for name, alias in aliases.items())
    return (
        _PLACEHOLDER.sub(lambda found: f"{{{aliases[found[1] + found[2]]}}}", target),
        _STAR_OVER_JOIN.sub(lambda found: found[1] + listed, source),
    )
