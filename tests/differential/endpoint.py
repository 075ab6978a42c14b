"""The store "endpoint": its tables' own quads, served by pyoxigraph with no mapping."""

from copy import copy
from dataclasses import replace

import pyoxigraph as ox

from tests.differential.worlds import XSD, lexical
from tests.support.endpoints import file_source, stand_in


def _as_loaded(cell):
    """pyoxigraph keeps a double's value, and forgets its spelling."""
    if cell.get("datatype") != XSD + "double" or not cell["value"][-1].isdigit() or "N" in cell["value"]:
        return cell
    number = float(cell["value"])
    return {**cell, "value": lexical(number)} if float(lexical(number)) == number else cell


def serve_endpoints(world, folder, cleanup):
    """The sources, and the tables that are left for other stores.

    No other source can name an endpoint's blank nodes, or join with its tables. So it also takes the tables
    of blank nodes, and the links that lead to its own.
    """
    if all(table.store != "endpoint" for table in world.tables):
        return {}, world.tables
    moved = {table.name for table in world.tables if table.store == "endpoint" or table.blank}
    held, left = copy(world), []
    held.axioms, held.tables = [], []
    for table in world.tables:
        links = [x for x in table.objects if x.form == "parent" and x.target.name in moved]
        held.tables.append(table if table.name in moved else replace(table, objects=links))
        if table.name not in moved:
            objects = [x for x in table.objects if all(x is not link for link in links)]
            keys = [key for key in table.foreign_keys if key[1].name not in moved]
            left.append(replace(table, objects=objects, foreign_keys=keys))
    endpoints = [
        cleanup.enter_context(stand_in(spell=_as_loaded)) for _ in range(world.random.choice([1, 1, 2]))
    ]
    for quad in sorted(held._materialise(), key=str):
        blank = any(isinstance(x, ox.BlankNode) for x in quad.triple)
        (endpoints[0] if blank else world.random.choice(endpoints)).store.add(quad)
    sources = [
        x.source(f"endpoint{i}", connections=world.random.choice([1, 4])) for i, x in enumerate(endpoints)
    ]
    # With no other source, queries would be forwarded, and the oracle compared with itself.
    return {x.name: x for x in (*sources, file_source(folder))}, left
