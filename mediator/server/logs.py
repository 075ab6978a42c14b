"""The server's log and its audit log: a JSON object a line."""

import logging
import os
from datetime import UTC, datetime
from pathlib import Path

import orjson

from mediator.errors import ConfigError, OverloadedError
from mediator.server.visit import visiting

log = logging.getLogger("mediator")


def _line(fields: dict[str, object]) -> bytes:
    now = datetime.now(UTC).isoformat(timespec="milliseconds")
    return orjson.dumps({"time": now, **fields})


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields: dict[str, object] = {
            "level": record.levelname.lower(),
            "message": as_unicode(record.getMessage()),
        }
        if visit := visiting.get():
            fields["request"] = visit.id
        return _line(fields | getattr(record, "fields", {})).decode()


def as_unicode(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def start_log() -> None:
    """Only the mediator's own lines: libraries quote statements and values in their warnings."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter())
    handler.addFilter(logging.Filter("mediator"))
    logging.basicConfig(handlers=[handler])
    log.setLevel(logging.INFO)


class Audit:
    """Each line is one write to a file that is open for appending, so workers can share it."""

    def __init__(self, path: Path) -> None:
        try:
            self._file = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        except OSError as error:
            raise ConfigError(f"server.audit: can't write {path}: {error.strerror}") from None

    def write(self, event: str, fields: dict[str, object]) -> None:
        texts = {name: as_unicode(x) for name, x in fields.items() if isinstance(x, str)}
        line = _line({"event": event, **fields, **texts}) + b"\n"
        try:
            is_whole = os.write(self._file, line) == len(line)
        except OSError:
            is_whole = False
        if not is_whole:
            log.error("the audit log can't be written")
            raise OverloadedError("the audit log can't be written, so no query is run")

    def close(self) -> None:
        os.close(self._file)
