"""List, fetch, store in S3, capture and write to Postgres."""

from collections.abc import Iterator
from pathlib import Path

from glaneur.pipeline.workspace import Workspace
from glaneur.store.database import one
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
    each = bench.scaled(100)
    total = SITES * each
    with town(SITES, each, real_pages(bench, each)) as place:
        ours = timed([GLANEUR, "run", "--until", "capture"], place.settings)
        with Workspace.from_settings(place.settings).database() as db:
            captured = one(db, "select count(*) from captures")["count"]
        peer = timed(bench.peer("scrapy_pipeline", *place.listings), place.settings)
    require(captured == int(peer.output) == total, f"Of {total}: {captured} and {peer.output} captured.")
    ratio = peer.seconds / ours.seconds
    yield Result(
        f"Collect {total:,} pages from {SITES} addresses",
        f"{total / ours.seconds:.0f} pages/s ({ratio:.1f}×), {ours.megabytes:.0f} MB",
        f"Scrapy: {total / peer.seconds:.0f} pages/s, {peer.megabytes:.0f} MB",
        "3× the rate, in no more memory",
        ratio >= 3 and ours.megabytes <= peer.megabytes,
        {"glaneur": ours.figures, "scrapy": peer.figures},
    )
