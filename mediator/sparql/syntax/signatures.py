"""The functions that have a keyword."""

AGGREGATES = ("COUNT", "SUM", "AVG", "MIN", "MAX", "SAMPLE", "GROUP_CONCAT")
SYNONYMS = {"URI": "IRI", "ISURI": "ISIRI"}

_BY_ARITY = {
    (0, 0): "NOW RAND STRUUID UUID",
    (0, 1): "BNODE",
    (0, None): "COALESCE CONCAT",
    (1, 1): "ABS CEIL DATATYPE DAY ENCODE_FOR_URI FLOOR HOURS IRI ISBLANK ISIRI ISLITERAL ISNUMERIC ISURI "
    "LANG LCASE MD5 MINUTES MONTH ROUND SECONDS SHA1 SHA256 SHA384 SHA512 STR STRLEN TIMEZONE TZ UCASE "
    "URI YEAR",
    (2, 2): "CONTAINS LANGMATCHES SAMETERM STRAFTER STRBEFORE STRDT STRENDS STRLANG STRSTARTS",
    (2, 3): "REGEX SUBSTR",
    (3, 3): "IF",
    (3, 4): "REPLACE",
}
ARITIES: dict[str, tuple[int, int | None]] = {
    name: arity for arity, names in _BY_ARITY.items() for name in names.split()
}
"""The least and the greatest number of arguments."""
