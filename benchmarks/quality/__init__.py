"""Measures how often the tools that guess are right. Each module is a command."""
