"""Every error that users can meet. Each message names the cause and the place."""

from collections.abc import Iterable
from difflib import get_close_matches


class MediatorError(Exception):
    """The base of all errors raised by the mediator."""


class ConfigError(MediatorError):
    """The configuration is wrong."""


class MappingError(MediatorError):
    """A mapping or ontology is wrong, or does not fit its source."""


class QueryError(MediatorError):
    """The query is wrong."""


class QuerySyntaxError(QueryError):
    """The text is not a SPARQL query."""

    def __init__(self, cause: str, line: int, column: int) -> None:
        super().__init__(f"line {line}, column {column}: {cause}")
        self.line = line
        self.column = column


class LimitError(QueryError):
    """The query is past a stated limit."""


class AccessError(QueryError):
    """The user may not do this."""


class ServiceRefusedError(AccessError):
    """SERVICE names an endpoint that the configuration does not list."""


class SourceError(MediatorError):
    """A source failed."""

    def __init__(self, source: str, cause: str) -> None:
        super().__init__(f"source '{source}': {cause}")
        self.source = source
        self.cause = cause


class CatalogueChangedError(SourceError):
    """A source's data no longer fit what was read of its catalogue."""


class DataError(MediatorError):
    """A stored value can't become the term that its mapping asks for, or can't be written in a format."""


class OverloadedError(MediatorError):
    """Too many queries are waiting."""


class DeadlineError(MediatorError):
    """The query ran past its time limit."""


def suggest(name: str, known: Iterable[str]) -> str:
    """The end of a message about a misspelt name: the nearest right one, if any is near."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    nearest = get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.5)
    return f"; did you mean '{by_folded[nearest[0]]}'?" if nearest else ""
