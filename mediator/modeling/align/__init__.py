"""Finds the classes and properties of two ontologies that mean the same."""

from mediator.modeling.align.files import align, read_alignment, write_alignment
from mediator.modeling.align.matcher import candidates, match
from mediator.modeling.align.model import Correspondence, Entity, keep_decisions
from mediator.modeling.align.ontology import entities, read_entities
from mediator.modeling.align.sssom import read_sssom, sssom_text

__all__ = [
    "Correspondence",
    "Entity",
    "align",
    "candidates",
    "entities",
    "keep_decisions",
    "match",
    "read_alignment",
    "read_entities",
    "read_sssom",
    "sssom_text",
    "write_alignment",
]
