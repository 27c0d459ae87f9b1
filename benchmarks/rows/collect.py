"""List, fetch, store in S3, capture and write to Postgres."""

from collections.abc import Iterator
from pathlib import Path

from glaneur.store.database import one
from glaneur.store.workspace import Workspace
from rows.bench import GLANEUR, Bench, Result, require
from rows.sites import Page, town
from rows.timing import timed

SITES = 50


def real_pages(bench: Bench, each: int) -> Page:
    """Deal the labelled event pages out in turn. A comment makes each copy a blob of its own."""
    bodies = [Path(page["file"]).read_bytes() for page in bench.pages()]
    return lambda site, number: (
        bodies[(site * each + number) % len(bodies)] + b"<!--%d %d-->" % (site, number)
    )


def collect(bench: Bench) -> Iterator[Result]:
    yield collected(bench, bench.scaled(100), polite=False)


def polite(bench: Bench) -> Iterator[Result]:
    """At the default pace, neither side can pass one page a second for each host."""
    yield collected(bench, bench.scaled(20), polite=True)


def collected(bench: Bench, each: int, polite: bool) -> Result:
    total = SITES * each
    with town(SITES, each, real_pages(bench, each)) as place:
        settings = place.settings.model_copy(update={"requests_per_second": 1} if polite else {})
        ours = timed([GLANEUR, "run", "--until", "capture"], settings)
        with Workspace.from_settings(settings).database() as db:
            captured = one(db, "select count(*) from captures")["count"]
        peer = timed(bench.peer("scrapy_pipeline", *place.listings), settings)
    require(captured == int(peer.output) == total, f"Of {total}: {captured} and {peer.output} captured.")
    ratio = peer.seconds / ours.seconds
    return Result(
        f"Collect {total:,} pages from {SITES} addresses{', at a request a second each' * polite}",
        f"{total / ours.seconds:.0f} pages/s ({ratio:.1f}×), {ours.megabytes:.0f} MB",
        f"Scrapy: {total / peer.seconds:.0f} pages/s, {peer.megabytes:.0f} MB",
        "" if polite else "3× the rate, in no more memory",
        ratio >= 3 and ours.megabytes <= peer.megabytes,
        {"glaneur": ours.figures, "scrapy": peer.figures},
    )
