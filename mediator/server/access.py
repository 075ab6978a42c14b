"""Who may send requests: users' tokens, web origins and host names."""

import base64
import hashlib
from contextlib import suppress
from typing import Any

from aiohttp import web

from mediator.config import Config
from mediator.config.urls import is_loopback
from mediator.server.failures import RequestError
from mediator.server.visit import User

_CHALLENGES = (
    ("WWW-Authenticate", 'Basic realm="mediator", charset="UTF-8"'),
    ("WWW-Authenticate", 'Bearer realm="mediator"'),
)


class Access:
    def __init__(self, config: Config) -> None:
        self._public = config.server.public
        self._origins = frozenset(config.server.cors_origins)
        self._local_only = not (self._public or config.users)
        self._anyone = None if config.users else User("", operator=not self._public)
        # Digests are looked up, so the time taken says nothing about a token.
        own = {User(x.name, x.grant, x.operator): x.token for x in config.users.values() if x.token}
        self._tokens = {_digest(token): user for user, token in own.items()}
        self._logins = {_digest(f"{user.name}:{token}"): user for user, token in own.items()}
        self._claimed = [user for user in config.users.values() if user.claims]
        self._oidc = config.oidc
        if config.oidc:
            from mediator.server.oidc import Provider

            self._provider = Provider(config.oidc)

    def take_over(self, earlier: "Access") -> None:
        """Keeps the same provider's keys across a reload, since it may be down just then."""
        if self._oidc and self._oidc == earlier._oidc:
            self._provider = earlier._provider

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

    async def user(self, request: web.BaseRequest) -> User:
        if self._anyone:
            return self._anyone
        scheme, _, credentials = request.headers.get("Authorization", "").partition(" ")
        user = None
        if scheme.lower() == "bearer":
            user = self._tokens.get(_digest(token := credentials.strip())) or await self._vouched(token)
        elif scheme.lower() == "basic":
            with suppress(ValueError):
                user = self._logins.get(_digest(base64.b64decode(credentials).decode()))
        if user is None:
            cause = "send a token from [users], as Bearer or as the password of Basic with the user's name"
            # Offered Basic, a browser would put its own prompt over the page's.
            challenges = _CHALLENGES[1:] if "X-Requested-With" in request.headers else _CHALLENGES
            raise RequestError(
                401, cause + ", or a current one of the provider" * bool(self._oidc), challenges
            )
        return user

    async def _vouched(self, token: str) -> User | None:
        """The first of [users] whose claims the provider's token has."""
        if not self._oidc or (claims := await self._provider.claims(token)) is None:
            return None
        for user in self._claimed:
            if all(_has_claim(claims, name, wanted) for name, wanted in user.claims.items()):
                person = claims.get(self._oidc.name_claim) or claims["sub"]
                return User(f"{user.name}:{person}", user.grant, user.operator)
        raise RequestError(403, "the token is valid, but it has the claims of no user under [users]")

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


def _has_claim(claims: dict[str, Any], name: str, wanted: str) -> bool:
    """A name may have dots itself, as a URL does, or lead through objects, as `realm_access.roles` does."""
    found: Any = claims
    for step in [name] if name in claims else name.split("."):
        found = found.get(step) if isinstance(found, dict) else None
    values = found.split() if name in ("scope", "scp") and isinstance(found, str) else found
    return wanted in values if isinstance(values, list) else wanted == values


def _digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="surrogateescape")).digest()
