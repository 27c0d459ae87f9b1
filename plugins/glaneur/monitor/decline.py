"""Notices a loss that is too slow for any one run to fail on."""

from collections.abc import Sequence
from datetime import timedelta
from statistics import median

from glaneur.messages import Message, joined
from glaneur.monitor.silence import DAY, Listing
from glaneur.quality import onset
from glaneur.store import judged
from glaneur.store.completeness import Filled, documents_in, recent_completeness, share_of
from glaneur.store.database import Db, one

FEWEST_READ = 15
FORTNIGHT = 14 * DAY


def decline(db: Db, site: str, listings: Sequence[Listing]) -> Message | None:
    """Describe the site's slow loss, if it has one."""
    if not listings or listings[-1].at - listings[0].at < FORTNIGHT:
        return None
    loss = (
        early_leavers(db, site, listings)
        or shrinking(db, site, listings)
        or capped(db, listings)
        or fading_field(db, site)
    )
    advice = Message("decline_advice", "Compare the site with `glaneur try {site}`.", site=site)
    return joined([loss, advice]) if loss else None


def leave_too_often(lost: int, kept: int, lost_before: int) -> bool:
    """Return whether too many documents left the listing before their date. Each loss is over three weeks."""
    many = lost >= max(5, 0.15 * (lost + kept)) or lost >= max(3, (lost + kept) / 3)
    return many and lost >= 3 * lost_before


def early_leavers(db: Db, site: str, listings: Sequence[Listing]) -> Message | None:
    query = """
        with dated as (
            select listed_until, absences > 0 as absent, coalesce(gone_at, now()) as left_at
            from documents where site = %s and listed_until > now() - interval '70 days'
        )
        select count(*) filter (where absent and left_at > now() - interval '21 days') as lost,
            count(*) filter (where not absent and listed_until > now()) as kept,
            count(*) filter (where absent and left_at <= now() - interval '21 days') / 3 as lost_before,
            min(left_at) filter (where absent and left_at > now() - interval '21 days') as first,
            count(distinct left_at::date) filter (where absent and left_at > now() - interval '21 days')
                as days
        from dated where left_at < listed_until + interval '2 days' or not absent
    """
    row = one(db, query, (site,))
    # A loss on one night is the checks' to judge, and a person may have released it.
    if row["days"] < 3 or not leave_too_often(row["lost"], row["kept"], row["lost_before"]):
        return None
    return _loss(
        db,
        listings,
        listings[-1].at - row["first"] + 3 * DAY,
        Message("losing_documents", "has been losing documents before their date"),
        Message(
            "lost_and_kept",
            "{lost} left its listing, {kept} are still to come",
            lost=row["lost"],
            kept=row["kept"],
        ),
    )


def volumes(listings: Sequence[Listing]) -> tuple[float, float] | None:
    """Return the size of earlier listings and of the last fortnight's, or for windows the daily yield."""
    ages = [(listings[-1].at - listing.at, listing) for listing in listings]
    before = [listing for age, listing in ages if 2 * FORTNIGHT <= age < 6 * FORTNIGHT]
    lately = [listing for age, listing in ages if age < FORTNIGHT]
    if not before or before[-1].at - before[0].at < FORTNIGHT / 2 or len(lately) < 2:
        return None

    def volume(some: Sequence[Listing]) -> float:
        covered = sum((listing.window or timedelta() for listing in some), timedelta())
        sizes = [listing.size for listing in some]
        return sum(sizes) / (covered / DAY) if covered else median(sizes)

    return volume(before), volume(lately)


