"""Plain-language questions over a mediator's graph."""
