"""Answers to queries, and their comparison up to the renaming of blank nodes.

An answer is a `Table`, a bool, or a collection of triples of terms.
"""

from collections import Counter, defaultdict
from contextlib import suppress
from ctypes import c_float
from decimal import Decimal
from typing import NamedTuple

import pyoxigraph as ox

from mediator.terms.term import BLANK, Term, iri, literal, tagged
from mediator.terms.vocabulary import DECIMAL, DOUBLE, FLOAT, INTEGER_RANGES


class Table(NamedTuple):
    variables: tuple[str, ...]
    rows: list[tuple[Term | None, ...]]


def term(node):
    """The mediator's term for one of pyoxigraph's."""
    if node is None:
        return None
    if isinstance(node, ox.Literal):
        return (
            tagged(node.value, node.language) if node.language else literal(node.value, node.datatype.value)
        )
    return iri(node.value) if isinstance(node, ox.NamedNode) else Term(BLANK, node.value)


def from_oxigraph(result):
    """The answer in what `Store.query` or `parse_query_results` returns."""
    if isinstance(result, ox.QueryBoolean):
        return bool(result)
    if isinstance(result, ox.QuerySolutions):
        variables = tuple(variable.value for variable in result.variables)
        return Table(variables, [tuple(term(solution[name]) for name in variables) for solution in result])
    return {tuple(map(term, triple)) for triple in result}


def as_csv(table):
    """What is left of a table in CSV: the text of each cell, and which cells are blank nodes."""

    def cell(value):
        return value if value and value.is_blank else literal(value.text if value else "")

    return Table(table.variables, [tuple(map(cell, row)) for row in table.rows])


def by_value(value):
    """Numbers of one datatype are the same if their values are."""
    with suppress(ValueError, ArithmeticError):
        if value and (value.kind == DECIMAL or value.kind in INTEGER_RANGES):
            text = f"{Decimal(value.text):f}"
            text = text.rstrip("0").removesuffix(".") if "." in text else text
            return Term(value.kind, "0" if text == "-0" else text)
        if value and value.kind in (DOUBLE, FLOAT):
            number = float(value.text) + 0.0
            return Term(value.kind, repr(number if value.kind == DOUBLE else c_float(number).value))
    return value


def difference(actual, expected, order=(), lax=False, normalise=by_value):
    """How two answers differ, or None.

    Rows are compared as bags. The columns named in `order` must also come in the same sequence.
    With `lax`, as for REDUCED, a row may come fewer times than expected, but at least once.
    """
    if isinstance(actual, bool) or isinstance(expected, bool):
        return None if actual is expected else f"got {actual}, expected {expected}"
    if isinstance(actual, Table) != isinstance(expected, Table):
        return "one answer is a table and the other a graph"
    if not isinstance(expected, Table):
        actual, expected = (Table(("s", "p", "o"), list(set(triples))) for triples in (actual, expected))
    if sorted(actual.variables) != sorted(expected.variables):
        return f"got the variables {actual.variables}, expected {expected.variables}"

    def columns(table, names):
        places = [table.variables.index(name) for name in names]
        return [tuple(normalise(row[place]) for place in places) for row in table.rows]

    got, wanted = (columns(table, expected.variables) for table in (actual, expected))
    if not _isomorphic(Counter(got), Counter(wanted), lax):
        got, wanted = Counter(map(_masked, got)), Counter(map(_masked, wanted))
        if got == wanted:
            return "the blank nodes are shared differently"
        extra, missing = (list(rows.elements())[:5] for rows in (got - wanted, wanted - got))
        return f"got {got.total()} rows, expected {wanted.total()}; extra: {extra}; missing: {missing}"
    got, wanted = (list(map(_masked, columns(table, order))) for table in (actual, expected))
    if lax:
        got, wanted = list(dict.fromkeys(got)), list(dict.fromkeys(wanted))
    return None if got == wanted else f"got the order {got}, expected {wanted}"


def _is_blank(value):
    return value is not None and value.is_blank


def _masked(row):
    return tuple(BLANK if _is_blank(value) else value for value in row)


def _colours(rows):
    """For each blank node, a hash of its surroundings that no renaming changes."""
    colours = {value: 0 for row in rows for value in row if _is_blank(value)}
    while True:
        seen = defaultdict(list)
        for row in rows:
            coloured = hash(tuple(colours.get(value, value) for value in row))
            for place, value in enumerate(row):
                if value in colours:
                    seen[value].append((place, coloured))
        refined = {node: hash((colours[node], *sorted(seen[node]))) for node in colours}
        if len(set(refined.values())) == len(set(colours.values())):
            return refined
        colours = refined


def _isomorphic(got, wanted, lax):
    """Whether some one-to-one renaming of blank nodes turns one counter of rows into the other."""
    ours, theirs = _colours(got), _colours(wanted)
    if len(got) != len(wanted) or Counter(ours.values()) != Counter(theirs.values()):
        return False
    rows_of, candidates = defaultdict(list), defaultdict(list)
    for row in got:
        for node in [value for value in row if value in ours] or [None]:
            rows_of[node].append(row)
    for node, colour in theirs.items():
        candidates[colour].append(node)
    renaming, taken = {}, set()

    def fits(row):
        if any(value in ours and value not in renaming for value in row):
            return True
        count = wanted[tuple(renaming.get(value, value) for value in row)]
        return got[row] <= count if lax else got[row] == count

    if not all(map(fits, rows_of[None])):
        return False
    nodes, untried = list(ours), []
    while len(renaming) < len(nodes):
        node = nodes[len(renaming)]
        if len(untried) == len(renaming):
            untried.append(iter(candidates[ours[node]]))
        for candidate in untried[-1]:
            if candidate not in taken:
                renaming[node] = candidate
                if all(map(fits, rows_of[node])):
                    taken.add(candidate)
                    break
                del renaming[node]
        else:
            untried.pop()
            if not renaming:
                return False
            taken.remove(renaming.popitem()[1])
    return True
