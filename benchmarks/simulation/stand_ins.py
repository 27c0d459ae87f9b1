"""All that is not real in a simulated night: the clock, the network and the bucket."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from random import Random
from typing import IO, TypeVar
from unittest.mock import patch

import time_machine
from psycopg import sql

from glaneur.acquire import transport
from glaneur.acquire.hosts import LocalHosts
from glaneur.acquire.request import Request
from glaneur.acquire.response import Response
from glaneur.pipeline.job import opening
from glaneur.quality import reports
from glaneur.store import bucket
from glaneur.store.database import SCHEMA, Db
from glaneur.store.workspace import Workspace

from .faults import Fault
from .serving import BLOCK_PAGES, FIRST_NIGHT, Answer, answer
from .world import Site

FAILING_REQUESTS = 0.02
NIGHTS_WITH = {"outage": 0.02, "block": 0.005, "slowness": 0.02}


class Clock:
    """Python's clock, stopped. Postgres reads it too, through a `now()` that is found before its own."""

    def __init__(self, db: Db, traveller: time_machine.Traveller) -> None:
        self.db, self.now, self._traveller = db, FIRST_NIGHT, traveller
        for function in ("now", "clock_timestamp"):
            db.execute(
                f"create function {SCHEMA}.{function}() returns timestamptz language sql stable "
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
        self._traveller.move_to(moment.timestamp())
        self.db.execute("select set_config('simulation.now', %s, false)", (moment.isoformat(),))

    def sleep(self, seconds: float) -> None:
        self.set(self.now + timedelta(seconds=seconds))


@dataclass
class Network(ABC):
    """Stands where the transport's HTTP client does."""

    clock: Clock

    @abstractmethod
    def exchange(self, request: Request, private_allowed: bool) -> Response: ...

    def respond(self, request: Request, given: Answer, seconds: float, sends_etags: bool) -> Response:
        headers = {"content-type": given.type} | ({"etag": given.etag} if sends_etags else {})
        headers |= {"location": given.location} if given.location else {}
        if given.status == 200 and given.etag in request.headers.values():
            given = Answer(b"", status=304)
        self.clock.sleep(seconds)
        return Response(
            request, request.url, given.status, headers, given.body, self.clock.now, int(seconds * 1000)
        )

    def close(self) -> None:  # noqa: B027
        """There is no connection."""


@dataclass
class FaultyNetwork(Network):
    """Serves one site at a time, with its fault and its passing troubles."""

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
        return self.respond(request, given, seconds, site.sends_etags)


class Bucket(dict[str, bytes]):
    def put(self, body: bytes) -> str:
        self[sha256 := hashlib.sha256(body).hexdigest()] = body
        return sha256

    def replace(self, key: str, body: IO[bytes], content_type: str) -> None:
        self[key] = body.read()


AnyNetwork = TypeVar("AnyNetwork", bound=Network)


@contextmanager
def standing_in(workspace: Workspace, connect: Callable[[Clock], AnyNetwork]) -> Iterator[AnyNetwork]:
    """Give the workspace one connection, whose clock the network moves. It spoils the database."""
    with workspace.database() as db, ExitStack() as stack:
        traveller = stack.enter_context(time_machine.travel(FIRST_NIGHT.timestamp(), tick=False))
        network, hosts = connect(Clock(db, traveller)), LocalHosts()
        for target, name, stand_in in (
            (workspace, "database", lambda: nullcontext(db)),
            (transport, "Client", lambda *_: network),
            (transport.RETRYING, "sleep", lambda seconds: network.clock.sleep(0.5)),
            (opening, "SharedHosts", lambda *_: hosts),
            (hosts, "turn", lambda *_: nullcontext((0, True))),
            (bucket, "remove", lambda blobs, key: blobs.pop(key, None)),
            (reports, "write_docs", lambda *_: None),
        ):
            stack.enter_context(patch.object(target, name, stand_in))
        stack.enter_context(patch.dict(vars(workspace), blobs=Bucket()))
        yield network
