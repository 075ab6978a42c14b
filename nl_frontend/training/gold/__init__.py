"""Reads a data set's SQL as the query graph that it stands for."""

from nl_frontend.training.gold.graph import Inexpressible, Tables
from nl_frontend.training.gold.sql import form_of

__all__ = ["Inexpressible", "Tables", "form_of"]
