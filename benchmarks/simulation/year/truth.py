"""What is true of each event, and since when. Night N falls in the early hours of day N."""

from dataclasses import dataclass, field
from typing import Literal

from ..world import NEVER

TOWN = "Tours"
SourceKind = Literal["venue", "calendar", "monthly files", "season file", "agenda"]
ShowKind = Literal[
    "single", "sittings", "series", "rolling", "next session", "edition", "exhibition", "notice"
]
Story = list[tuple[int, str]]


@dataclass(frozen=True)
class State:
    day: int
    time: str | None
    price: int | None = None
    last_day: int | None = None
    status: Literal["scheduled", "cancelled", "postponed"] = "scheduled"
    listed: bool = True

    @property
    def end(self) -> int:
        return self.day if self.last_day is None else self.last_day

    def is_over(self, night: int) -> bool:
        return self.end < night and self.status != "postponed"


@dataclass(frozen=True)
class Version:
    night: int
    """The first night on which its source says so."""
    state: State
    cause: str


@dataclass(frozen=True)
class Addresses:
    since: int
    host: str
    folder: str


@dataclass(eq=False)
class Source:
    name: str
    kind: SourceKind
    venue: str = ""
    rate: float = 0
    """New shows a day."""
    dated_cards: bool = True
    sends_etags: bool = True
    stamps_links_from: int = NEVER
    addresses: list[Addresses] = field(default_factory=list)
    """Its present ones come last."""
    connector_host: str = ""
    former_names: list[str] = field(default_factory=list)
    shows: list["Show"] = field(default_factory=list)
    sent: dict[int, set[int]] = field(default_factory=dict)
    """For a night, the months whose file a partner sends. A season file is month 0."""
    story: Story = field(default_factory=list)

    @property
    def is_partner(self) -> bool:
        return self.kind in ("monthly files", "season file")

    @property
    def events(self) -> list["Event"]:
        return [event for show in self.shows for event in show.events]


@dataclass(frozen=True)
class Copying:
    """How the agenda follows a show. One with a `lag` of NEVER is stale."""

    delay: int
    lag: int


@dataclass(eq=False)
class Show:
    """What a source has one page, or one title, for."""

    number: int
    title: str
    kind: ShowKind
    source: Source
    touched: int
    copying: Copying | None = None
    events: list["Event"] = field(default_factory=list)
    unreadable: dict[int, str] = field(default_factory=dict)
    """What stands in for its page or spoils its row, on some nights."""
    says_until: bool = False
    story: Story = field(default_factory=list)

    def add(self, night: int, state: State, cause: str) -> "Event":
        self.events.append(event := Event(self, len(self.events)))
        event.become(night, state, cause)
        return event

    def upcoming(self, night: int) -> list["Event"]:
        return [event for event in self.events if event.state.listed and not event.state.is_over(night)]


@dataclass(eq=False)
class Event:
    """One occurrence. No two of a show ever share a day."""

    show: Show
    number: int
    versions: list[Version] = field(default_factory=list)

    @property
    def state(self) -> State:
        return self.versions[-1].state

    def become(self, night: int, state: State, cause: str) -> None:
        self.versions.append(Version(night, state, cause))

    def copy(self, night: int) -> State | None:
        """Return what the agenda's page says, if it has one."""
        copying, first = self.show.copying, self.versions[0]
        if not copying or night < first.night + copying.delay:
            return None
        state = next((one for one in self.versions[::-1] if one.night + copying.lag <= night), first).state
        return state if state.listed else None

    def is_on_agenda(self, night: int) -> bool:
        copy = self.copy(night)
        return copy is not None and copy.end >= night
