"""Finds the classes and properties of two ontologies that mean the same."""

from mediator.modeling.align.matcher import candidates, match
from mediator.modeling.align.model import Correspondence, Entity, keep_decisions
from mediator.modeling.align.ontology import entities, read_entities
from mediator.modeling.align.sssom import read_sssom, sssom_text

__all__ = [
    "Correspondence",
    "Entity",
    "candidates",
    "entities",
    "keep_decisions",
    "match",
    "read_entities",
    "read_sssom",
    "sssom_text",
]
