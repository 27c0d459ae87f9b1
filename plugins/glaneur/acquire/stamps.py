"""Finds the parts of an address that may be a stamp: a time or a token that a site renews.

A part is named by its place: `?t` is a parameter, `/2` a segment of the path, and `/2.1` one word of it.
The look of a part proves nothing, since an id looks the same. Only the same page under two values does.
"""

import re
from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from rapidfuzz.distance import Prefix

from glaneur.acquire.addresses import KEY, canonical, resolve

SEPARATOR = re.compile(r"[-_.,;=~#]")
WORD = re.compile(r"(?![a-f]+$)[A-Za-z][a-z]{2,}")
FIGURE = re.compile(r"(?!v\d{1,2}$).*\d")
LONG = 8
EPOCH = re.compile(r"(\d{10})(?:\d{3}){0,3}")
MOMENT = re.compile(r"(\d{8})(?:\d\d){0,3}")

Changes = dict[str, tuple[str, str]]
"""The old and the new value of each place."""


def changed_stamps(old: str, new: str) -> Changes | None:
    """Return the parts in which two addresses differ, or None unless each of them may be a stamp."""
    if not (resolve(old) and resolve(new)):
        return None
    (origin, segments, query), (new_origin, new_segments, new_query) = _split(old), _split(new)
    if origin != new_origin or len(segments) != len(new_segments) or query.keys() - new_query.keys():
        return None
    changes = {name: (query.get(name, ""), now) for name, now in new_query.items() if query.get(name) != now}
    for place, (before, now) in enumerate(zip(segments, new_segments, strict=True)):
        if before != now:
            if not (found := _in_segment(place, before, now)):
                return None
            changes |= found
    return changes


def restamped(old: str, new: str) -> bool:
    return changed_stamps(old, new) is not None


def are_telling(changes: Changes, now: datetime) -> bool:
    """Return whether each new value is the present time or a random token, and so no id that grows."""
    return all(
        _is_now(new, now) if new.isdecimal() else _is_random(old, new) for old, new in changes.values()
    )


def places_in(url: str) -> list[str]:
    _, segments, query = _split(url)
    words = [
        f"/{place}.{at}" for place, one in enumerate(segments) for at in range(len(SEPARATOR.split(one)))
    ]
    return [*query, *(f"/{place}" for place in range(len(segments))), *words]


def pattern(url: str, places: Collection[str]) -> str:
    """Return what stays of an address when its stamps change."""
    origin, segments, query = _split(url)
    path = (
        "*"
        if f"/{place}" in places
        else "-".join(
            "*" if f"/{place}.{at}" in places else run for at, run in enumerate(SEPARATOR.split(one))
        )
        for place, one in enumerate(segments)
    )
    parameters = (f"{name}={value}" for name, value in query.items() if name not in places)
    return "".join((origin, "/".join(path), *parameters, " ", *sorted(places)))


def same_but_stamps(old: Any, new: Any, places: Collection[str]) -> bool:
    """Return whether two JSON values differ only by these stamps, in the addresses that they hold."""
    if isinstance(old, dict) and isinstance(new, dict):
        # Postgres does not keep the order of an object's members.
        old, new = (
            sorted(map(list, one.items()), key=lambda pair: _plain(pair[0], places)) for one in (old, new)
        )
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(
            same_but_stamps(*pair, places) for pair in zip(old, new, strict=True)
        )
    if isinstance(old, str) and isinstance(new, str) and old != new:
        changes = changed_stamps(old, new)
        return changes is not None and changes.keys() <= set(places)
    return bool(old == new)


def _is_now(figures: str, now: datetime) -> bool:
    days = {f"{now + timedelta(days=offset):%Y%m%d}" for offset in (-1, 0, 1)}
    epoch, moment = EPOCH.fullmatch(figures), MOMENT.fullmatch(figures)
    return bool(
        (epoch and abs(int(epoch[1]) - now.timestamp()) < 2 * 86400) or (moment and moment[1] in days)
    )


def _is_random(old: str, new: str) -> bool:
    return len(new) >= LONG and _is_token(new) and Prefix.similarity(old, new) < len(new) / 3


def _plain(text: str, places: Collection[str]) -> str:
    return pattern(text, places) if resolve(text) else text


def _split(url: str) -> tuple[str, list[str], dict[str, str]]:
    parts = urlsplit(canonical(url))
    query: dict[str, str] = {}
    for name, value in parse_qsl(parts.query, keep_blank_values=True):
        # In `?1799999999` the stamp stands where a name would.
        place, stamp = ("?", name) if not value and _is_token(name) else (f"?{name}", value)
        query[place] = f"{query[place]}&{stamp}" if place in query else stamp
    path = f"{parts.path}#{parts.fragment}" if parts.fragment else parts.path
    return f"{parts.scheme}://{parts.netloc}", path.split("/"), query


def _in_segment(place: int, old: str, new: str) -> Changes | None:
    old_runs, new_runs = SEPARATOR.split(old), SEPARATOR.split(new)
    if len(old_runs) == len(new_runs):
        pairs = list(zip(old_runs, new_runs, strict=True))
        changes = {f"/{place}.{at}": pair for at, pair in enumerate(pairs) if pair[0] != pair[1]}
        keeps_a_word = any(before == now and WORD.fullmatch(now) for before, now in pairs)
        if keeps_a_word and all(_is_token(before) and _is_token(now) for before, now in changes.values()):
            return changes
    letters = old.isalpha() and new.isalpha() and len(old) == len(new) >= LONG
    return {f"/{place}": (old, new)} if letters or (_is_token(old) and _is_token(new)) else None


def _is_token(text: str) -> bool:
    in_words = sum(len(run) for run in SEPARATOR.split(text) if WORD.fullmatch(run))
    return bool(FIGURE.match(text) or KEY.search(text)) and in_words <= len(text) / 2
