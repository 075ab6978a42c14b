"""Generates the query graphs that a question may mean, as the likeliest well-typed walks over its schema."""

from nl_frontend.candidates.beam import Walk
from nl_frontend.candidates.generator import Beam, Generator

__all__ = ["Beam", "Generator", "Walk"]
