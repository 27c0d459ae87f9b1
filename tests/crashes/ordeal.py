"""Puts one installation through seeded faults, and holds it against another that is left in peace.

python -m tests.crashes.ordeal --faults 200 --seed 1
"""

import argparse
import hashlib
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from random import Random

import psycopg
from pydantic import SecretStr

from glaneur.local.services import ensure, stop
from tests.crashes import worker as worker_script
from tests.crashes.faults import FAULTS, NEED_A_VOLUME, PATIENCE
from tests.crashes.volume import small_volume
from tests.crashes.world import Programme, RestartableModel
from tests.mailbox import Mailbox
from tests.project import Project
from tests.publish.receiver import SECRET, Receiver
from tests.services import isolated_settings
from tests.web import WebSite

STAGES = tuple(worker_script.MARKS.values())
UNTIL = {"images": "check", "commit": "publish", "feeds": "publish", "webhooks": "publish", "alerts": "list"}
FAULTS_A_NIGHT = 20


class Ordeal:
    def __init__(self, stack, folder, seed):
        self.random, self.volume, self.log = Random(seed), folder / "volume", folder / "workers.log"
        self.tally, self.struck, self.broken, self.numbers = folder / "tally.json", Counter(), [], count()
        self.has_volume = stack.enter_context(small_volume(self.volume))
        self.servers = isolated_settings(self.volume / "servers")
        stack.callback(stop, self.servers)
        self.programme = Programme(
            stack.enter_context(WebSite()), stack.enter_context(WebSite()), self.random
        )
        self.model, self.mailbox = stack.enter_context(RestartableModel()), stack.enter_context(Mailbox())
        self.receiver = Receiver()
        stack.callback(self.receiver.stop)
        self.reference, self.subject = self._project("reference"), self._project("subject")
        self.subject.environment |= {
            "GLANEUR_ALERT_URLS": self.mailbox.url,
            "GLANEUR_WEBHOOK_URL": self.receiver.url,
            "GLANEUR_WEBHOOK_SECRET": SECRET,
        }
        # A first night in peace shows how many points each stage has.
        self.programme.move_on()
        self._break_a_site()
        self.start(self.subject).wait(PATIENCE)
        self.points = json.loads(self.tally.read_text())

    def _project(self, name):
        running = ensure(self.servers, "postgres", "s3")
        url = running.database_url.get_secret_value()
        with psycopg.connect(url, autocommit=True) as server:
            server.execute(f"create database {name}")
        own = isolated_settings(self.volume / name / "home", s3_bucket=name, requests_per_second=1000)
        shared = {key: getattr(running, key) for key in ("s3_endpoint", "s3_access_key", "s3_secret_key")}
        own.connectors.mkdir(parents=True)
        database_url = SecretStr(f"{url.rpartition('/')[0]}/{name}")
        project = Project(own.model_copy(update=shared | {"database_url": database_url}))
        project.use_model(self.model)
        project.event_site("hall", self.programme.hall.url, 'version=1, timezone="UTC", venue="La Halle"')
        project.event_site("town", self.programme.town.url, 'version=1, timezone="UTC"')
        return project

    def _break_a_site(self):
        """Each breaks in words of its own, so that each is owed an alert."""
        words = "".join(self.random.choices("ghjkmnpqrstvwxz", k=12))
        self.broken.append(f"broken_{next(self.numbers)}_")
        self.subject.connector(self.broken[-1], f"raise ValueError({words!r}.upper() + ' {words}')\nyield")

    def start(self, project, stage="", point=0, until="publish"):
        arguments = [stage, str(point), self.tally, "run", "--until", until]
        with self.log.open("a") as log:
            return subprocess.Popen(
                [sys.executable, worker_script.__file__, *arguments],
                env=os.environ | project.environment,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def strike(self, fault, stage):
        """A run that ends before its point does not count, and the next one is stopped earlier."""
        self.until, point = UNTIL.get(stage, stage), self.random.randint(1, self.points[stage])
        for _ in range(12):
            self._break_a_site() if stage == "alerts" else self.programme.move_on()
            with self.log.open("a") as log:
                print(f"--- {fault} in {stage} at point {point}", file=log)
            worker = self.start(self.subject, stage, point, self.until)
            if (
                os.waitid(os.P_PID, worker.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT).si_code
                == os.CLD_STOPPED
            ):
                # A delay lets the fault land inside a request, or inside dbt.
                delay = self.random.choice((0, self.random.uniform(0, 5 if stage == "normalise" else 0.03)))
                FAULTS[fault](self, worker, delay)
                worker.wait(PATIENCE)
                self.struck[fault, stage] += 1
                return
            worker.wait()
            point = max(point // 2, 1)
        raise AssertionError(f"No run reaches {stage} any more: see {self.log}.")

    def recover_and_verify(self):
        """One ordinary run must put everything right."""
        for worker in [self.start(self.reference), self.start(self.subject)]:
            worker.wait(PATIENCE)
        events = self.subject.export("events")
        assert len(events) == len(self.programme.shows)
        assert list(map(without_ids, events)) == list(map(without_ids, self.reference.export("events")))
        assert self.subject.states() == self.reference.states()
        assert self.subject.column("select count(*) from images where fetch_id is null") == [0]

        blobs = self.subject.workspace.blobs
        for sha256 in self.subject.column("select distinct sha256 from fetches"):
            assert hashlib.sha256(blobs.get(sha256)).hexdigest() == sha256
        self.subject.glaneur("audit")

        told = {(one["data"]["id"], one["data"]["version"]) for one in self.receiver.taken}
        assert told == set(self.subject.rows("select item_id::text, version from item_versions"))
        mail = "\n".join(message.get_body(("plain",)).get_content() for message in self.mailbox.messages)
        assert [site for site in self.broken if site not in mail] == []
        assert self.subject.column("select message_id from deliveries where delivered_at is null") == []
        while self.broken:
            (self.subject.settings.connectors / f"{self.broken.pop()}.py").unlink()


def without_ids(event):
    """An id comes from the first site to publish the event, and a fault can change which that is."""
    return {name: value for name, value in event.items() if name not in ("id", "series_id")}


@contextmanager
def open_ordeal(folder, seed):
    with ExitStack() as stack:
        yield Ordeal(stack, folder, seed)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", choices=FAULTS, help="deal this fault alone")
    options = parser.parse_args()
    folder = Path(tempfile.mkdtemp(prefix="glaneur-ordeal-"))
    with open_ordeal(folder, options.seed) as ordeal:
        kinds = ["kill", "kill", "postgres", "s3", "twice", *NEED_A_VOLUME * ordeal.has_volume]
        every_pair = [(kind, stage) for kind in kinds for stage in STAGES] + [("model", "extract")] * 4
        if not (every_pair := [pair for pair in every_pair if options.only in (None, pair[0])]):
            parser.error("This fault needs a volume of its own, which takes root.")
        plan = []
        while len(plan) < options.faults:
            plan += ordeal.random.sample(every_pair, len(every_pair))
        for done, (kind, stage) in enumerate(plan[: options.faults], 1):
            print(f"{done}: {kind} in {stage}", flush=True)
            ordeal.strike(kind, stage)
            if done % FAULTS_A_NIGHT == 0 or done == options.faults:
                ordeal.recover_and_verify()
                print(f"Clean after {done} faults, with {len(ordeal.programme.shows)} events.", flush=True)
        print(dict(Counter(kind for kind, _ in ordeal.struck.elements())))
        print(f"What the workers said: {ordeal.log}")


if __name__ == "__main__":
    main()
