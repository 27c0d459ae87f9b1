"""All that is not real in a simulated night: the clock, the network and the bucket."""

import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from random import Random
from types import SimpleNamespace
from unittest.mock import patch

from psycopg import sql

from glaneur.acquire import transport
from glaneur.acquire.hosts import LocalHosts
from glaneur.acquire.request import Request
from glaneur.acquire.response import Response
from glaneur.pipeline import fetch
from glaneur.pipeline import list as list_stage
from glaneur.pipeline.job import admission, opening, outcomes
from glaneur.quality import reports
from glaneur.store.database import SCHEMA, Db
from glaneur.store.workspace import Workspace

from .faults import Fault
from .serving import BLOCK_PAGES, FIRST_NIGHT, Answer, answer
from .world import Site

CLOCK_READERS = (admission, fetch, list_stage, outcomes, transport)
FAILING_REQUESTS = 0.02
NIGHTS_WITH = {"outage": 0.02, "block": 0.005, "slowness": 0.02}


class Clock:
    """Postgres reads it too, through a `now()` that is found before its own."""

    def __init__(self, db: Db) -> None:
        self.db, self.now = db, FIRST_NIGHT
        db.execute(
            f"create function {SCHEMA}.now() returns timestamptz language sql stable "
            "return current_setting('simulation.now')::timestamptz"
        )
        db.execute(f"set search_path = {SCHEMA}, pg_catalog; set synchronous_commit = off; set jit = off")
        self.set(FIRST_NIGHT)
        query = "select * from information_schema.columns where table_schema = %s and column_default ~ 'now'"
        for column in db.execute(query, (SCHEMA,)).fetchall():
            names = (sql.Identifier(column[name]) for name in ("table_name", "column_name"))
            db.execute(sql.SQL("alter table {} alter {} set default now()").format(*names))

    def set(self, moment: datetime) -> None:
        self.now = moment
        self.db.execute("select set_config('simulation.now', %s, false)", (moment.isoformat(),))

    def sleep(self, seconds: float) -> None:
        self.set(self.now + timedelta(seconds=seconds))


@dataclass
class Network:
    """Stands where the transport's HTTP client does."""

    clock: Clock
    site: Site = field(init=False)
    fault_was_served: bool = False

    def begin(self, site: Site, night: int, fault: Fault | None, random: Random) -> None:
        self.site, self.night, self.fault, self.random = site, night, fault, random
        self.fault_was_served = False
        self.trouble = {name for name, share in NIGHTS_WITH.items() if random.random() < share}
        self.trouble_ends = self.clock.now + timedelta(minutes=random.uniform(1, 12))

    def exchange(self, request: Request, private_allowed: bool) -> Response:
        site, passing = self.site, self.trouble if self.clock.now < self.trouble_ends else set()
        seconds = site.latency * self.random.lognormvariate(0, 0.4) * (8 if "slowness" in self.trouble else 1)
        given = answer(site, request.url, self.night, self.fault)
        if self.fault:
            slow = self.fault.kind == "server slow"
            seconds = self.random.uniform(15, 50) if slow else seconds
            self.fault_was_served |= slow or given != answer(site, request.url, self.night, None)
        if "outage" in passing or self.random.random() < FAILING_REQUESTS:
            given = Answer(b"", status=503)
        elif "block" in passing:
            given = Answer(BLOCK_PAGES[0].encode())
        headers = {"content-type": given.type} | ({"etag": given.etag} if site.sends_etags else {})
        if given.status == 200 and given.etag in request.headers.values():
            given = Answer(b"", status=304)
        self.clock.sleep(seconds)
        return Response(
            request, request.url, given.status, headers, given.body, self.clock.now, int(seconds * 1000)
        )

    def close(self) -> None:
        """There is no connection."""


class Bucket(dict[str, bytes]):
    def put(self, body: bytes) -> str:
        self[sha256 := hashlib.sha256(body).hexdigest()] = body
        return sha256


@contextmanager
def standing_in(workspace: Workspace) -> Iterator[Network]:
    """Give the workspace one connection, whose clock the network moves. It spoils the database."""
    with workspace.database() as db, ExitStack() as stack:
        network, hosts = Network(Clock(db)), LocalHosts()
        calendar = SimpleNamespace(now=lambda zone: network.clock.now)
        for target, name, stand_in in (
            (workspace, "database", lambda: nullcontext(db)),
            (transport, "Client", lambda *_: network),
            (transport.RETRYING, "sleep", lambda seconds: network.clock.sleep(0.5)),
            (opening, "SharedHosts", lambda *_: hosts),
            (hosts, "turn", lambda *_: nullcontext((0, True))),
            (reports, "write_docs", lambda *_: None),
            *((module, "datetime", calendar) for module in CLOCK_READERS),
        ):
            stack.enter_context(patch.object(target, name, stand_in))
        stack.enter_context(patch.dict(vars(workspace), blobs=Bucket()))
        yield network
