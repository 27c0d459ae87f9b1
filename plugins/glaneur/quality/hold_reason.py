"""Words what made a run fail as a change: what it was, since when, and the blobs on either side."""

from collections.abc import Sequence

from glaneur.quality import onset
from glaneur.quality.observations import Observations, gives, lacks, value_of, values_in
from glaneur.quality.parameters import usual_yield
from glaneur.quality.suites import Outcome, explain
from glaneur.store import judged
from glaneur.store.completeness import share_of
from glaneur.store.judged import Read
from glaneur.store.runs import Run

MISSING = "expect_column_values_to_not_be_null"
REPEATED = "expect_column_values_to_not_be_in_set"


def reason_to_hold(run: Run, observed: Observations, failed: Sequence[Outcome]) -> str:
    changes = [change(run, observed, outcome) for outcome in failed]
    advice = f"`glaneur run {run.site}`" if for_size(failed) else f"`glaneur run {run.site} --revisit`"
    return (
        f"Run {run.id} is held: connector {onset.change_at(run.db, run.id)[0]} "
        f"{', and '.join(dict.fromkeys(words for words, _ in changes))}. "
        f"Failed: {'; '.join(map(explain, failed))}.{changes[0][1]} "
        f"Once it is mended, run {advice}. If the site is right, run `glaneur release {run.site}`."
    )


def for_size(failed: Sequence[Outcome]) -> bool:
    return all((outcome.suite, outcome.column) == ("volume", "listed") for outcome in failed)


def change(run: Run, observed: Observations, failed: Outcome) -> tuple[str, str]:
    """Return what the connector has done, and the sentences that name the blobs."""
    if for_size([failed]):
        good, bad = onset.short_listings(run.db, run.site, run.id)
        volume = observed.volume
        what = "stopped at its first page" if volume.lost_paging else "listed too few documents"
        figures = f"{next(iter(volume.past_sizes), 0)} before, {len(volume.listed)} now"
        when = onset.change_at(run.db, bad)[1]
        return f"has {what} {when} ({figures})", onset.listing_blobs(run.db, good, bad)
    what, figures, reads = described(run, observed, failed)
    first = min(reads or observed.reads, key=lambda read: read.first_fetch or read.fetch_id, default=None)
    bad_fetch = (first.first_fetch or first.fetch_id) if first else None
    earlier = (read.fetch_id for read in observed.usual if read.records and read.fetch_id < (bad_fetch or 0))
    good_fetch = (first.good_fetch if first else None) or max(earlier, default=None)
    when = onset.change_at(run.db, run.id, bad_fetch)[1]
    return f"has {what} {when}{figures}", onset.blobs_around(run.db, good_fetch, bad_fetch)


def described(run: Run, observed: Observations, failed: Outcome) -> tuple[str, str, Sequence[Read]]:
    """Return the fault, its figures, and the readings that show it."""
    name, reads = failed.column or "", observed.with_records
    if (failed.suite, name) == ("volume", "has_records"):
        figures = shares(usual_yield(observed), len(reads) / len(observed.reads))
        return "found no record", figures, [read for read in observed.unaccepted if not read.records]
    if failed.details["type"] == MISSING and reads:
        lacking, usual = observed.history_of(name)
        now = sum(gives(read.records, name) for read in reads) / len(reads)
        first = judged.reads_of(run.db, [lacking[-1].run_id]) if lacking and usual else []
        bad = [read for read in (*first, *observed.unaccepted) if lacks(read, name)]
        return f"missed `{name}`", shares(share_of(usual), now) if usual else "", bad or failed.reads
    if failed.details["type"] == REPEATED and (values := values_in(failed.reads, name)):
        value, before = values.most_common(1)[0][0], values_in(observed.usual, name)
        figures = shares(before[value] / max(before.total(), 1), values_in(reads, name)[value] / len(reads))
        bad = [read for read in observed.unaccepted if value_of(read.records, name) == value]
        return f"given documents the same `{name}`", figures, bad
    field = name.removeprefix("days_to_").removeprefix("shift_of_")
    return f"given an implausible `{field}`" if field else "failed a check", "", failed.reads


def shares(before: float, now: float) -> str:
    return f" ({before:.0%} before, {now:.0%} now)"
