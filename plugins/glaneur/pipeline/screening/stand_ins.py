"""Chooses the published records that stay while those of a new reading wait or are rejected."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain
from uuid import UUID

from glaneur.pipeline.screening.standing import Gist, Rules, Shown, Standing
from glaneur.store.readings import NewRecord
from glaneur.store.screening import State

Records = Mapping[UUID, NewRecord]


def stand_ins_for(
    rules: Rules, before: Standing, records: Records, withheld: Records, states: Mapping[UUID, State]
) -> Iterator[tuple[str, Shown]]:
    """Yield them by part, each with the cancellation that its new reading clearly states."""
    heirs = dict(_heirs(rules, before, records, withheld, states))
    claims = Counter(heirs.values())
    all_cancelled = all(map(rules.cancels, records.values()))
    for part, heir in heirs.items():
        kept, record = replace(before.shown[part], stands_for=heir), withheld[heir]
        alike = {*rules.gist(kept.fields)} & {*rules.gist(record["fields"])}
        # Of several sittings that it may be, none is cancelled unless the whole page is.
        is_it = record["part"] == part or (alike and (claims[heir] == 1 or all_cancelled))
        if is_it and rules.cancels(record):
            evidence = {name: quote for name, quote in record["evidence"].items() if name in rules.cancelled}
            kept = replace(kept, cancellation=rules.cancelled, evidence=evidence)
        yield part, kept


def _heirs(
    rules: Rules, before: Standing, records: Records, withheld: Records, states: Mapping[UUID, State]
) -> Iterator[tuple[str, UUID]]:
    """Yield the part of each record that counted, with the withheld one that may be its new reading."""
    by_part = {record["part"]: id for id, record in records.items()}
    # One that was withheld beside a record is not that record, so it cannot account for its absence.
    fresh = [id for id in withheld if id not in before.withheld]
    strangers = [id for id in fresh if withheld[id]["part"] not in before.shown]
    alike: dict[Gist, UUID] = {}
    for id in (*strangers, *fresh):
        for sign in _signs(rules.gist(withheld[id]["fields"])):
            alike.setdefault(sign, id)
    any_passes = len(records) > len(withheld)
    others = [id for id in strangers if states[id] == "waits"] if any_passes else fresh
    for part, old in before.shown.items():
        likest = (alike[sign] for sign in _signs(rules.gist(old.fields)) if sign in alike)
        # A page that has said nothing clear since it was last read does not withdraw it either.
        still_unclear = withheld if old.stands_for and not any_passes else ()
        known = by_part.get(part) or (old.stands_for if old.stands_for in withheld else None)
        if (heir := known or next(chain(likest, others, still_unclear), None)) and heir in withheld:
            yield part, heir


def _signs(gist: Gist) -> list[Gist]:
    """Return what another reading of a record may have kept, best first: all of it, its title, a date."""
    return [gist, *((value,) for value in gist)]
