"""From a URL to a logged-in connection."""

import asyncio
import ipaddress
import ssl
from typing import Any
from urllib.parse import parse_qsl, unquote, unquote_to_bytes, urlsplit

import asyncmy
from asyncmy.constants import CLIENT

from mediator.errors import suggest

_CONNECT_SECONDS = 10
_TLS_MODES = ("disabled", "preferred", "required", "verify_ca", "verify_identity")
_SESSION_VARIABLES = ("sql_mode", "time_zone")
_PARAMETERS = ("ssl_mode", "ssl_ca", "ssl_cert", "ssl_key", "socket", "timestamps", *_SESSION_VARIABLES)

FAILURES = (asyncmy.errors.MySQLError, OSError, ValueError)


def _parameters(query: str) -> dict[str, str]:
    # In a zone such as +01:00, a plus is no space.
    pairs = parse_qsl(query.replace("+", "%2B"), keep_blank_values=True)
    parameters = {name.lower().replace("-", "_"): value for name, value in pairs}
    for name in parameters.keys() - _PARAMETERS:
        raise ValueError(f"its URL has the unknown parameter '{name}'{suggest(name, _PARAMETERS)}")
    if parameters.get("timestamps", "instant") not in ("instant", "zoneless"):
        raise ValueError("its parameter 'timestamps' must be instant or zoneless")
    return parameters


def has_zoneless_timestamps(url: str) -> bool:
    """Whether a TIMESTAMP is to be what the standard's is: the time that the session shows, with no zone."""
    return _parameters(urlsplit(url).query).get("timestamps") == "zoneless"


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _tls_mode(parameters: dict[str, str], host: str) -> str:
    if "ssl_mode" not in parameters:
        if parameters.keys() & {"ssl_ca", "ssl_cert"}:
            return "verify_identity" if "ssl_ca" in parameters else "required"
        return "disabled" if "socket" in parameters or _is_loopback(host) else "preferred"
    if (mode := parameters["ssl_mode"].lower().replace("-", "_")) not in _TLS_MODES:
        raise ValueError(f"its ssl_mode must be one of {', '.join(_TLS_MODES)}")
    return mode


def _tls(mode: str, parameters: dict[str, str]) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = mode == "verify_identity"
    try:
        if "ssl_ca" in parameters:
            context.load_verify_locations(parameters["ssl_ca"])
        elif mode.startswith("verify"):
            context.load_default_certs()
        else:
            context.verify_mode = ssl.CERT_NONE
        if "ssl_cert" in parameters:
            context.load_cert_chain(parameters["ssl_cert"], parameters.get("ssl_key"))
    except OSError as error:
        raise ValueError(f"its ssl_ca, ssl_cert or ssl_key can't be read: {error}") from None
    return context


async def _log_in(settings: dict[str, Any], mode: str, parameters: dict[str, str]) -> Any:
    connection = asyncmy.Connection(ssl=None if mode == "disabled" else _tls(mode, parameters), **settings)
    connection._client_flag &= ~CLIENT.MULTI_STATEMENTS  # the driver has no option for it
    try:
        await connection.connect()
    except FAILURES:
        if mode == "disabled" or getattr(connection, "server_capabilities", CLIENT.SSL) & CLIENT.SSL:
            raise
        if mode != "preferred":
            raise ValueError("the server does not offer TLS, which the URL requires") from None
        return await _log_in(settings, "disabled", parameters)
    return connection


async def connect(url: str, **options: Any) -> Any:
    """An asyncmy connection that runs one statement at a time, or one of `FAILURES`."""
    parts = urlsplit(url)
    parameters, host = _parameters(parts.query), parts.hostname or "localhost"
    settings = {
        "host": host,
        "port": parts.port or 3306,
        "unix_socket": parameters.get("socket"),
        "user": unquote(parts.username or ""),
        "password": unquote_to_bytes(parts.password or ""),
        "database": unquote(parts.path[1:]) or None,
        "program_name": "sparql-mediator",
        # Without TLS, the first login after the server's start sends the password under the server's key.
        "allow_public_key_retrieval": True,
        **options,
    }
    try:
        async with asyncio.timeout(_CONNECT_SECONDS):
            connection = await _log_in(settings, _tls_mode(parameters, host), parameters)
    except TimeoutError:
        raise TimeoutError(f"the server did not complete a login in {_CONNECT_SECONDS} s") from None
    try:
        given = (
            f", {x} = '{connection.escape_string(parameters[x])}'"
            for x in _SESSION_VARIABLES
            if x in parameters
        )
        await connection.query(f"SET NAMES utf8mb4{''.join(given)}")
    except BaseException:
        connection.close()
        raise
    return connection
