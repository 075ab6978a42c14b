"""Bearer tokens of an OpenID Connect provider, checked against its published keys."""

import asyncio
import math
from contextlib import suppress
from time import monotonic
from typing import Any

import aiohttp
import jwt
import orjson

from mediator.config.model import OidcConfig
from mediator.config.urls import is_protected
from mediator.errors import OverloadedError
from mediator.server.logs import log

# No shared secret, for which a public key could pass.
_ALGORITHMS = [*(family + bits for family in ("RS", "PS", "ES") for bits in ("256", "384", "512")), "EdDSA"]
_FRESH_SECONDS, _STALE_SECONDS, _RETRY_SECONDS = 600, 86_400, 5
_LEEWAY_SECONDS = 30
_FETCH_SECONDS = 5


class Provider:
    def __init__(self, config: OidcConfig) -> None:
        self._config = config
        self._keys: list[jwt.PyJWK] = []
        self._read_at = self._tried_at = -math.inf
        self._reading: asyncio.Task[None] | None = None

    async def claims(self, token: str) -> dict[str, Any] | None:
        """None unless the token is the provider's, is for this server, and holds now."""
        try:
            header = jwt.get_unverified_header(token)
        except (jwt.PyJWTError, ValueError):
            return None
        if (algorithm := header.get("alg")) not in _ALGORITHMS:
            return None
        for key in await self._keys_named(header.get("kid")):
            with suppress(jwt.PyJWTError, TypeError):
                return jwt.decode(
                    token,
                    key.key,
                    [algorithm],
                    {"require": ["exp", "iss", "aud", "sub"]},
                    audience=self._config.audience,
                    issuer=self._config.issuer,
                    leeway=_LEEWAY_SECONDS,
                )
        return None

    async def _keys_named(self, name: object) -> list[jwt.PyJWK]:
        """An unknown name may be a new key. Old keys serve for a while if the provider is down."""

        def named() -> list[jwt.PyJWK]:
            usable = self._keys if monotonic() < self._read_at + _STALE_SECONDS else []
            return [key for key in usable if name in (None, key.key_id)]

        is_due = not named() or monotonic() > self._read_at + _FRESH_SECONDS
        if is_due and monotonic() > self._tried_at + _RETRY_SECONDS:
            self._tried_at = math.inf
            self._reading = asyncio.create_task(self._read())
        if self._reading and not named():
            await asyncio.shield(self._reading)
        if monotonic() > self._read_at + _STALE_SECONDS:
            raise OverloadedError("the identity provider's keys can't be read")
        return named()

    async def _read(self) -> None:
        try:
            async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(_FETCH_SECONDS)) as session:
                document = await _fetch(session, self._config.jwks or await self._discover(session))
            keys = jwt.PyJWKSet.from_dict(document).keys
            self._keys = [
                key for key in keys if key.public_key_use in (None, "sig") and key.key_type != "oct"
            ]
            self._read_at = monotonic()
        except (aiohttp.ClientError, TimeoutError, ValueError, jwt.PyJWTError) as error:
            log.warning("the identity provider's keys can't be read: %s", error or type(error).__name__)
        finally:
            self._tried_at = monotonic()

    async def _discover(self, session: aiohttp.ClientSession) -> str:
        issuer = self._config.issuer
        found = await _fetch(session, issuer.removesuffix("/") + "/.well-known/openid-configuration")
        if found.get("issuer") != issuer:
            raise ValueError(f"it calls itself {found.get('issuer')}, which is not oidc.issuer")
        if not is_protected(url := str(found.get("jwks_uri"))):
            raise ValueError("its jwks_uri is not an https:// URL")
        return url


async def _fetch(session: aiohttp.ClientSession, url: str) -> dict[str, Any]:
    async with session.get(url, raise_for_status=True, allow_redirects=False) as response:
        if not isinstance(document := orjson.loads(await response.read()), dict):
            raise ValueError("its reply is not a JSON object")
    return document
