"""Runs each site's nights through the real stages, as the scheduler would, and notes what was raised."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from random import Random

from glaneur.acquire.site import Interval
from glaneur.errors import CheckError, ConnectorError, FrozenError, ModelUnavailableError
from glaneur.extract.model import Endpoint
from glaneur.messages import worded
from glaneur.monitor.trends import review_sites
from glaneur.pipeline.job.opening import open_job
from glaneur.pipeline.job.steps import Steps
from glaneur.pipeline.runner import run_stages
from glaneur.quality.run_incidents import finish_run
from glaneur.store.database import Db, one
from glaneur.store.runs import verdicts
from glaneur.store.workspace import Workspace

from .faults import Fault, plan_faults, upcoming
from .serving import FIRST_NIGHT, connector_of
from .stand_ins import Network, standing_in
from .world import SITES, Site, make_site

RETRY_MINUTES = [5, 10]
LONGEST_WAIT = timedelta(hours=12)
TOLD = "select id, kind, message from incidents where site = %s and closed_at is null and due_at <= now()"


@dataclass(frozen=True)
class Night:
    site: str
    number: int
    fault: Fault | None
    fault_was_served: bool
    upcoming: int
    listed: int
    new: int
    raised: list[tuple[str, str]]
    """The kind and message of each alert that a person would have been sent."""
    still_open: bool


def simulate(
    workspace: Workspace, seed: int, nights: int = 120, faults_of_a_kind: int = 3, only: Sequence[int] = ()
) -> Iterator[Night]:
    random = Random(seed)
    sites = [make_site(number, kind, rate, nights, random) for number, (kind, rate) in enumerate(SITES)]
    faults = plan_faults(sites, nights, faults_of_a_kind, random)
    yield from live(workspace, [sites[number] for number in only] or sites, faults, nights, seed)


def live(
    workspace: Workspace, sites: Sequence[Site], faults: dict[str, list[Fault]], nights: int, seed: int
) -> Iterator[Night]:
    shutil.copytree(Path(__file__).with_name("register"), workspace.settings.datasets / "register")
    with standing_in(workspace) as network:
        for site in sites:
            (workspace.settings.connectors / f"{site.name}.py").write_text(connector_of(site))
            seen: set[int] = set()
            for number in range(nights):
                fault = next((fault for fault in faults[site.name] if number in fault.nights), None)
                network.clock.set(FIRST_NIGHT + timedelta(days=number))
                network.begin(site, number, fault, Random(f"{seed} {site.name} {number}"))
                yield one_night(workspace, network, seen)
            network.clock.db.execute("analyze")


def one_night(workspace: Workspace, network: Network, seen: set[int]) -> Night:
    db, site = network.clock.db, network.site.name
    raised: list[tuple[str, str]] = []

    def watch() -> bool:
        told = db.execute(TOLD, (site,)).fetchall()
        raised.extend((row["kind"], worded(row["message"])) for row in told if row["id"] not in seen)
        seen.update(row["id"] for row in told)
        return bool(told)

    scheduled_run(workspace, network, watch)
    publish(db, site)
    review_sites(db, [site])
    still_open = watch()
    if not network.fault and any(kind == verdicts.HELD for kind, _ in raised):
        # A person who is told of a hold, and finds the site right, releases it.
        verdicts.release(db, site)
    counters = one(db, "select counters from runs where site = %s order by id desc limit 1", (site,))[
        "counters"
    ]
    return Night(
        site,
        network.night,
        network.fault,
        network.fault_was_served,
        len(upcoming(network.site, network.night)),
        counters["listed"],
        counters["new"],
        raised,
        still_open,
    )


def scheduled_run(workspace: Workspace, network: Network, watch: Callable[[], object]) -> None:
    """Wait and retry as the site's DAG does."""
    clock, retries = network.clock, list(RETRY_MINUTES)
    interval = Interval(clock.now - timedelta(days=1), clock.now)
    while True:
        with open_job(workspace, network.site.name, interval, f"night {network.night}") as job:
            steps = Steps(job.run)
            busy = run_stages(job, steps, interval, no_model, until="capture")
            if steps.waits and max(steps.waits) < interval.end + LONGEST_WAIT:
                clock.set(max(steps.waits))
                continue
            if busy and not steps.failures:
                run_stages(job, steps, interval, no_model, start="extract")
            hopeless = (CheckError, ConnectorError, FrozenError)
            again = bool(retries and steps.failures and not isinstance(steps.failures[0], hopeless))
            finish_run(job.run, may_retry=again)
        if not again:
            return
        clock.sleep(60 * retries.pop(0))
        watch()


def no_model() -> Endpoint:
    raise ModelUnavailableError("The simulated pages are meant to need no model.")


def publish(db: Db, site: str) -> None:
    """dbt is not run, so what was accepted is only marked as published."""
    db.execute("update datasets set published = revision where published is distinct from revision::text")
    db.execute(
        "update documents set state = 'published' where site = %s and state = 'extracted' and "
        "(select verdict from live_readings where document_id = documents.id order by id desc limit 1) "
        "= 'accepted'",
        (site,),
    )
