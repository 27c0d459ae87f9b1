"""One row for each HTTP exchange. Its blob is in S3 before the row exists."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Literal

from psycopg.types.json import Jsonb

from glaneur.store.database import Db, one
from glaneur.store.masking import mask, mask_headers

Purpose = Literal["listing", "document", "image"]


@dataclass(frozen=True)
class Fetch:
    run_id: int
    purpose: Purpose
    method: str
    url: str
    final_url: str
    status: int
    headers: Mapping[str, str]
    size: int
    sha256: str
    fetched_at: datetime
    latency_ms: int
    connector_version: int
    request_sha256: str | None = None


COLUMNS = tuple(Fetch.__annotations__)


def add_fetch(db: Db, fetch: Fetch) -> int:
    masked = {
        "url": mask(fetch.url),
        "final_url": mask(fetch.final_url),
        "headers": Jsonb(mask_headers(fetch.headers)),
    }
    values = ", ".join(f"%({column})s" for column in COLUMNS)
    query = f"insert into fetches ({', '.join(COLUMNS)}) values ({values}) returning id"
    return int(one(db, query, asdict(fetch) | masked)["id"])


def get_fetch(db: Db, fetch_id: int) -> Fetch:
    return Fetch(**one(db, f"select {', '.join(COLUMNS)} from fetches where id = %s", (fetch_id,)))
