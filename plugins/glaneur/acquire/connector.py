"""The decorator that makes a connector of a function."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import pairwise
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from glaneur.acquire import addresses
from glaneur.acquire.listed import Entry, Link
from glaneur.acquire.maintenance import Window
from glaneur.acquire.secrets import Secret
from glaneur.acquire.site import Site
from glaneur.errors import ConnectorError
from glaneur.messages import Message

Navigate = Callable[[Site], Iterable[Link | Entry]]

SHORTEST_PERIOD = timedelta(minutes=5)
OVERLAP_DAYS = 2


@dataclass(frozen=True)
class Connector:
    navigate: Navigate
    version: int
    dataset: str = "events"
    timezone: str | None = None
    by_date: bool = False
    browser: bool = False
    origins: tuple[str, ...] = ()
    secrets: tuple[Secret, ...] = ()
    schedule: str | None = None
    priority: int = 0
    maintenance: tuple[Window, ...] = ()
    declared: Mapping[str, object] = field(default_factory=dict)
    overlap_days: int = OVERLAP_DAYS
    requests_per_second: float | None = None

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone or "UTC")


def connector(
    *,
    version: int,
    dataset: str = "events",
    timezone: str | None = None,
    by_date: bool = False,
    overlap_days: int = OVERLAP_DAYS,
    requests_per_second: float | None = None,
    browser: bool = False,
    origins: Iterable[str] = (),
    secrets: Iterable[Secret] = (),
    schedule: str | None = None,
    priority: int = 0,
    maintenance: str | Iterable[str] = (),
    **declared: object,
) -> Callable[[Navigate], Connector]:
    """Declare the function that lists a site's documents.

    version: raise it with each change. Every fetch and reading records it, and a new one thaws the site.
    timezone: the place's, such as "Europe/Paris". The site is collected during its night.
    by_date: the function lists only `site.interval`, and not all that the site holds.
    overlap_days: with `by_date`, how late the site may add to a day or revise it. It is listed until then.
    requests_per_second: the site's own limit, which no setting can raise.
    browser: its pages are empty until a browser has run their scripts.
    origins: private addresses that it may reach, besides the first one that it asks for.
    secrets: credentials to send, each to its own origin.
    schedule: a cron expression in `timezone`, instead of once a night. Five minutes apart at the least.
    priority: sites with a higher one go first when several wait.
    maintenance: local hours at which no request is sent, such as "Sun 02:00-06:00" or "23:00-01:00".
    declared: fields that hold for every record unless the page says otherwise, such as `venue`.
    """
    if type(version) is not int or not 0 < version < 2**31:
        raise ConnectorError(
            Message(
                "invalid_version", "version must be a whole number from 1, not {given}.", given=repr(version)
            )
        )
    if type(priority) is not int or abs(priority) > 1000:
        raise ConnectorError(
            Message(
                "invalid_priority",
                "priority must be a whole number from -1000 to 1000, not {given}.",
                given=repr(priority),
            )
        )
    if type(overlap_days) is not int or not 0 <= overlap_days <= 366:
        raise ConnectorError(
            Message(
                "invalid_overlap",
                "overlap_days must be a whole number from 0 to 366, not {given}.",
                given=repr(overlap_days),
            )
        )
    if requests_per_second is not None and not (
        isinstance(requests_per_second, int | float) and requests_per_second > 0
    ):
        raise ConnectorError(
            Message(
                "invalid_rate",
                "requests_per_second must be a number above 0, not {given}.",
                given=repr(requests_per_second),
            )
        )
    try:
        ZoneInfo(timezone or "UTC")
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ConnectorError(
            Message(
                "invalid_timezone",
                "timezone must be a name such as 'Europe/Paris', not {given}.",
                given=repr(timezone),
            )
        ) from None
    origins, secrets = tuple(origins), tuple(secrets)
    if not all(map(addresses.resolve, origins)):
        raise ConnectorError(
            Message(
                "invalid_origins", "origins must be a list of addresses, such as ['http://intranet:8080']."
            )
        )
    if not all(isinstance(secret, Secret) for secret in secrets):
        raise ConnectorError(Message("invalid_secrets", "secrets must be a list of Secret(...)."))
    if schedule is not None:
        check_schedule(schedule)
    windows = tuple(map(Window.parse, [maintenance] if isinstance(maintenance, str) else maintenance))
    return lambda navigate: Connector(
        navigate,
        version,
        dataset,
        timezone,
        by_date,
        browser,
        origins,
        secrets,
        schedule,
        priority,
        windows,
        declared,
        overlap_days,
        requests_per_second,
    )


@cache
def check_schedule(schedule: str) -> None:
    from croniter import CroniterError, croniter

    try:
        times = croniter(schedule, datetime(2025, 1, 1, tzinfo=UTC))
        starts = [times.get_next(datetime) for _ in range(15)]
    except CroniterError:
        raise ConnectorError(
            Message(
                "invalid_schedule",
                "schedule must be a cron expression such as '0 */6 * * *', not {given}.",
                given=repr(schedule),
            )
        ) from None
    if min(later - earlier for earlier, later in pairwise(starts)) < SHORTEST_PERIOD:
        raise ConnectorError(
            Message(
                "schedule_too_frequent",
                "schedule {given} leaves less than five minutes between two runs.",
                given=repr(schedule),
            )
        )
