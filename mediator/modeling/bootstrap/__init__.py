"""From a source to its local ontology and its mapping."""
