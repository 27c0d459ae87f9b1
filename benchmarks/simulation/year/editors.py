"""Editors who correct, discard and undo, as the commands do."""

from dataclasses import dataclass, field
from random import Random

from glaneur.errors import InputError
from glaneur.operations import decisions
from glaneur.store.workspace import Workspace

from .items import is_live
from .oracle import NOTE, Finding, Oracle
from .truth import Event

RATES = {"correct": 0.3, "discard": 0.12, "undo": 0.1}


@dataclass
class Editors:
    workspace: Workspace
    oracle: Oracle
    random: Random
    pace: float
    in_force: dict[int, tuple[str, Event]] = field(default_factory=dict)
    count: int = 0

    def decide(self, night: int) -> bool:
        """Take the decisions of the day before this night. Return whether there was any."""
        before = self.count
        for action, rate in RATES.items():
            if self.random.random() < rate * self.pace:
                self._undo(night) if action == "undo" else self._take(action, night)
        return self.count > before

    def _take(self, action: str, night: int) -> None:
        events = [
            event
            for event, known in self.oracle.followed.items()
            if known.item and is_live(known.item) and not known.spoiled and not known.discarded
            if event.state.listed
            and not event.state.is_over(night)
            and (action, event) not in self.in_force.values()
        ]
        if not events:
            return
        # Pages with several dates, or that will have another, are where a decision can go astray.
        (event,) = self.random.choices(
            events, [1 if one.show.kind in ("single", "series") else 3 for one in events]
        )
        known, settings = self.oracle.followed[event], self.workspace.settings
        assert known.item
        id, note = known.item["id"], f"{NOTE} {self.count}"
        try:
            with self.workspace.database() as db:
                if action == "correct":
                    number, known.note = decisions.correct(db, settings, id, "description", note, None), note
                    known.notes.add(note)
                else:
                    number, known.discarded = decisions.discard(db, id, None), True
        except InputError as error:
            self.oracle.findings.append(Finding("decision refused", night, str(error), event))
            return
        self.in_force[number] = action, event
        self._note(event, night, f"editor: {action}")

    def _undo(self, night: int) -> None:
        if not self.in_force:
            return
        number = self.random.choice(list(self.in_force)[-12:])
        action, event = self.in_force.pop(number)
        with self.workspace.database() as db:
            decisions.undo(db, self.workspace.settings, number)
        known = self.oracle.followed[event]
        if action == "correct":
            known.note = None
        else:
            known.discarded = False
        self._note(event, night, f"editor: undo the {action}")

    def _note(self, event: Event, night: int, words: str) -> None:
        self.count += 1
        self.oracle.followed[event].story.append((night, words))
