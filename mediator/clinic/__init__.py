"""The clinic example: synthetic patients, results, doctors and visits, spread over four kinds of source."""

from mediator.clinic.demo import write_demo
from mediator.clinic.files import example_queries, write_config
from mediator.clinic.generator import generate
from mediator.clinic.loading import load
from mediator.clinic.records import Clinic

__all__ = ["Clinic", "example_queries", "generate", "load", "write_config", "write_demo"]
