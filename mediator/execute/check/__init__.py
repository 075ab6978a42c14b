"""Checks connections and users, and mappings against catalogues, the ontology and samples of the data."""

from collections.abc import Iterator

from mediator.config import Config
from mediator.errors import ConfigError, MediatorError
from mediator.execute.check.declarations import check_keys, check_vocabulary
from mediator.execute.check.finding import Finding
from mediator.execute.check.joins import check_joins
from mediator.execute.check.sampling import Sampler
from mediator.execute.check.values import check_values
from mediator.execute.engine import Engine
from mediator.execute.loading import ONTOLOGY
from mediator.plan.unfold.grants import restrict
from mediator.plan.unfold.graph import VirtualGraph

__all__ = ["Finding", "check"]

_ENDPOINT_SECONDS = 30


def _check_users(config: Config, graph: VirtualGraph) -> Iterator[Finding]:
    for user in config.users.values():
        try:
            restrict(graph, user.grant, ONTOLOGY)
        except ConfigError as error:
            yield Finding("error", f"{config.path}: users.{user.name}: {error}")


async def check(config: Config) -> list[Finding]:
    engine = Engine(config)
    findings: list[Finding] = []
    try:
        graph, errors, _ = await engine.load()
        findings += (Finding("error", str(error)) for error in errors)
        for name in (name for name, source in config.sources.items() if source.kind == "sparql"):
            findings += [
                Finding("error", x) for x in [await engine.unreachable(name, _ENDPOINT_SECONDS)] if x
            ]
        findings += () if errors else _check_users(config, graph)
        if engine.trino and not errors and (fault := await engine.trino.fault((), _ENDPOINT_SECONDS)):
            findings.append(Finding("error", fault))
        mapped = [rule for rule in graph.rules if (x := config.sources.get(rule.table.source)) and x.mappings]
        for name in dict.fromkeys(rule.table.source for rule in mapped):
            findings += (
                Finding("warning", f"source '{name}': {x}") for x in await engine.sources[name].doubts()
            )
        findings += check_vocabulary(mapped, graph)
        sampler = Sampler(engine, graph)
        findings += [finding async for finding in check_values(mapped, sampler)]
        findings += [finding async for finding in check_joins(mapped, sampler)]
        findings += check_keys(mapped, graph)
        findings += (Finding("note", f"ontology: {axiom}") for axiom in graph.ontology.unused)
    except MediatorError as error:
        findings.append(Finding("error", str(error)))
    finally:
        await engine.close()
    return list(dict.fromkeys(findings))
