"""A quiet night by command, then the commands of the morning."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from rows.bench import GLANEUR, Bench, Result, require
from rows.sites import Town, invented_page, town
from rows.timing import median, timed

SITES = 21
PAGES = 25
REPEATS = 5


@contextmanager
def collected_town(bench: Bench) -> Iterator[Town]:
    """Yield the sites once their first night is published."""
    with town(SITES, bench.scaled(PAGES), invented_page) as place:
        timed([GLANEUR, "run"], place.settings)
        yield place


def require_quiet(place: Town, nights: int) -> None:
    pages = [path for path in place.requests if path != "/robots.txt"]
    require(pages == ["/"] * SITES * nights, f"{nights} nights made {len(pages)} requests: not quiet.")


def night(bench: Bench) -> Iterator[Result]:
    with collected_town(bench) as place:
        settings, scrapy = place.settings, bench.peer("scrapy_pipeline", *place.listings)
        timed(scrapy, settings)
        place.requests.clear()
        turns = [(timed([GLANEUR, "run"], settings), timed(scrapy, settings)) for _ in range(REPEATS)]
        require_quiet(place, 2 * REPEATS)
        # The services are left for the command to find, as a user's are.
        plain = settings.model_copy(update={"database_url": None, "s3_endpoint": None})
        usage = median([timed([GLANEUR, "--help"], plain) for _ in range(REPEATS)])
        # With no alert channel, the verdict is red.
        status = median([timed([GLANEUR, "status", "--json"], plain, (0, 1)) for _ in range(REPEATS)])
        require(len(json.loads(status.output)["sites"]) == SITES, "`status` left out a site.")
    ours, peer = map(median, zip(*turns, strict=True))
    yield Result(
        f"A quiet night of {SITES} sites, `glaneur run`",
        f"{ours.seconds:.2f} s ({ours.seconds / peer.seconds:.2f} of its time)",
        f"Scrapy: {peer.seconds:.2f} s",
        "half the time, and under 5 s",
        ours.seconds <= peer.seconds / 2 and ours.seconds < 5,
        {"glaneur": ours.figures, "scrapy": peer.figures},
    )
    for name, timing, limit in (("--help", usage, 0.3), ("status", status, 1)):
        took = f"{timing.seconds:.2f} s"
        yield Result(
            f"`glaneur {name}`", took, "", f"under {limit} s", timing.seconds < limit, timing.figures
        )
