"""Quick ways through the usual values of a column of terms. Any other goes to the reference evaluator.

Each macro is NULL for a term that it can't be sure of.
"""

from mediator.native.sql.scalars import Scope
from mediator.plan import scalars as s
from mediator.plan.nodes import Aggregate
from mediator.plan.parameters import Const
from mediator.plan.scalars import Column, Op, Scalar
from mediator.terms import vocabulary as xsd
from mediator.terms.types import DATE, DOUBLE, TERM, TEXT

_DOUBLE = "regexp_full_match(text, '-?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,2})?')"
MACROS = {
    "quick_integer(kind, text)": (
        f"CASE WHEN kind = '{xsd.INTEGER}' AND regexp_full_match(text, '-?[0-9]{{1,18}}')"
        " THEN CAST(text AS BIGINT) END"
    ),
    "quick_decimal(kind, text)": (
        f"CASE WHEN kind = '{xsd.DECIMAL}' AND regexp_full_match(text, '-?[0-9]{{1,12}}([.][0-9]{{1,6}})?')"
        " THEN CAST(CAST(text AS DECIMAL(18, 6)) AS DECIMAL(38, 6)) END"
    ),
    "quick_double(kind, text)": (
        f"CASE WHEN kind = '{xsd.DOUBLE}' AND {_DOUBLE} THEN CAST(text AS DOUBLE) END"
    ),
    # Up to 15 digits, different decimals have different doubles, in the same order.
    "quick_number(kind, text)": (
        f"CASE WHEN CASE kind WHEN '{xsd.INTEGER}' THEN regexp_full_match(text, '-?[0-9]{{1,15}}')"
        f" WHEN '{xsd.DECIMAL}' THEN length(text) <= 15 AND regexp_full_match(text, '-?[0-9]+([.][0-9]+)?')"
        f" WHEN '{xsd.DOUBLE}' THEN {_DOUBLE} END THEN CAST(text AS DOUBLE) END"
    ),
    "quick_date(kind, text)": (
        f"CASE WHEN kind = '{xsd.DATE}' AND regexp_full_match(text, '[1-9][0-9]{{3}}-[0-9]{{2}}-[0-9]{{2}}')"
        " THEN TRY_CAST(text AS DATE) END"
    ),
    "quick_text(kind, text)": f"CASE WHEN kind = '{xsd.STRING}' THEN text END",
}
_KINDS = {
    "integer": xsd.INTEGER,
    "decimal": xsd.DECIMAL,
    "double": xsd.DOUBLE,
    "date": xsd.DATE,
    "text": xsd.STRING,
}
_LOW_DIGITS = 18
_SEARCHES = {"CONTAINS": "contains", "STRSTARTS": "starts_with", "STRENDS": "ends_with"}


def _whole_result(value: Scalar, scope: Scope) -> str | None:
    """Of arithmetic on terms, where they are integers. A product of two has at most 36 digits."""
    if not (isinstance(value, Op) and value.name in ("+", "-", "*") and value.type == TERM):
        return None
    a, b = (_quick("integer", x, scope) for x in value.args)
    return f"(CAST({a} AS HUGEINT) {value.name} {b})"


def _quick(what: str, value: Scalar, scope: Scope) -> str:
    if isinstance(value, Column) and value.type == TERM and what in _KINDS:  # twice as fast as splitting it
        term, kind = scope.write(value), _KINDS[what]
        quick = f"quick_{what}('{kind}', substr({term}, {len(kind) + 2}))"
        return f"CASE WHEN starts_with({term}, '{kind} ') THEN {quick} END"
    if what in ("number", "integer") and (whole := _whole_result(value, scope)):  # a macro would repeat it
        return f"CAST(TRY_CAST({whole} AS DECIMAL(15, 0)) AS {'DOUBLE' if what == 'number' else 'BIGINT'})"
    if value.type == TERM:
        return f"quick_{what}({scope.write(s.kind(value))}, {scope.write(s.text(value))})"
    if (value.type, what) in ((DOUBLE, "number"), (DATE, "date"), (TEXT, "text")):
        return f"nullif({scope.write(value)}, 'NaN')" if value.type == DOUBLE else scope.write(value)
    return _quick(what, s.as_term(value), scope)


def _family(value: Scalar) -> str | None:
    kind = s.kind(value) if value.type == TERM else Const(value.type.datatype, TEXT)
    families = {
        xsd.STRING: "text",
        xsd.DATE: "date",
        **dict.fromkeys((xsd.INTEGER, xsd.DECIMAL, xsd.DOUBLE), "number"),
    }
    return families.get(kind.value, "") if isinstance(kind, Const) else None


def quick_form(op: Op, scope: Scope) -> str | None:
    """Arithmetic, a comparison or a search of terms, NULL where the reference evaluator has to decide."""
    if whole := _whole_result(op, scope):
        return f"('{xsd.INTEGER} ' || CAST({whole} AS VARCHAR))"
    if op.name in _SEARCHES:
        return f"{_SEARCHES[op.name]}({', '.join(_quick('text', x, scope) for x in op.args)})"
    if op.name not in ("=", "<", "<="):
        return None
    families = {_family(x) for x in op.args} - {None} or {"number"}
    if len(families) > 1 or not (family := families.pop()):
        return None
    return f"({f' {op.name} '.join(_quick(family, x, scope) for x in op.args)})"


def _halves(number: str, scale: int) -> str:
    """The sums of a decimal's high and low digits, neither of which can overflow."""
    unit = 10 ** (_LOW_DIGITS - scale)
    wide = f"CAST({number} AS DECIMAL(38, {scale}))"
    low = f"({wide} % {unit})"
    high = f"SUM(CAST({wide} - {low} AS HUGEINT) // {unit}) || '{str(unit)[1:]}'"
    return f"['{xsd.DECIMAL} ' || {high}, '{xsd.DECIMAL} ' || SUM({low})]"


def few_terms(aggregate: Aggregate, scope: Scope) -> str | None:
    """A short list of terms whose SUM, MIN or MAX is that of all the group's."""
    if aggregate.argument is None or aggregate.distinct:
        return None
    term, type = scope.write(aggregate.argument), aggregate.argument.type
    if aggregate.function == "SUM" and type.name == "decimal" and type.scale <= _LOW_DIGITS:
        return _halves(term, type.scale)
    if type != TERM or not s.is_simple(aggregate.argument):
        return None
    if aggregate.function in ("MIN", "MAX"):
        quick = [_quick(family, aggregate.argument, scope) for family in ("number", "text", "date")]
        parts = [f"arg_{aggregate.function.lower()}({term}, {value})" for value in quick]
    elif aggregate.function in ("SUM", "AVG"):
        quick = [_quick(name, aggregate.argument, scope) for name in ("integer", "decimal", "double")]
        texts = (
            f"CAST(SUM({quick[0]}) AS VARCHAR)",
            f"CAST(SUM({quick[1]}) AS VARCHAR)",
            f"lexical_double(SUM({quick[2]}))",
        )
        parts = [
            f"'{kind} ' || {text}"
            for kind, text in zip((xsd.INTEGER, xsd.DECIMAL, xsd.DOUBLE), texts, strict=True)
        ]
    else:
        return None
    rest = " AND ".join(f"{value} IS NULL" for value in quick)
    return f"list_concat([{', '.join(parts)}], list({term}) FILTER (WHERE {term} IS NOT NULL AND {rest}))"
