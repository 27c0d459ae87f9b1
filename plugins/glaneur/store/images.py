"""The images that records point to. Each address is fetched once."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from glaneur.messages import Message
from glaneur.store.claims import Worker
from glaneur.store.database import Db, one
from glaneur.store.masking import as_jsonb

WAITING = "site = %(site)s and tries_left > 0 and due_at <= now()"


class Image(NamedTuple):
    id: int
    url: str


def want_images(db: Db, site: str, urls: Collection[str]) -> None:
    """Queue pictures. One that another site has kept is not fetched again, and one that failed is."""
    if urls:
        db.execute(
            """
            insert into images (site, url, fetch_id, tries_left)
            select %s, wanted.url, kept.fetch_id, case when kept.fetch_id is null then 5 else 0 end
            from unnest(%s::text[]) as wanted (url),
                lateral (select max(fetch_id) as fetch_id from images where url = wanted.url) as kept
            on conflict (url, site) do update
                set tries_left = excluded.tries_left, fetch_id = excluded.fetch_id
                where images.fetch_id is null
            """,
            (site, sorted(urls)),
        )


def count_waiting(db: Db, site: str) -> int:
    return int(one(db, f"select count(*) from images where {WAITING}", {"site": site})["count"])


def claim(worker: Worker, site: str) -> Iterator[Image]:
    after = 0
    while rows := worker.claim("images", WAITING, {"site": site}, after, most=1):
        after = rows[0]["id"]
        yield Image(after, rows[0]["url"])


def keep(db: Db, image: Image, fetch_id: int) -> None:
    db.execute(
        "update images set fetch_id = %s, error = null, tries_left = 0, claimed_by = null where id = %s",
        (fetch_id, image.id),
    )


def fail(db: Db, image: Image, error: Message, transient: bool) -> None:
    db.execute(
        "update images set error = %s, tries_left = case when %s then tries_left - 1 else 0 end, "
        "due_at = now() + interval '20 hours', claimed_by = null where id = %s",
        (as_jsonb(error), transient, image.id),
    )


def delete_images(db: Db, urls: Collection[str]) -> None:
    db.execute("delete from images where url = any(%s)", (list(urls),))
