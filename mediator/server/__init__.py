"""The HTTP server: the SPARQL 1.1 Protocol, and who may use it."""
