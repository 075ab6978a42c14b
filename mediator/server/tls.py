"""The server's certificate."""

import ssl

from mediator.config import Config
from mediator.errors import ConfigError


def tls_context(config: Config, existing: ssl.SSLContext | None = None) -> ssl.SSLContext | None:
    """With `existing`, that context takes the certificate, for its later connections."""
    if (certificate := config.server.tls_certificate) is None:
        return None
    context = existing or ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(certificate, config.server.tls_key, password="")  # and never a prompt
    except OSError as error:
        cause = error.strerror if not isinstance(error, ssl.SSLError) else _causes(error)
        raise ConfigError(f"{config.path}: server.tls_certificate and tls_key: {cause}") from None
    return context


def _causes(error: ssl.SSLError) -> str:
    if error.reason == "KEY_VALUES_MISMATCH":
        return "the key is not the certificate's"
    return "expected a certificate and a key with no passphrase, in PEM format"
