"""Runs the conformance suites, and writes docs/conformance.md from what happened."""
