"""Decides which records of a reading pass, given the document's earlier readings and people's answers."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from uuid import NAMESPACE_URL, UUID, uuid5

from glaneur.extract.approval import APPROVAL
from glaneur.extract.reading import Fields
from glaneur.pipeline.screening.stand_ins import stand_ins_for
from glaneur.pipeline.screening.standing import Gist, Rules, Shown, Standing, field_of
from glaneur.store.readings import NewRecord
from glaneur.store.screening import Screened, StandIn, State


def fingerprint(fields: Fields) -> str:
    return hashlib.sha256(json.dumps(_stated(fields), sort_keys=True).encode()).hexdigest()[:16]


def screen_reading(rules: Rules, before: Standing, reading_id: int, records: Sequence[NewRecord]) -> Standing:
    ids = _ids(rules, before, records)
    by_id = {ids[one["part"], rules.gist(one["fields"])]: one for one in records}
    asked = before.asked | {id for id, record in by_id.items() if record["waits"]}
    states = {
        id: _state(rules, id, reading_id, record, before.shown.get(record["part"]))
        for id, record in by_id.items()
        if id in asked
    }
    withheld = {id: by_id[id] for id, state in states.items() if state != "passes"}
    kept = dict(stand_ins_for(rules, before, by_id, withheld, states))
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


def _state(rules: Rules, id: UUID, reading_id: int, record: NewRecord, old: Shown | None) -> State:
    answer = rules.answers.get(id)
    if answer and answer.kind == "approve":
        return "passes"
    # To reject one change is not to reject what was published before it, nor every later change.
    if answer and answer.published_in is not None and reading_id <= answer.published_in:
        answer = None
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


def _stated(fields: Fields) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
