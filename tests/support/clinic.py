"""A private copy of the clinic example on the real test servers."""

from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from mediator.clinic import Clinic, load, write_config
from mediator.config import load_config
from tests.support.servers import scratch_database, scratch_labels


class LoadedClinic(NamedTuple):
    config: Path
    records: Clinic
    urls: dict
    label_prefix: str


@contextmanager
def loaded_clinic(urls, folder):
    """Loads the clinic into scratch databases and labels. Enter it outside an event loop, as in a fixture."""
    with ExitStack() as stack:
        prefix = stack.enter_context(scratch_labels(urls["neo4j"]))
        scratch = urls | {
            kind: stack.enter_context(scratch_database(urls[kind]))
            for kind in ("postgresql", "mysql", "mongodb")
        }
        config = write_config(folder, scratch)
        for mapping in load_config(config).sources["patients"].mappings:
            mapping.write_text(mapping.read_text("utf-8").replace("Clinic", prefix), "utf-8")
        yield LoadedClinic(config, load(load_config(config), prefix), scratch, prefix)
