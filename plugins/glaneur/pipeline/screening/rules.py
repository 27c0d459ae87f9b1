"""Decides which records of a reading pass, given the document's earlier readings and people's answers."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any
from uuid import NAMESPACE_URL, UUID, uuid5

from glaneur.datasets.definition import Dataset
from glaneur.extract.approval import APPROVAL
from glaneur.extract.reading import Fields
from glaneur.quality.parameters import date_fields
from glaneur.store.decisions import Answer
from glaneur.store.readings import NewRecord
from glaneur.store.screening import Screened, StandIn, State

Gist = tuple[str, ...]
"""A record's title and dates, each after its field's name."""


@dataclass(frozen=True)
class Rules:
    identity: tuple[str, ...]
    """The fields that an answer holds to: the title, then the dates."""
    cancelled: Fields
    last_day: Callable[[Fields], str | None]
    answers: Mapping[UUID, Answer]

    @classmethod
    def of(cls, dataset: Dataset, answers: Mapping[UUID, Answer]) -> "Rules":
        names = list(dataset.schema.model_fields)
        title = "title" if "title" in names else (*dataset.summary, *names)[0]
        return cls((title, *date_fields(dataset.schema)), dataset.cancelled or {}, dataset.last_day, answers)

    def gist(self, fields: Fields) -> Gist:
        return tuple(f"{name} {fields[name]}" for name in self.identity if fields.get(name) is not None)

    def cancels(self, record: NewRecord) -> bool:
        """Return whether the record says that it is cancelled, with no doubt of that."""
        doubted = set(map(field_of, record["flags"]))
        return bool(self.cancelled) and all(
            record["fields"].get(name) == value and name not in doubted
            for name, value in self.cancelled.items()
        )


@dataclass(frozen=True)
class Shown:
    """A record that counts, with any cancellation that has come since it was read."""

    stated_in: int
    record: NewRecord
    cancellation: Fields = field(default_factory=dict)
    evidence: Fields = field(default_factory=dict)
    stands_for: UUID | None = None

    @property
    def fields(self) -> Fields:
        return {**self.record["fields"], **self.cancellation}


@dataclass(frozen=True)
class Standing:
    """Where a document stands after a reading."""

    name: str
    shown: Mapping[str, Shown] = field(default_factory=dict)
    """By part."""
    ids: Mapping[tuple[str, Gist], UUID] = field(default_factory=dict)
    """Of the reading's records, by part and gist."""
    withheld: frozenset[UUID] = frozenset()
    asked: frozenset[UUID] = frozenset()
    """The ids that have needed an approval, in this reading or an earlier one."""
    screened: Sequence[Screened] = ()
    stand_ins: Sequence[StandIn] = ()


def field_of(flag: str) -> str:
    return flag.partition(":")[0]


def fingerprint(fields: Fields) -> str:
    return hashlib.sha256(json.dumps(_stated(fields), sort_keys=True).encode()).hexdigest()[:16]


def screen_reading(rules: Rules, before: Standing, reading_id: int, records: Sequence[NewRecord]) -> Standing:
    ids = _ids(rules, before, records)
    by_id = {ids[one["part"], rules.gist(one["fields"])]: one for one in records}
    asked = before.asked | {id for id, record in by_id.items() if record["waits"]}
    states = {
        id: _state(rules, id, record, before.shown.get(record["part"]))
        for id, record in by_id.items()
        if id in asked
    }
    withheld = {id: by_id[id] for id, state in states.items() if state != "passes"}
    kept = dict(_stand_ins(rules, before, by_id, withheld, states))
    shown = {one["part"]: Shown(reading_id, one) for id, one in by_id.items() if id not in withheld}
    days = defaultdict(list)
    for one in kept.values():
        days[one.stands_for].append(rules.last_day(one.fields))
    screened = [
        Screened(
            reading_id=reading_id,
            part=by_id[id]["part"],
            id=id,
            state=state,
            flags=_flags(rules, id, by_id[id], state),
            # While what is published is still to come, so is the question.
            last_day=max(filter(None, (rules.last_day(by_id[id]["fields"]), *days[id])), default=None),
        )
        for id, state in states.items()
    ]
    stand_ins = [
        StandIn(
            reading_id=reading_id,
            part=part,
            stated_in=one.stated_in,
            stands_for=one.stands_for,
            fields=dict(one.cancellation),
            evidence=dict(one.evidence),
        )
        for part, one in kept.items()
        if one.stands_for
    ]
    return replace(
        before,
        shown=shown | kept,
        ids=ids,
        withheld=frozenset(withheld),
        asked=asked,
        screened=screened,
        stand_ins=stand_ins,
    )


