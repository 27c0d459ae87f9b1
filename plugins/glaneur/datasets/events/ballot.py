"""One event's choices: what a model said of it, what its word is worth, and the doubts that remain."""

import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from glaneur.datasets.events.entries import Entry
from glaneur.extract.ranking import DECIDES, IGNORED, Candidate, Value, choose
from glaneur.extract.reading import flag
from glaneur.language import _

NOT_IN_THE_PAGE = _("the model's quote is not in the page")
DISPUTED = _("code and the model read it differently")


@dataclass
class Ballot:
    entry: Entry | None = None
    weights: Mapping[str, float] = field(default_factory=dict)
    _doubts: dict[str | None, list[str]] = field(default_factory=dict)

    def weight(self, name: str) -> float:
        return self.weights.get(name, IGNORED) if self.entry else IGNORED

    def hears(self, name: str) -> bool:
        return self.weight(name) > IGNORED

    def decides(self, name: str) -> bool:
        return self.weight(name) >= DECIDES

    def choose(
        self,
        name: str,
        candidates: Iterable[Candidate[Value]],
        vote: Candidate[Value] | None,
        same: Callable[[Value, Value], bool] = operator.eq,
    ) -> Value | None:
        choice = choose(candidates, vote, self.weight(name), same)
        self.doubt(name, DISPUTED if choice.disputed else None)
        return choice.value

    def misquoted(self, name: str) -> None:
        """Note a quote that failed its check. That of a lesser model is only set aside, as many do."""
        self.doubt(name, NOT_IN_THE_PAGE if self.decides(name) else None)

    def doubt(self, name: str, reason: str | None, day: str | None = None, unless: bool = False) -> None:
        """Flag a field, on the sittings of one day or on all."""
        if reason and not unless:
            self._doubts.setdefault(day, []).append(flag(name, reason))

    def flags(self, day: str) -> list[str]:
        return list(dict.fromkeys([*self._doubts.get(day, []), *self._doubts.get(None, [])]))
