"""YARRRML, read straight into triples maps."""
