"""Checks connections, and mappings against catalogues and the ontology."""

from typing import Literal, NamedTuple

from mediator.config import Config
from mediator.errors import MediatorError
from mediator.execute.engine import Engine


class Finding(NamedTuple):
    level: Literal["error", "warning", "note"]
    message: str


async def check(config: Config) -> list[Finding]:
    engine = Engine(config)
    try:
        loaded = await engine.load()
        return [Finding("error", str(error)) for error in loaded.errors]
    except MediatorError as error:
        return [Finding("error", str(error))]
    finally:
        await engine.close()
