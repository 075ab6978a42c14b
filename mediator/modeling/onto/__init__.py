"""Maps sources onto an ontology that the user brings."""

from mediator.modeling.onto.mapper import OntologyMapper

__all__ = ["OntologyMapper"]
