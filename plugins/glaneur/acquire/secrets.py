"""Credentials, which a connector names and never holds."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from w3lib.url import add_or_replace_parameter, url_query_cleaner

from glaneur.acquire import addresses
from glaneur.acquire.request import Request
from glaneur.errors import ConnectorError
from glaneur.messages import Message
from glaneur.store.masking import hide

Reveal = Callable[[str], str | None]

ADDRESS = re.compile(r'https?://([^/?#\s"]+)[^\s"\\]*')


@dataclass(frozen=True)
class Secret:
    """The value of GLANEUR_SECRET_<NAME>, or the password of the Airflow connection `name`.

    It is sent to `origin` alone, in a `header` or as the query parameter `param`.
    """

    name: str
    origin: str
    header: str | None = None
    param: str | None = None
    prefix: str = ""

    def __post_init__(self) -> None:
        if not addresses.resolve(self.origin) or bool(self.header) == bool(self.param):
            raise ConnectorError(
                Message(
                    "invalid_secret",
                    "Write Secret('name', 'https://its.origin', header=...), or param=... instead.",
                )
            )


def with_secrets(request: Request, secrets: Iterable[Secret], reveal: Reveal) -> Request:
    for secret in secrets:
        if addresses.origin(secret.origin) != addresses.origin(request.url):
            continue
        value = (reveal(secret.name) or "").strip()
        if not value:
            raise ConnectorError(
                Message(
                    "secret_missing",
                    "Set GLANEUR_SECRET_{variable}, or an Airflow connection named {name}.",
                    variable=secret.name.upper(),
                    name=secret.name,
                )
            )
        hide(value)
        if secret.header:
            request = replace(request, headers={**request.headers, secret.header: secret.prefix + value})
        elif secret.param:
            request = replace(
                request, url=add_or_replace_parameter(request.url, secret.param, secret.prefix + value)
            )
    return request


def without_secrets(text: str, secrets: Iterable[Secret]) -> str:
    """Remove secret parameters from every address in a text, since a site may echo them in its links."""
    names = {(urlsplit(secret.origin).netloc, secret.param) for secret in secrets if secret.param}

    def clean(found: re.Match[str]) -> str:
        own = [name for host, name in names if host == found[1]]
        return (
            url_query_cleaner(found[0], own, remove=True, unique=False, keep_fragments=True)
            if own
            else found[0]
        )

    return ADDRESS.sub(clean, text) if names else text
