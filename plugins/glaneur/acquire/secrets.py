"""Credentials, which a connector names and never holds."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from w3lib.url import add_or_replace_parameter

from glaneur.acquire import addresses
from glaneur.acquire.request import Request
from glaneur.errors import ConnectorError
from glaneur.store.masking import hide

Reveal = Callable[[str], str | None]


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
                "Write Secret('name', 'https://its.origin', header=...), or param=... instead."
            )


def with_secrets(request: Request, secrets: Iterable[Secret], reveal: Reveal) -> Request:
    for secret in secrets:
        if addresses.origin(secret.origin) != addresses.origin(request.url):
            continue
        value = (reveal(secret.name) or "").strip()
        if not value:
            raise ConnectorError(
                f"Set GLANEUR_SECRET_{secret.name.upper()}, or an Airflow connection named {secret.name}."
            )
        hide(value)
        if secret.header:
            request = replace(request, headers={**request.headers, secret.header: secret.prefix + value})
        elif secret.param:
            request = replace(
                request, url=add_or_replace_parameter(request.url, secret.param, secret.prefix + value)
            )
    return request
