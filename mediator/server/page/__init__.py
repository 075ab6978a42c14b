"""The web page's files. They hold nothing of the graph, so anyone may fetch them."""

import hashlib
from functools import cache, partial
from pathlib import Path

from aiohttp import web

from mediator.server.routes import Respond

_FOLDER = Path(__file__).with_name("static")
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


def page_routes() -> dict[str, Respond]:
    files = {f"/page/{path.relative_to(_FOLDER).as_posix()}": path for path in _FOLDER.rglob("*.*")}
    files["/"] = files.pop("/page/index.html")
    return {route: partial(_respond, path) for route, path in files.items()}


@cache
def _read(path: Path) -> tuple[bytes, str]:
    body = path.read_bytes()
    return body, f'W/"{hashlib.sha256(body).hexdigest()[:20]}"'


async def _respond(path: Path, request: web.BaseRequest) -> web.Response:
    body, tag = _read(path)
    headers = {
        "ETag": tag,
        "Cache-Control": "no-cache",
        "Content-Security-Policy": _POLICY,
        "Referrer-Policy": "same-origin",
    }
    if request.headers.get("If-None-Match") == tag:
        return web.Response(status=304, headers=headers)
    media_type = _TYPES.get(path.suffix, "text/plain")
    return web.Response(body=body, headers=headers, content_type=media_type, charset="utf-8")
