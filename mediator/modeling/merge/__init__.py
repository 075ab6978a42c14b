"""Finds what relations have in common, within a source and across sources, and joins them."""
