"""The sources, and what they announce as the year goes by."""

from dataclasses import replace
from random import Random

from ..serving import date_of
from ..world import NEVER, SYLLABLES
from .truth import Addresses, Copying, Show, ShowKind, Source, State

TIMES = ("11:00", "15:00", "18:00", "19:00", "20:00")
SHOWS: dict[str, dict[ShowKind, int]] = {
    "venue": {
        "single": 8,
        "sittings": 5,
        "series": 1,
        "rolling": 1,
        "next session": 1,
        "edition": 2,
        "exhibition": 2,
    },
    "calendar": {"single": 3, "series": 1},
    "monthly files": {"single": 1},
    "season file": {"single": 1},
}
COPIED = ("single", "sittings", "edition", "exhibition")
FIRST_SHOWS = 7
SESSIONS = 9
FILE_DAY = 18


def make_sources() -> list[Source]:
    sources = [
        Source("theatre", "venue", "Théâtre des Ormes", 0.12),
        Source("grange", "venue", "La Grange Bleue", 0.1, dated_cards=False),
        Source("halle", "venue", "Halle aux Toiles", 0.1, sends_etags=False),
        Source("mediatheque", "calendar", "Médiathèque du Canal", 0.12),
        Source("agenda", "agenda"),
        Source("mairie", "monthly files", "Salle des Tilleuls"),
        Source("office", "season file", "Espace Beaurivage"),
    ]
    for source in sources:
        source.connector_host = f"{source.name}.example"
        source.addresses.append(Addresses(0, source.connector_host, "spectacles"))
    return sources


def month_of(day: int) -> int:
    return date_of(day).year * 12 + date_of(day).month - 1


def send_file(source: Source, night: int, day: int) -> None:
    """Have a partner send the file that holds this day."""
    if source.is_partner:
        source.sent.setdefault(night, set()).add(month_of(day) if source.kind == "monthly files" else 0)


class Programme:
    def __init__(self, random: Random) -> None:
        self.random, self.sources = random, make_sources()
        self.shows: list[Show] = []
        self._words: set[str] = set()

    def announce(self, night: int) -> None:
        for show in self.shows:
            self._go_on(show, night)
        for source in self.sources:
            if source.is_partner:
                self._fill_file(source, night)
            elif source.rate:
                for _ in range(self.random.random() < source.rate if night else FIRST_SHOWS):
                    self._begin(source, night, night + self.random.randint(9 if night else 3, 75))

    def new_show(self, source: Source, kind: ShowKind, night: int, title: str | None = None) -> Show:
        # On the first night every page is read, so any may change on the next.
        show = Show(len(self.shows), title or self._title(), kind, source, night or -NEVER)
        self.shows.append(show)
        source.shows.append(show)
        return show

    def _title(self) -> str:
        """Make up two words that no other title has, so that a title tells its show."""
        words: list[str] = []
        while len(words) < 2:
            if (word := "".join(self.random.sample(SYLLABLES, 4))) not in self._words:
                self._words.add(word)
                words.append(word.capitalize())
        return " ".join(words)

    def _begin(self, source: Source, night: int, day: int) -> None:
        random, kinds = self.random, SHOWS[source.kind]
        (kind,) = random.choices(list(kinds), list(kinds.values()))
        show = self.new_show(source, kind, night)
        if kind in COPIED and not source.is_partner and random.random() < 0.5:
            lag = random.choice((NEVER, random.randint(2, 20)))
            show.copying = Copying(random.randint(1, 2) if night else 0, lag)
        if kind in ("rolling", "next session", "edition"):
            day = min(day, night + random.randint(9, 20))
        state = State(day, random.choice(TIMES), None if source.kind == "calendar" else random.randint(5, 30))
        if kind == "exhibition":
            state = replace(state, time=None, last_day=day + random.randint(40, 90))
        days = {"sittings": (0, 4, 9), "series": range(0, 56, 7), "rolling": range(0, 28, 7)}.get(kind, (0,))
        for later in days:
            show.add(night, replace(state, day=day + later), "announced")

    def _fill_file(self, source: Source, night: int) -> None:
        """A partner adds next month's rows on one day of each month."""
        if night and date_of(night).day != FILE_DAY:
            return
        month = month_of(night) + bool(night)
        days = [day for day in range(night + 2, night + 62) if month_of(day) == month]
        for day in self.random.sample(days, 6):
            self._begin(source, night, day)
        if source.kind == "season file" and not night:
            market = self.new_show(source, "exhibition", night, f"Marché {self._title()}")
            market.add(night, State(1, None, 3, last_day=330), "announced")
        send_file(source, night, days[0])

    def _go_on(self, show: Show, night: int) -> None:
        """Put a new date on a page whose sitting is over."""
        if show.kind not in ("rolling", "next session", "edition") or len(show.events) >= SESSIONS:
            return
        last = show.events[-1].state
        fresh = replace(last, status="scheduled")
        if show.kind == "rolling" and last.listed and last.day == night + 20:
            show.add(night, replace(fresh, day=last.day + 7), "new last date of a series")
        elif show.kind == "next session" and last.listed and last.is_over(night):
            show.add(night, replace(fresh, day=night + self.random.randint(16, 30)), "next session")
            show.touched = night
        elif show.kind == "edition" and last.listed and last.is_over(night - 30):
            show.add(night, replace(fresh, day=last.day + 364), "next year's edition")
            show.touched = night
