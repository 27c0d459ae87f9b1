"""Pairs rows with documents by their ids, as far as the file shows that these last."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence, Set
from datetime import timedelta

from glaneur.datasets.events.formats.copies import hashes
from glaneur.datasets.events.formats.copies.outlines import Known, Row, plain_title
from glaneur.datasets.events.formats.copies.pairs import Pairs
from glaneur.datasets.events.like_titles import are_alike
from glaneur.store.entries import EarlierImport

NUMBERED = re.compile(r"(\d{1,9})(?:@.*)?$")
SLIP = timedelta(days=14)
"""A shorter step into another month is a move, and not that month's date."""
Pair = tuple[Row, Known]


def pair_by_id(pairs: Pairs, imports: Sequence[EarlierImport]) -> None:
    holders = defaultdict(list)
    for known in pairs.known:
        holders[hashes.id_of_known(known)].append(known)
    claims = [
        (row, known)
        for row in pairs.rows
        if row.own_id and row not in pairs.of_row
        for known in holders.get(hashes.id_of_row(row), ())
    ]
    for row, known in claims:
        now, was = row.outline, known.outline
        if now and was and now.shares_a_day(was) and now.has_title_like(was) and now.differences(was) < 2:
            pairs.add(row, known)
    claims = [(row, known) for row, known in claims if row not in pairs.of_row]
    if not claims or _have_shifted(pairs, claims, set(holders)):
        return
    # Where each month's ids start again, only those of the file that this one copies can be meant.
    paired = {known.entry.id for known in pairs.of_known}
    files = (one.document_ids for one in imports)
    original = max(files, key=lambda ids: len(ids & paired), default=frozenset[int]())
    if original & paired and _counts_rows(pairs.rows) and any(len(found) > 1 for found in holders.values()):
        claims = [(row, known) for row, known in claims if known.entry.id in original or _stays(row, known)]
    latest = dict(sorted(claims, key=lambda claim: (claim[1].entry.id in original, claim[1].entry.id)))
    for row, known in _lasting(pairs, list(latest.items()), original, reused=len(claims) > len(latest)):
        if known.may_move(pairs.today) or not has_moved(row, known):
            pairs.add(row, known)


def _have_shifted(pairs: Pairs, claims: Sequence[Pair], known_ids: set[str]) -> bool:
    """Return whether an id has passed from one event to another, as a position does."""
    row_ids = set(map(hashes.id_of_row, pairs.rows))
    for row, known in pairs.of_row.items():
        now, was = hashes.id_of_row(row), hashes.id_of_known(known)
        if now and now != was and (now in known_ids or was in row_ids):
            return True
    new_titles = {outline.title for _, outline in pairs.new_rows()}
    return any(one.outline and one.outline.title in new_titles for row, one in claims if _is_other(row, one))


def _lasting(pairs: Pairs, claims: list[Pair], original: Set[int], reused: bool) -> list[Pair]:
    """Return the claims that hold. An id that merely counts the rows needs other rows to bear it out."""
    borne_out = [
        row
        for row, known in pairs.of_row.items()
        if row.outline and row.outline.is_short and hashes.id_of_row(row) == hashes.id_of_known(known)
    ]
    others = {row for row, known in claims if _is_other(row, known)}
    if len(others) > max(len(borne_out), 1):
        return []
    if not _counts_rows(pairs.rows):
        return claims if borne_out or not reused else [claim for claim in claims if claim[0] not in others]
    if borne_out:
        # A position changes hands at the end of a file without shifting any other.
        last = max(_number(row) or 0 for row in borne_out)
        return [
            (row, known)
            for row, known in claims
            if row not in others
            or not row.own_id.isdigit()
            or ((_number(row) or 0) < last and known.entry.id in original and not row.withheld)
        ]
    if others or _is_of_another_period(pairs, original | {known.entry.id for _, known in claims}):
        return []
    titles = Counter(one.outline.title for one in pairs.known if one.outline and not one.entry.gone)
    if any(_number(row) in (0, 1) for row in pairs.rows):
        pairs.doubted |= {row: known for row, known in claims if _may_be_another_months(row, known)}
    return [
        (row, known)
        for row, known in claims
        if row not in pairs.doubted
        and not (has_moved(row, known) and known.outline and (reused or titles[known.outline.title] > 1))
    ]


def _counts_rows(rows: Sequence[Row]) -> bool:
    return any(_number(row) in (0, 1, row.line) for row in rows)


def _stays(row: Row, known: Known) -> bool:
    return not (has_moved(row, known) or _is_other(row, known))


def _may_be_another_months(row: Row, known: Known) -> bool:
    now, was = row.outline, known.outline
    if not (now and was) or was.postponed or not has_moved(row, known):
        return False
    return now.first.replace(day=1) != was.first.replace(day=1) and abs(now.first - was.first) >= SLIP


def _is_of_another_period(pairs: Pairs, before: Set[int]) -> bool:
    """Return whether the file has several rows, all after or all before the documents with these ids."""
    now = [
        row.outline.first
        for row in pairs.rows
        if row.outline and (row.outline.is_short or row not in pairs.of_row)
    ]
    was = [one.outline.first for one in pairs.known if one.outline and one.entry.id in before]
    return len(now) > 1 and bool(was) and (min(now) > max(was) or max(now) < min(was))


def _number(row: Row) -> int | None:
    return int(found[1]) if (found := NUMBERED.search(row.own_id)) else None


def has_moved(row: Row, known: Known) -> bool:
    return bool(row.outline and known.outline and not row.outline.shares_a_day(known.outline))


def _is_other(row: Row, known: Known) -> bool:
    """Return whether nothing but the id says that they are one event."""
    now, was = row.outline, known.outline
    if was and not now:
        return bool(row.withheld_title) and not are_alike(plain_title(row.withheld_title), was.title)
    if not (now and was) or now.has_title_like(was):
        return False
    return (now.first, now.hour, now.venue) != (was.first, was.hour, was.venue)
