"""Decides, without any I/O, what people are told of the incidents, and when."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from glaneur.messages import Message
from glaneur.monitor.alerts.causes import OURS, Cause

ONE_NIGHT = timedelta(hours=12)
FIRST_REMINDER = timedelta(days=3)
LATER_REMINDERS = timedelta(days=7)
NAMED_WITHIN = timedelta(hours=30)
"""One that joined an alert in silence is named if it outlasts its next night."""
STEADY = timedelta(days=3)
"""How long one that comes and goes must stay away before its recovery is believed."""
RECOVERIES_GATHER = timedelta(hours=24)
SIDE_BY_SIDE = timedelta(minutes=10)


@dataclass(frozen=True)
class Incident:
    id: int
    kind: str
    subject: str
    site: str | None
    message: Message
    cause: Cause
    opened_at: datetime
    due_at: datetime
    closed_at: datetime | None = None
    announced_at: datetime | None = None
    leader_id: int | None = None
    named_at: datetime | None = None
    reminders: int = 0
    flapping: bool = False
    acknowledged_at: datetime | None = None
    snoozed_until: datetime | None = None
    last_run_at: datetime | None = None

    def is_snoozed(self, now: datetime) -> bool:
        return self.snoozed_until is not None and self.snoozed_until > now

    def needs_reminder(self, now: datetime) -> bool:
        if self.closed_at or self.acknowledged_at or self.is_snoozed(now) or not self.announced_at:
            return False
        if self.snoozed_until and self.snoozed_until > (self.named_at or self.announced_at):
            return True
        if self.named_at is None:
            return now - self.announced_at >= NAMED_WITHIN
        return now - self.named_at >= (LATER_REMINDERS if self.reminders else FIRST_REMINDER)


@dataclass(frozen=True)
class Notice:
    topic: Literal["alert", "joining", "reminder", "recovery"]
    """Joining sends nothing: the incidents become part of an alert that has gone out."""
    incidents: Sequence[Incident]
    others: Sequence[Incident] = ()
    """Those of the same cause that were announced before, and are still open."""


def notices(incidents: Sequence[Incident], now: datetime) -> list[Notice]:
    """Return what is due, given the open incidents and those whose recovery is not yet told, oldest first."""
    groups: dict[int, list[Incident]] = defaultdict(list)
    new: dict[str, list[Incident]] = defaultdict(list)
    for incident in incidents:
        if incident.announced_at:
            groups[incident.leader_id or incident.id].append(incident)
        elif not incident.closed_at and not incident.is_snoozed(now):
            new[incident.cause.symptom].append(incident)
    found = [notice for group in groups.values() for notice in _follow_up(group, now)]
    still_open: dict[str, list[Incident]] = {}
    for group in groups.values():
        if members := [incident for incident in group if not incident.closed_at]:
            first = min(incident.announced_at or now for incident in group)
            if members[0].cause.origin == OURS or now - first < ONE_NIGHT:
                still_open[members[0].cause.symptom] = members
    for symptom, alike in new.items():
        if due := [incident for incident in alike if incident.due_at <= now]:
            found.append(_opening(due, still_open.get(symptom, [])))
    return found


def _opening(new: Sequence[Incident], others: Sequence[Incident]) -> Notice:
    """Choose between a new alert and joining one. Two sites may fail alike by chance, and three do not."""
    origins = {incident.cause.origin for incident in others} - {None}
    spreading = len({incident.site for incident in others}) > 1
    known = all(incident.site and (spreading or incident.cause.origin in origins) for incident in new)
    return Notice("joining" if known else "alert", new, others)


def _follow_up(group: Sequence[Incident], now: datetime) -> Iterator[Notice]:
    still_open = [incident for incident in group if not incident.closed_at]
    ends = {i: i.closed_at for i in group if i.closed_at and (not i.flapping or now - i.closed_at >= STEADY)}
    if ends:
        # Sites recover one by one, each at its own minute of the night. The notice waits for the last.
        first = min(ends.values())
        had_their_turn = all(
            i.last_run_at and i.last_run_at > max(first - SIDE_BY_SIDE, i.announced_at or now)
            for i in still_open
        )
        if had_their_turn or now - first >= RECOVERIES_GATHER:
            yield Notice("recovery", list(ends), still_open)
    if any(incident.needs_reminder(now) for incident in still_open):
        yield Notice("reminder", still_open)
