"""Compares each night's export with the truth, by the rules that an event must keep and not by the code."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from .deadlines import FURTHER_LISTINGS, WEEK, deadline
from .items import Item, bare_title, describe_item, event_of, facts, is_live, tells
from .truth import Event, Show, Story

NOTE = "Note de la rédaction"
Fault = tuple[str, str]


@dataclass(frozen=True)
class Finding:
    kind: str
    night: int
    detail: str
    event: Event | None = None


@dataclass
class Followed:
    """What has been published and decided of one event."""

    item: Item | None = None
    """As last exported."""
    seen: dict[int, int | None] = field(default_factory=dict)
    """For each version that has been published, on which night. None if a discard hid it meanwhile."""
    late: set[int] = field(default_factory=set)
    note: str | None = None
    notes: set[str] = field(default_factory=set)
    """Every correction that it has had, undone or not."""
    discarded: bool = False
    was_hidden: bool = False
    on_agenda: int = -WEEK * 2
    """The last night on which the agenda listed it."""
    spoiled: bool = False
    """It has had a finding. What follows from that would only repeat it."""
    story: Story = field(default_factory=list)

    @property
    def latest(self) -> int:
        return max(self.seen, default=-1)


class Oracle:
    def __init__(self, shows: list[Show]) -> None:
        self.shows = shows
        self.findings: list[Finding] = []
        self.followed: dict[Event, Followed] = defaultdict(Followed)
        self._strays: set[str] = set()

    def judge(self, night: int, export: Sequence[Item]) -> None:
        by_id, by_event = {item["id"]: item for item in export}, self._sort(night, export)
        for event in (event for show in self.shows if show.kind != "notice" for event in show.events):
            known, items = self.followed[event], by_event[event]
            if event.is_on_agenda(night):
                known.on_agenda = night
            if known.spoiled:
                continue
            own = by_id.get(known.item["id"]) if known.item else next(iter(items), None)
            if fault := self._fault(event, night, items, own):
                known.spoiled = True
                self.findings.append(Finding(fault[0], night, fault[1], event))
                continue
            if own and (not known.item or describe_item(own) != describe_item(known.item)):
                known.story.append((night, f"export: {describe_item(own)}"))
            known.item, known.was_hidden = own or known.item, known.discarded
            if not known.discarded:
                self.findings += self._delays(event, night)

    def _sort(self, night: int, export: Sequence[Item]) -> dict[Event, list[Item]]:
        """Give each event its items, live ones first, and report those that are no event's."""
        titled, by_event = defaultdict(list), defaultdict(list)
        for show in self.shows:
            titled[show.title].append(show)
        owned = {known.item["id"] for known in self.followed.values() if known.item}
        for item in sorted(export, key=is_live, reverse=True):
            namesakes = titled[bare_title(item)]
            if event := event_of(item, namesakes):
                by_event[event].append(item)
            elif item["id"] not in owned | self._strays:
                self._strays.add(item["id"])
                nearest = namesakes[0].events[0] if namesakes else None
                self.findings.append(Finding("invented", night, describe_item(item), nearest))
        return by_event

    def _fault(self, event: Event, night: int, items: list[Item], own: Item | None) -> Fault | None:
        known, live = self.followed[event], list(filter(is_live, items))
        said = "; ".join(map(describe_item, items if own is None or own in items else [own, *items]))
        is_past = event.state.is_over(night)
        if known.discarded:
            return ("decision lost", f"discarded, yet exported: {said}") if live else None
        if len(live) > 1:
            return "doubled", said
        if known.item and live and own is not live[0]:
            return "id changed", said
        if own is None:
            return self._absence(event, night)
        if known.item and is_past and not known.was_hidden and facts(own) != facts(known.item):
            return "past event rewritten", said
        if own not in items:
            return "past event rewritten" if is_past else "id passed to another event", said
        if len(items) > 1:
            return "doubled", said
        note = own["description"] if NOTE in (own["description"] or "") else None
        if note != known.note:
            is_foreign = note and note not in known.notes
            return (
                "decision passed on" if is_foreign else "decision lost",
                f"{note}, not {known.note}: {said}",
            )
        kind = self._follow(event, night, own)
        return (kind, said) if kind else None

    def _absence(self, event: Event, night: int) -> Fault | None:
        known = self.followed[event]
        is_owed = event.state.is_over(night) and event.state.listed and deadline(event, 0) <= event.state.end
        if (known.item and event.state.listed) or (is_owed and not known.item):
            others = any(self.followed[other].discarded for other in event.show.events)
            return "decision passed on" if others else "lost", "it is not in the export"
        if known.item:
            self._see(event, len(event.versions) - 1, night)
        return None

    def _follow(self, event: Event, night: int, item: Item) -> str | None:
        """Note which version the item tells, or return what is wrong with it."""
        known, versions = self.followed[event], event.versions
        told = [index for index, one in enumerate(versions) if tells(item, one.state, event.show.title)]
        if told and told[-1] >= known.latest:
            self._see(event, told[-1], night)
            return None
        if not is_live(item):
            return "wrongly withdrawn"
        if known.seen and versions[known.latest].state.status == "cancelled" != item["status"]:
            return "cancellation lost"
        if not event.state.listed and known.on_agenda >= versions[-1].night:
            # Its venue has fallen silent, so the agenda's copy is all that is said of it.
            return None
        return "went back" if told else "wrong"

    def _see(self, event: Event, index: int, night: int) -> None:
        known = self.followed[event]
        for passed in range(known.latest + 1, index + 1):
            known.seen[passed] = None if known.was_hidden else night

    def _delays(self, event: Event, night: int) -> Iterator[Finding]:
        known = self.followed[event]
        for index in range(known.latest + 1, len(event.versions)):
            version, due = event.versions[index], deadline(event, index)
            if not version.state.listed:
                # A draft is never owed. A removal is, once no source has the event and while it is to come.
                due = max(due, known.on_agenda + 1 + FURTHER_LISTINGS)
                if not known.item or night >= version.state.day:
                    continue
            if night >= due and index not in known.late and not event.state.is_over(night):
                known.late.add(index)
                yield Finding("late", night, f"{version.cause} on night {version.night}", event)
