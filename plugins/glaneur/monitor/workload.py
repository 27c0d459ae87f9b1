"""What is left to do: records that wait for a person, and pages to read, with the time that they may take."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import timedelta

from babel.dates import format_timedelta

from glaneur.operations.approval import today
from glaneur.settings import Settings
from glaneur.store.database import Db
from glaneur.store.runs.instalments import left_to_read
from glaneur.store.screening import count_waiting


@dataclass(frozen=True)
class Workload:
    waiting: dict[str, int] = field(default_factory=dict)
    """The records that wait, by dataset."""
    pages_left: int = 0
    seconds_left: int | None = None
    """None until a page has been timed."""

    def time_left(self, language: str = "en") -> str | None:
        if self.seconds_left is None:
            return None
        left = timedelta(seconds=max(self.seconds_left, 60))
        return format_timedelta(left, granularity="minute", threshold=2, locale=language)


def workloads(db: Db, settings: Settings) -> dict[str, Workload]:
    """Return it for each site that has any."""
    waiting: dict[str, dict[str, int]] = {}
    for row in count_waiting(db, today(settings)):
        waiting.setdefault(row["site"], {})[row["dataset"]] = row["count"]
    left = {row["site"]: (row["pages"], row["seconds"]) for row in left_to_read(db)}
    return {site: Workload(waiting.get(site, {}), *left.get(site, ())) for site in {*waiting, *left}}


def total_workload(db: Db, settings: Settings) -> Workload:
    return added_up(list(workloads(db, settings).values()))


def added_up(each: list[Workload]) -> Workload:
    """Return the workload of several sites. Their times add up, since they share the model."""
    timed = [one.seconds_left for one in each if one.seconds_left is not None]
    return Workload(
        dict(sorted(sum((Counter(one.waiting) for one in each), Counter[str]()).items())),
        sum(one.pages_left for one in each),
        sum(timed) if timed else None,
    )
