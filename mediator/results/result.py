"""An answer, or a part of one, as Python programs get it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from mediator.results.formats import choose_format, writer_for
from mediator.results.turtle import Prefixes
from mediator.results.values import arrow_column, python_value, terms
from mediator.terms.columns import TermBatch, TermColumn
from mediator.terms.term import Term

if TYPE_CHECKING:
    import pandas
    import polars

_PREVIEW_ROWS = 20


class Result:
    """Rows in memory. Iterating gives a dict of Python values for each; its truth is the answer to ASK."""

    def __init__(
        self, form: str, variables: tuple[str, ...], prefixes: Prefixes, batches: list[TermBatch]
    ) -> None:
        self.form = form
        self.variables = variables
        self._prefixes = prefixes
        self._batches = batches

    def __len__(self) -> int:
        return sum(batch.rows for batch in self._batches)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(self.variables, map(python_value, row), strict=True)) for row in self.terms())

    def terms(self) -> Iterator[tuple[Term | None, ...]]:
        """Each row's exact RDF terms, in the order of `variables`. None is unbound."""
        for batch in self._batches:
            yield from zip(*map(terms, batch.columns), strict=True) if batch.columns else [()] * batch.rows

    def arrow(self) -> pa.Table:
        """A column is typed where all its values share a datatype, and holds their text otherwise."""
        places = enumerate(self.variables)
        return pa.table(
            {name: arrow_column([b.columns[place] for b in self._batches]) for place, name in places}
        )

    def pandas(self) -> "pandas.DataFrame":
        """Its columns are Arrow's, so integers stay integers where some are unbound."""
        import pandas

        frame: pandas.DataFrame = self.arrow().to_pandas(types_mapper=pandas.ArrowDtype)
        return frame

    def polars(self) -> "polars.DataFrame":
        import polars

        return polars.DataFrame(self.arrow())

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """For any library that reads Arrow's PyCapsule interface, as DuckDB does."""
        return self.arrow().__arrow_c_stream__(requested_schema)

    def serialize(self, format: str | None = None) -> str:
        """The rows as a document: by default SPARQL JSON, or Turtle for a graph."""
        writer = writer_for(choose_format(self.form, format), self.form, self.variables, self._prefixes)
        chunks, written = [writer.head], 0
        for batch in self._batches:
            chunks.append(bytes(writer.rows(batch, written)))
            written += batch.rows
        return b"".join([*chunks, writer.tail(written)]).decode()

    def __repr__(self) -> str:
        writer = writer_for(choose_format(self.form, "table"), self.form, self.variables, self._prefixes)
        if not self._batches:
            return writer.tail(0).decode().rstrip()
        columns, rows = self._batches[0]
        shown = min(rows, _PREVIEW_ROWS)
        head = [
            TermColumn(kind if isinstance(kind, str) else kind[:shown], text[:shown])
            for kind, text, _ in columns
        ]
        more = b"...\n" if shown < len(self) and self.form != "ASK" else b""
        return (
            b"".join([writer.rows(TermBatch(head, shown), 0), more, writer.tail(len(self))]).decode().rstrip()
        )
