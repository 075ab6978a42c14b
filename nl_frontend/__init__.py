"""Plain-language questions over a mediator's graph. `Mediator.ask` is the way in."""

from nl_frontend.reply import Interpretation, Reply

__all__ = ["Interpretation", "Reply"]
