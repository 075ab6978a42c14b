"""Who may send requests: users' tokens, web origins and host names."""

import base64
import hashlib
import ipaddress
from functools import lru_cache

from aiohttp import web

from mediator.config import Config
from mediator.server.failures import RequestError

_CHALLENGES = (
    ("WWW-Authenticate", 'Basic realm="mediator", charset="UTF-8"'),
    ("WWW-Authenticate", 'Bearer realm="mediator"'),
)


class Access:
    def __init__(self, config: Config) -> None:
        self._public = config.server.public
        self._origins = frozenset(config.server.cors_origins)
        self._local_only = not (self._public or config.users)
        # Digests are looked up, so the time taken says nothing about a token.
        self._tokens = {_digest(user.token) for user in config.users.values()}
        self._logins = {_digest(f"{user.name}:{user.token}") for user in config.users.values()}

    def check_caller(self, request: web.BaseRequest) -> None:
        """Keep other sites' pages out, be it by a request from afar or by a name that they point at us."""
        if self._public:
            return
        headers = request.headers
        host = headers.get("Host", "localhost")
        if self._local_only and not is_loopback(host):
            cause = "the Host must be localhost; for another name, configure [users] or public = true"
            raise RequestError(403, cause)
        origin = headers.get("Origin")
        if origin is None:  # browsers send none for images, scripts and links; only the last is wanted
            foreign = headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
            allowed = not foreign or headers.get("Sec-Fetch-Dest") == "document"
        else:
            allowed = origin in self._origins or origin.partition("://")[2] == host
        if not allowed:
            raise RequestError(
                403, "pages of this web origin are refused; list it in cors_origins under [server]"
            )

    def knows_user(self, request: web.BaseRequest) -> bool:
        if not self._tokens:
            return True
        scheme, _, credentials = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return _digest(credentials.strip()) in self._tokens
        try:
            return (
                scheme.lower() == "basic" and _digest(base64.b64decode(credentials).decode()) in self._logins
            )
        except ValueError:
            return False

    def check_user(self, request: web.BaseRequest) -> None:
        if not self.knows_user(request):
            cause = "send a token from [users], as Bearer or as the password of Basic with the user's name"
            # Offered Basic, a browser would put its own prompt over the page's.
            raise RequestError(401, cause, _CHALLENGES["X-Requested-With" in request.headers :])

    def add_cors_headers(self, request: web.BaseRequest, response: web.StreamResponse) -> None:
        origin = request.headers.get("Origin")
        if origin is None or not (self._public or origin in self._origins):
            return
        headers = response.headers
        listed = origin in self._origins
        headers["Access-Control-Allow-Origin"] = origin if listed else "*"
        if listed:  # only these may use a login that the browser remembers, ours or a proxy's
            headers["Access-Control-Allow-Credentials"] = "true"
        if request.method == "OPTIONS":
            headers["Access-Control-Allow-Methods"] = "GET, POST"
            headers["Access-Control-Allow-Headers"] = request.headers.get(
                "Access-Control-Request-Headers", ""
            )
            headers["Access-Control-Allow-Private-Network"] = "true"
            headers["Access-Control-Max-Age"] = "600"


def _digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="surrogateescape")).digest()


@lru_cache(64)
def is_loopback(host: str) -> bool:
    """Whether a Host header's value, with or without a port, can only mean this machine."""
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    try:
        return name.lower() in ("localhost", "localhost.") or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False
