"""Errors as HTTP statuses, and as log lines that hold nothing from queries or data."""

import traceback

from aiohttp import web

from mediator import errors
from mediator.server.logs import log
from mediator.server.visit import visiting

_STATUSES = (
    (errors.AccessError, 403),
    (errors.QueryError, 400),
    (errors.SourceError, 502),
    (errors.OverloadedError, 503),
    (errors.DeadlineError, 504),
)


class RequestError(errors.MediatorError):
    """A request is refused before it becomes a query."""

    def __init__(self, status: int, cause: str, headers: tuple[tuple[str, str], ...] = ()) -> None:
        super().__init__(cause)
        self.status = status
        self.headers = headers


def error_response(error: Exception) -> web.Response:
    """Plain text, which query editors show as it is."""
    headers: tuple[tuple[str, str], ...] = ()
    if isinstance(error, RequestError):
        status, headers = error.status, error.headers
    else:
        status = next((status for kind, status in _STATUSES if isinstance(error, kind)), 500)
    if status == 503:
        headers = (("Retry-After", "1"),)
    elif status >= 500:
        log_failure(str(status), error)
    cause = (
        str(error)
        if isinstance(error, errors.MediatorError)
        else "internal error; the server's log has its place"
    )
    if (
        status in (500, 502)
        and (visit := visiting.get())
        and visit.user
        and not visit.user.grant.has_whole_sources
    ):
        cause = f"{'a source' if status == 502 else 'the query'} failed; a limited user is not told why"
    body = f"{cause}\n".encode(errors="backslashreplace")
    return web.Response(status=status, body=body, content_type="text/plain", charset="utf-8", headers=headers)


def log_failure(outcome: str, error: BaseException) -> None:
    """An error's message may quote a query or a row, so only its kind and place are logged."""
    if isinstance(error, errors.SourceError):
        log.warning("%s: source '%s' failed", outcome, error.source)
    elif isinstance(error, errors.MediatorError | TimeoutError):
        log.warning("%s: %s", outcome, type(error).__name__)
    else:
        frames = "".join(traceback.format_tb(error.__traceback__)).rstrip()
        log.error("%s: %s\n%s", outcome, type(error).__name__, frames)
