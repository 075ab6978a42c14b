"""Trino as the engine for large joins and aggregates. Nothing here is imported unless it is configured."""
