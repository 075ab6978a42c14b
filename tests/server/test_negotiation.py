import pytest

from mediator.server.failures import RequestError
from mediator.server.negotiation import negotiate

JSON, XML = "application/sparql-results+json", "application/sparql-results+xml"
JENA = (
    f"{JSON}, {XML};q=0.9, text/tab-separated-values;q=0.7, text/csv;q=0.5,application/json;q=0.2,*/*;q=0.1"
)
FEDX = f"application/x-binary-rdf-results-table, text/csv;q=0.8, {XML};q=0.9"


@pytest.mark.parametrize(
    ("accept", "form", "content_type"),
    [
        ("", "SELECT", JSON),
        ("*/*", "ASK", JSON),
        ("*/*", "CONSTRUCT", "text/turtle"),
        (JENA, "SELECT", JSON),
        (FEDX, "ASK", XML),
        ("text/html, image/gif, *; q=.2", "SELECT", JSON),
        ("application/n-triples,*/*;q=0.9", "DESCRIBE", "application/n-triples"),
        ("application/turtle,text/turtle", "CONSTRUCT", "text/turtle"),
        ("application/turtle", "CONSTRUCT", "application/turtle"),
        ("application/json", "SELECT", "application/json"),
        ("*/*, Text/CSV; charset=UTF-8", "SELECT", "text/csv"),
        ("text/*", "SELECT", "text/csv"),
        (f"{XML}, {JSON}", "SELECT", XML),
        (f"*/*, {JSON};q=0", "SELECT", XML),
        ("text/csv;q=high", "SELECT", "text/csv"),
    ],
)
def test_choices(accept, form, content_type):
    assert negotiate(accept, form)[1].removesuffix("; charset=utf-8") == content_type


@pytest.mark.parametrize(
    ("accept", "form"), [("text/turtle", "SELECT"), (JSON, "CONSTRUCT"), ("*/*;q=0", "ASK")]
)
def test_nothing_acceptable(accept, form):
    with pytest.raises(RequestError, match="allows none of the formats") as caught:
        negotiate(accept, form)
    assert caught.value.status == 406
