"""Plays the year. What happens follows from the seed alone, whatever the collector does."""

from collections.abc import Collection
from random import Random

from .changes import CHANGES, may_change
from .programme import Programme
from .upheavals import UPHEAVALS, follow_host

HAPPENINGS = [happening.__name__ for happening in (*CHANGES, *UPHEAVALS)]


class World(Programme):
    def __init__(self, seed: int, pace: float = 1, without: Collection[str] = ()) -> None:
        """`pace` multiplies how often things change. `without` names the HAPPENINGS that never do."""
        super().__init__(Random(seed))
        self.pace, self.without, self.night = pace, without, -1

    def next_night(self) -> None:
        self.night = night = self.night + 1
        self.announce(night)
        if not night:
            return
        for upheaval, rate in UPHEAVALS.items():
            if self._happens(upheaval.__name__, rate):
                sources = self.random.sample(self.sources, len(self.sources))
                any(upheaval(source, night, self) for source in sources)
        for change, rate in CHANGES.items():
            if self._happens(change.__name__, rate):
                shows = self.random.sample(self.shows, len(self.shows))
                any(may_change(show, night) and change(show, night, self.random) for show in shows)
        for source in self.sources:
            follow_host(source, night, self.random)

    def _happens(self, name: str, rate: float) -> bool:
        return self.random.random() < rate * self.pace and name not in self.without
