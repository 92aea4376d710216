"""Where the service is, and how to be let in."""

from __future__ import annotations

import base64
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import quote, unquote_to_bytes, urlsplit

_DEFAULT_URL = "http://127.0.0.1:8080"


@dataclass(frozen=True)
class Address:
    """One instance's URL, with its password kept apart so that no message shows it."""

    tls: bool
    host: str
    port: int
    authority: str
    prefix: str
    basic_authorization: str | None = field(repr=False)

    def __str__(self) -> str:
        return f"{'https' if self.tls else 'http'}://{self.authority}{self.prefix}"


@dataclass(frozen=True)
class Access:
    addresses: tuple[Address, ...]
    token: str | None = field(repr=False)
    ca_file: str | None


def find_access(
    url: str | Sequence[str] | None, token: str | None, ca_file: str | os.PathLike[str] | None
) -> Access:
    """Checks the settings, and takes those that are None from the environment."""
    if url is None:
        url = os.environ.get("SCHEDULER_URL") or _DEFAULT_URL
    urls = [each.strip() for each in (url.split(",") if isinstance(url, str) else url)]
    if not any(urls):
        raise ValueError("give at least one URL")
    token = (os.environ.get("SCHEDULER_TOKEN", "") if token is None else token).strip()
    if not token.isprintable():
        raise ValueError("the token holds a control character")
    ca_file = ca_file or os.environ.get("SCHEDULER_CA_FILE")
    return Access(
        tuple(_parse(each) for each in urls if each),
        token or None,
        os.fspath(ca_file) if ca_file else None,
    )


def _parse(url: str) -> Address:
    # The message leaves the URL out, since any part of a malformed one may be a password.
    malformed = ValueError(
        f"not a URL such as {_DEFAULT_URL}: check its scheme, host and port, leave out any query,"
        " and percent-encode a password"
    )
    try:
        parts = urlsplit(url if "://" in url else f"http://{url}")
        port = parts.port
    except ValueError:
        raise malformed from None
    host = parts.hostname
    if parts.scheme not in ("http", "https") or not host or parts.query or parts.fragment:
        raise malformed
    if " " in host or not host.isprintable() or "@" in parts.path:
        raise malformed
    basic = None
    if parts.username or parts.password:
        pair = unquote_to_bytes(f"{parts.username or ''}:{parts.password or ''}")
        basic = f"Basic {base64.b64encode(pair).decode()}"
    tls = parts.scheme == "https"
    return Address(
        tls=tls,
        host=host,
        port=port or (443 if tls else 80),
        authority=parts.netloc.rpartition("@")[2],
        prefix=quote(parts.path.rstrip("/"), safe="/%"),
        basic_authorization=basic,
    )
