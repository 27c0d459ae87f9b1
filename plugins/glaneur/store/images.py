"""The images that records point to. Each address is fetched once for a site."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from glaneur.store.claims import Worker
from glaneur.store.database import Db, one
from glaneur.store.masking import mask

WAITING = "site = %(site)s and tries_left > 0"


class Image(NamedTuple):
    id: int
    url: str


def want_images(db: Db, site: str, urls: Iterable[str]) -> None:
    db.execute(
        "insert into images (site, url) select %s, unnest(%s::text[]) on conflict do nothing",
        (site, sorted(urls)),
    )


def count_waiting(db: Db, site: str) -> int:
    return int(one(db, f"select count(*) from images where {WAITING}", {"site": site})["count"])


def claim(worker: Worker, site: str) -> Iterator[Image]:
    return (Image(row["id"], row["url"]) for row in worker.claims("images", WAITING, {"site": site}))


def keep(db: Db, image: Image, fetch_id: int) -> None:
    db.execute(
        "update images set fetch_id = %s, error = null, tries_left = 0, claimed_by = null where id = %s",
        (fetch_id, image.id),
    )


def fail(db: Db, image: Image, error: str, transient: bool) -> None:
    db.execute(
        "update images set error = %s, tries_left = case when %s then tries_left - 1 else 0 end, "
        "claimed_by = null where id = %s",
        (mask(error), transient, image.id),
    )
