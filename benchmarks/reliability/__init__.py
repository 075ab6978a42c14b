"""Faults, load and limits, against a real server process."""
