"""Ontop's native mapping language."""
