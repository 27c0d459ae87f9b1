"""Asks a model for a page's events."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from glaneur.capture.content import Capture
from glaneur.capture.words import squeeze
from glaneur.datasets.events.questions import AN_EVENT, QUESTIONS, SECOND_QUESTION, Purpose
from glaneur.datasets.events.shown import with_its_place
from glaneur.extract.long_pages import parts
from glaneur.extract.model import Model
from glaneur.extract.page_text import PageText


@dataclass(frozen=True)
class Entry:
    """What a model says of one event, unchecked."""

    title: str | None
    sittings: Sequence[Mapping[str, str | None]]
    venue: str | None
    town: str | None
    price: str | None
    changes: Sequence[Mapping[str, str | None]]


@dataclass(frozen=True)
class Reply:
    is_event: float | None = None
    """From 1 for a page that announces events, to -1 for one that does not, if the model said."""
    entries: Sequence[Entry] = ()


def ask(model: Model, page: PageText) -> Reply:
    """Ask about a page. Where its abridged text may hide some of its events, read it in parts."""
    kind, entries = _ask(model, page, page.capture)
    if _may_hide_events(page, entries if kind in (AN_EVENT, "list") else [], model.is_small):
        rows = _diary_rows(page)
        answers = [_ask(model, page, shown) for part, shown in parts(page) if not rows.isdisjoint(part.rows)]
        announcing = [
            found
            for said, found in answers
            if said == AN_EVENT or (said and model.is_small and said == "list")
        ]
        if announcing:
            return Reply(1, _joined(_fullest(entry for found in announcing for entry in found)))
    if kind == AN_EVENT or not kind:
        return Reply(1 if kind else None, _joined(entries))
    if model.is_small and page.dates:
        question = f"{with_its_place(page, page.capture).shown}\n\n{SECOND_QUESTION}"
        if (
            model.ask(QUESTIONS.instructions, question, Purpose, examples=QUESTIONS.examples).purpose
            == AN_EVENT
        ):
            return Reply(0, _joined(entries))
    # A larger model that denies an event, and gives its day and time unasked, is of two minds too.
    is_timed = any(sitting["time"] for one in entries for sitting in one.sittings)
    return Reply(0 if is_timed and not model.is_small else -1, _joined(entries))


def _ask(model: Model, page: PageText, capture: Capture) -> tuple[str | None, list[Entry]]:
    shown = page.excerpt(capture.shown)
    reply = QUESTIONS.ask(
        model, with_its_place(page, capture), entries=max(len(shown.dates), len(shown.times))
    ).reply
    entries = (Entry(**_without_nulls(one)) for one in reply["events"])
    return reply["kind"], [one for one in entries if one.title or one.venue or one.sittings]


def _without_nulls(value: Any) -> Any:
    """Return a reply with None where a model has spelled it as a word."""
    if isinstance(value, dict):
        return {key: _without_nulls(one) for key, one in value.items()}
    if isinstance(value, list):
        return list(map(_without_nulls, value))
    return None if str(value).strip().lower() in ("", "null", "none", "n/a") else value


def _may_hide_events(page: PageText, entries: Sequence[Entry], is_slow: bool) -> bool:
    """Return whether the page is a programme, some of whose dated lines the abridged text leaves out."""
    # A bulletin has no title, and its diary may be anywhere.
    if page.capture.title:
        if sum(len(one.sittings) for one in entries) <= 2:
            return False
        # Code finds the further sittings of one event, which is not worth a slow model's minutes.
        heading = squeeze(page.capture.heading)
        if is_slow and (len(entries) == 1 or squeeze(entries[0].title or "?") in heading):
            return False
    rows = _diary_rows(page)
    rows |= {row - 1 for row in rows if page.lines[row - 1] in page.capture.subheadings}
    return any(page.lines[row] not in page.capture.text for row in rows)


def _diary_rows(page: PageText) -> set[int]:
    """Return the lines that have a date and are short or give a time, unlike a date in prose."""
    timed = {page.row(one.start) for one in page.times}
    rows = {page.row(one.start) for one in page.dates if not page.is_stamp(one)}
    return {row for row in rows if row in timed or len(page.lines[row]) < 80}


def _fullest(entries: Iterable[Entry]) -> list[Entry]:
    """Drop each entry that is only the start of another, cut short by the end of its part."""
    by_start: dict[tuple[str, str], list[Entry]] = {}
    for one in sorted(entries, key=lambda one: -len(str(one))):
        day = next((sitting["date"] for sitting in one.sittings), None)
        alike = by_start.setdefault((squeeze(one.title or ""), squeeze(day or "")), [])
        stated = [name for name in ("venue", "town", "price") if getattr(one, name)]
        times = {sitting["time"] for sitting in one.sittings} - {None}
        alike += [one] * (
            not any(
                all(getattr(one, name) == getattr(other, name) for name in stated)
                and times <= {sitting["time"] for sitting in other.sittings}
                and len(one.sittings) == 1
                for other in alike
            )
        )
    return [one for alike in by_start.values() for one in alike if one.sittings]


def _joined(entries: Iterable[Entry]) -> list[Entry]:
    """Join the entries that differ only by their sittings."""
    found: dict[Any, Entry] = {}
    for one in entries:
        key = (
            *(squeeze(words or "") for words in (one.title, one.venue, one.town, one.price)),
            str(one.changes),
        )
        earlier = found[key].sittings if key in found else []
        found[key] = replace(one, sittings=[*earlier, *(new for new in one.sittings if new not in earlier)])
    return list(found.values())
