"""What `mediator check` finds in the settings for questions."""

from mediator.config import AskConfig
from mediator.errors import MediatorError
from mediator.execute.check import Finding
from mediator.extensions import Graph


async def check(graph: Graph) -> list[Finding]:
    """Without such settings nothing can be wrong, and no data is read."""
    if graph.config.ask == AskConfig() or not graph.config.ask.enabled:
        return []
    from nl_frontend.interpreter import prepare
    from nl_frontend.teaching.check import check_examples

    try:
        await prepare(graph)
    except MediatorError as error:
        return [Finding("error", str(error))]
    teaching = graph.config.ask.teaching
    return list(check_examples(teaching, await graph.aoutline())) if teaching else []