def _ids(rules: Rules, before: Standing, records: Sequence[NewRecord]) -> dict[tuple[str, Gist], UUID]:
    """Give each record an id. It keeps the one that it had with that title and date, whatever its part."""
    keys = [(record["part"], rules.gist(record["fields"])) for record in records]
    ids = {key: before.ids[key] for key in keys if key in before.ids}
    spare = defaultdict(list)
    for key, id in reversed(list(before.ids.items())):
        if key not in ids:
            spare[key[1]].append(id)
    taken = set(before.ids.values())
    for key in keys:
        if key not in ids:
            id = uuid5(NAMESPACE_URL, json.dumps([before.name, *key]))
            while id in taken:
                id = uuid5(id, "")
            ids[key] = spare[key[1]].pop() if spare[key[1]] else id
    return ids


def _state(rules: Rules, id: UUID, record: NewRecord, old: Shown | None) -> State:
    answer = rules.answers.get(id)
    if answer and answer.kind == "approve":
        return "passes"
    # To reject one change to what is published is not to reject every later one.
    if answer and (old is None or answer.fingerprint == fingerprint(record["fields"])):
        return "rejected"
    if not record["waits"]:
        return "passes"
    if old is None:
        return "waits"
    published = {**old.fields, **(rules.cancelled if rules.cancels(record) else {})}
    new_flags = {one for one in record["flags"] if field_of(one) != APPROVAL} - {*old.record["flags"]}
    return "waits" if new_flags or _stated(record["fields"]) != _stated(published) else "passes"


def _flags(rules: Rules, id: UUID, record: NewRecord, state: State) -> list[str]:
    if state != "passes":
        return list(record["flags"])
    approved = id in rules.answers and rules.answers[id].kind == "approve"
    settled = {APPROVAL, *(("kind", *rules.identity) if approved else ())}
    return [one for one in record["flags"] if field_of(one) not in settled]


def _stand_ins(
    rules: Rules,
    before: Standing,
    records: Mapping[UUID, NewRecord],
    withheld: Mapping[UUID, NewRecord],
    states: Mapping[UUID, State],
) -> Iterator[tuple[str, Shown]]:
    """Yield, by part, each record that counted and of which a withheld one may be the new reading."""
    if not withheld:
        return
    by_part = {record["part"]: id for id, record in records.items()}
    # One that was withheld beside a record is not that record, so it cannot account for its absence.
    fresh = [id for id in withheld if id not in before.withheld]
    strangers = [id for id in fresh if withheld[id]["part"] not in before.shown]
    alike: dict[str | Gist, UUID] = {}
    for id in (*strangers, *fresh):
        gist = rules.gist(withheld[id]["fields"])
        for sign in (gist, *gist):
            alike.setdefault(sign, id)
    any_passes = len(records) > len(withheld)
    others = [id for id in strangers if states[id] == "waits"] if any_passes else fresh
    heirs: dict[str, tuple[UUID, bool]] = {}
    for part, old in before.shown.items():
        gist = rules.gist(old.fields)
        like = next((alike[sign] for sign in (gist, *gist) if sign in alike), None)
        if part in by_part:
            heir, sure = by_part[part], True
        elif old.stands_for in withheld:
            heir, sure = old.stands_for, bool({*gist} & {*rules.gist(withheld[old.stands_for]["fields"])})
        else:
            # A page that has said nothing clear since it was last read does not withdraw it either.
            still_unclear = withheld if old.stands_for and not any_passes else ()
            heir, sure = like or next(chain(others, still_unclear), None), like is not None
        if heir in withheld:
            heirs[part] = heir, sure
    claims = Counter(heir for heir, _ in heirs.values())
    all_cancelled = all(map(rules.cancels, records.values()))
    for part, (heir, sure) in heirs.items():
        kept, record = replace(before.shown[part], stands_for=heir), withheld[heir]
        # Of several sittings that it may be, only its own is cancelled, unless the whole page is.
        is_it = record["part"] == part or (sure and (claims[heir] == 1 or all_cancelled))
        if is_it and rules.cancels(record):
            evidence = {name: quote for name, quote in record["evidence"].items() if name in rules.cancelled}
            kept = replace(kept, cancellation=rules.cancelled, evidence=evidence)
        yield part, kept


def _stated(fields: Fields) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
