"""The files of a folder and of those within it, with the columns or paths of each."""

import re
from pathlib import Path

from mediator.errors import MappingError
from mediator.mapping.model import LogicalTable
from mediator.sources.duckdb.database import Connection
from mediator.sources.duckdb.inventory import members
from mediator.sources.duckdb.tables import quote
from mediator.sources.folder.documents import batches
from mediator.sources.folder.files import File
from mediator.sources.folder.layouts import layouts
from mediator.sources.folder.parquet import ParquetTable
from mediator.sources.folder.table import Workshop
from mediator.sources.inventory import Attribute, Inventory, Link, Relation, Wanted
from mediator.sources.shapes import Shape, is_plain
from mediator.sources.sql.inventory import written

_PROSE = re.compile(r"(readme|licen[cs]e|notice|changelog|copying)\b", re.IGNORECASE)
_SPREADSHEETS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def _relation(source: str, file: File, attributes: list[Attribute]) -> Relation:
    return Relation(file.name, "file", LogicalTable(source, file.name), attributes, title=file.stem)


def _csv(file: File, source: str, inventory: Inventory) -> None:
    labels = (layout := layouts(file)[0]).labels
    if twice := next((label for label in labels if label and labels.count(label) > 1), None):
        raise file.error(f"two columns are named '{twice}'")
    for place, label in enumerate(labels):
        if not label and any(row.cells[place] for row in layout.sample):
            inventory.unread.append(f"{file.name}: column {place + 1}, which has no name")
    attributes = [Attribute(label, written(label), stated=True) for label in labels if label]
    inventory.relations.append(_relation(source, file, attributes))


def _kept(shape: Shape, at: Attribute | None = None) -> list[Attribute]:
    """An array's documents are also kept whole, as JSON, which tells what belongs together."""
    return [x for x, inner in shape.places(at, enter=True) if inner.is_leaf or inner.holds_documents]


def _array(parent: Relation, file: File, place: Attribute, shape: Shape) -> Relation:
    """An iterator can't reach the row that an element is in, but SQL can."""
    path = ".".join(map(quote, ("t", *place.name.split("."))))
    query = f"SELECT t AS parent, generate_subscripts({path}, 1) - 1 AS place, unnest({path}) AS element"
    attributes = _kept(shape)
    for attribute in attributes:
        attribute.reference = f"element.{attribute.reference}"
    return Relation(
        f"{parent.name}.{place.name}",
        "array",
        LogicalTable(parent.source, query=f"{query} FROM {quote(file.name)} AS t"),
        [*shape.of_elements("place", "element"), *attributes],
        title=place.name,
        links=[Link((), parent, (), "structure", "parent.")],
        flattened=[place, *_kept(shape, place)] if shape.members else [],
    )


def _json(file: File, source: str, inventory: Inventory) -> None:
    shape, rows = Shape(), 0
    for batch in batches(file, None):
        shape.add(batch)
        rows += len(batch)
    if shape.has_values or shape.inner:
        raise file.error("its rows are not all objects")
    inventory.unread += shape.omissions(file.name)
    relation, arrays = _relation(source, file, []), []
    for place, inner in shape.places(enter=False):
        is_in_reach = place.reference == place.name and is_plain(place.name.replace(".", ""))
        if not inner.holds_documents:
            relation.attributes += [place] * inner.is_leaf
            if inner.is_sequence and is_in_reach and not inner.inner:
                arrays.append(_array(relation, file, place, inner))
        elif inner.has_values or not is_in_reach:
            relation.attributes += [place, *_kept(inner, place)]
        elif rows == 1 and file.format == "json":  # a wrapper around the real rows
            logical = LogicalTable(source, file.name, iterator=f"$.{place.name}[*]")
            title = f"{file.stem} {place.name}" if len(shape.members) > 1 else file.stem
            arrays.append(Relation(f"{file.name}.{place.name}", "file", logical, _kept(inner), title=title))
        else:
            arrays.append(_array(relation, file, place, inner))
    if relation.attributes or any(array.links for array in arrays):
        inventory.relations.append(relation)
    inventory.relations += arrays


def read_inventory(cursor: Connection, workshop: Workshop, folder: Path, wanted: Wanted) -> Inventory:
    inventory, folder = Inventory(), folder.resolve()
    for path in sorted(folder.rglob("*")):
        file = File(folder, path.relative_to(folder).as_posix())
        is_data = not (re.search(r"(^|/)[.~]", file.name) or _PROSE.match(path.name))
        if not (is_data and path.is_file() and wanted(file.name, file.stem)):
            continue
        try:
            if not file.extension:
                if path.suffix.lower() in _SPREADSHEETS:
                    raise file.error("a spreadsheet can't be read; save each sheet as CSV in UTF-8")
            elif file.format == "csv":
                _csv(file, workshop.source, inventory)
            elif file.format == "parquet":
                columns = ParquetTable(file, workshop, cursor).columns
                found = [y for x in columns for y in members(Attribute(x.label, written(x.label)), x.type)]
                inventory.relations.append(_relation(workshop.source, file, found))
            else:
                _json(file, workshop.source, inventory)
        except MappingError as error:
            inventory.unread.append(str(error))
    return inventory
