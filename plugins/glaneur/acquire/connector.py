"""The decorator that makes a connector of a function."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from glaneur.acquire import addresses
from glaneur.acquire.listed import Entry, Link
from glaneur.acquire.site import Site
from glaneur.errors import ConnectorError

Navigate = Callable[[Site], Iterable[Link | Entry]]


@dataclass(frozen=True)
class Connector:
    navigate: Navigate
    version: int
    dataset: str = "events"
    timezone: str | None = None
    by_date: bool = False
    browser: bool = False
    origins: tuple[str, ...] = ()
    declared: Mapping[str, object] = field(default_factory=dict)


def connector(
    *,
    version: int,
    dataset: str = "events",
    timezone: str | None = None,
    by_date: bool = False,
    browser: bool = False,
    origins: Iterable[str] = (),
    **declared: object,
) -> Callable[[Navigate], Connector]:
    """Declare the function that lists a site's documents.

    version: raise it with each change. Every fetch and reading records it.
    timezone: the place's, such as "Europe/Paris". The site is collected during its night.
    by_date: the function lists only `site.interval`, and not all that the site holds.
    browser: its pages are empty until a browser has run their scripts.
    origins: private addresses that it may reach, besides the first one that it asks for.
    declared: fields that hold for every record unless the page says otherwise, such as `venue`.
    """
    if type(version) is not int or not 0 < version < 2**31:
        raise ConnectorError(f"version must be a whole number from 1, not {version!r}.")
    try:
        ZoneInfo(timezone or "UTC")
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ConnectorError(f"timezone must be a name such as 'Europe/Paris', not {timezone!r}.") from None
    named = tuple(origins)
    if not all(map(addresses.resolve, named)):
        raise ConnectorError("origins must be a list of addresses, such as ['http://intranet:8080'].")
    return lambda navigate: Connector(navigate, version, dataset, timezone, by_date, browser, named, declared)