def shrinking(db: Db, site: str, listings: Sequence[Listing]) -> Message | None:
    """Describe a listing that dwindles. One with dates is not judged, since its season may be ending."""
    query = """
        select exists (select from documents where site = %(site)s and listed_until is not null) as dated,
            (select max(id) from runs where site = %(site)s and released_at is not null) as released
    """
    row = one(db, query, {"site": site})
    listings = [listing for listing in listings if listing.run_id >= (row["released"] or 0)]
    if row["dated"] or not listings or not (sizes := volumes(listings)):
        return None
    (before, lately), window = sizes, listings[-1].window
    if before < (3 if window else 20) or lately >= before / (4 if window else 2) or not lately:
        return None
    rounded = {"before": round(before), "now": round(lately)}
    figures = (
        Message("daily_sizes", "{before} a day before, {now} now", **rounded)
        if window
        else Message("listing_sizes", "{before} before, {now} now", **rounded)
    )
    fewer = Message("fewer_documents", "has listed fewer and fewer documents")
    return _loss(db, listings, 2 * FORTNIGHT, fewer, figures)


def capped(db: Db, listings: Sequence[Listing]) -> Message | None:
    """Describe lost paging: three windows that fill one page and stop there, where others ran on."""
    windows = [listing for listing in listings[-60:] if listing.window]
    one_page = max((window.size for window in windows if window.pages == 1), default=0)
    paged = [index for index, window in enumerate(windows) if window.size > one_page]
    if len(paged) < 5 or one_page < 10:
        return None
    full = [window for window in windows[paged[-1] :] if window.size == one_page]
    if len(full) < 3:
        return None
    largest = max(window.size for window in windows)
    figures = Message(
        "page_sizes", "up to {before} before, never over {now} now", before=largest, now=one_page
    )
    stopped = Message("lost_paging", "has stopped at its first page")
    return _loss(db, listings, listings[-1].at - full[0].at, stopped, figures)


def _loss(db: Db, listings: Sequence[Listing], span: timedelta, what: Message, figures: Message) -> Message:
    """Describe a loss that began `span` ago, with the listings' blobs on either side of that moment."""
    first = next(at for at, listing in enumerate(listings) if listings[-1].at - listing.at <= span)
    good, bad = listings[max(first, 1) - 1], listings[max(first, 1) if len(listings) > 1 else 0]
    change = _change(db, listings[-1].run_id, bad.run_id, what, figures)
    return joined([change, *onset.listing_blobs(db, good.run_id, bad.run_id)])


def _change(db: Db, last_run: int, first_bad_run: int, what: Message, figures: Message) -> Message:
    return Message(
        "site_declines",
        "Connector {connector} {what} {since} ({figures}).",
        connector=onset.change_at(db, last_run)[0],
        what=what,
        since=onset.change_at(db, first_bad_run)[1],
        figures=figures,
    )


def fading(runs: Sequence[Filled]) -> int | None:
    """Return how many of the newest runs show that a field which was mostly there is no longer."""
    for count in range(3, len(runs)):
        lately, before = runs[:count], runs[count:]
        if documents_in(before) < FEWEST_READ or any(run.released for run in lately):
            break
        # One batch of pages without it is an editor's doing. A fault shows night after night.
        lacking = sum(run.filled < run.documents for run in lately)
        usual = share_of(before)
        enough = min(documents_in(lately), documents_in(before)) >= FEWEST_READ * (1 if usual >= 0.8 else 2)
        if (
            enough
            and lacking >= 4
            and usual >= 0.5
            and max(share_of(lately), share_of(runs[:3]) / 2) < usual / 2
        ):
            return count
    return None


def fading_field(db: Db, site: str) -> Message | None:
    for name, runs in sorted(recent_completeness(db, site).items()):
        if count := fading(runs):
            first = next(run for run in reversed(runs[:count]) if run.filled < run.documents)
            reads = judged.reads_of(db, [first.run_id, runs[count].run_id])
            fetches = {
                any(record.get(name) is not None for record in read.records): read.fetch_id for read in reads
            }
            before, now = share_of(runs[count:]), share_of(runs[:count])
            figures = Message("field_shares", "{before:.0%} before, {now:.0%} now", before=before, now=now)
            missing = Message("field_fades", "has been missing `{field}`", field=name)
            change = _change(db, runs[0].run_id, first.run_id, missing, figures)
            return joined([change, *onset.blobs_around(db, fetches.get(True), fetches.get(False))])
    return None
