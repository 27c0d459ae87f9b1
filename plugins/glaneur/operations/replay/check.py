"""Holds a replay's readings to the suites. What was held must pass them apart from all else."""

from dataclasses import dataclass, field, replace

from glaneur.language import _
from glaneur.messages import Message, joined
from glaneur.operations.replay.jobs import Jobs
from glaneur.pipeline.check import failed_checks
from glaneur.pipeline.screening import screen_runs
from glaneur.store import check_results
from glaneur.store.database import Db
from glaneur.store.runs import Run
from glaneur.store.runs.of_replays import set_verdict

RUNS = """
    select id, site, vets, exists (select from readings where run_id = runs.id) as has_readings
    from runs where replay_id = %s order by site, vets
"""
LAST_LISTING = """
    select max(id) as id from runs join listings on run_id = id
    where site = %s and kind = 'collect' and coverage = 'complete'
"""


@dataclass
class Judgement:
    runs: dict[str, list[int]] = field(default_factory=dict)
    """By site, those that applying accepts."""
    reasons: list[Message] = field(default_factory=list)
    """Why to stop and ask."""
    refusals: list[Message] = field(default_factory=list)
    """What stays held, whatever the answer."""


def last_listing(db: Db, site: str) -> int | None:
    (row,) = db.execute(LAST_LISTING, (site,)).fetchall()
    return int(row["id"]) if row["id"] else None


def judge(jobs: Jobs) -> Judgement:
    db, replay, judgement = jobs.db, jobs.replay.id, Judgement()
    set_verdict(db, replay, "pending")
    check_results.delete_of_replay(db, replay)
    runs = db.execute(RUNS, (replay,)).fetchall()
    for done, run in enumerate(runs):
        jobs.progress("checks", done, len(runs))
        site, vets, failures = run["site"], run["vets"], []
        if run["has_readings"]:
            job = replace(jobs.of(site), run=Run(db, run["id"], site, "check"))
            screen_runs(db, job.dataset, [run["id"]])
            listing = last_listing(db, site) if vets else None
            failures = failed_checks(job, [run["id"]], bounds=vets, listing_run=listing)
        named = {"site": site, "checks": joined(failures, _("; "))}
        if failures and vets:
            set_verdict(db, replay, "undone", run["id"])
            judgement.refusals.append(
                Message(
                    "stays_held",
                    "What is held of {site} stays held, since it still fails its checks: {checks}. "
                    "If the site is right, run `glaneur release {site}`.",
                    **named,
                )
            )
            continue
        if failures:
            judgement.reasons.append(
                Message(
                    "new_readings_fail", "The new readings of {site} fail their checks: {checks}.", **named
                )
            )
        judgement.runs.setdefault(site, []).append(run["id"])
    jobs.progress("checks", len(runs), len(runs))
    return judgement
