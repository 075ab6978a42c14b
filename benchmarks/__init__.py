"""The mediator against Ontop, Trino and native queries. See README.md."""
