"""The check stage: accept the run, or hold it and leave the last good data published."""

import math
from collections.abc import Sequence

from psycopg.types.json import Jsonb

from glaneur.bundled import bundled
from glaneur.errors import CheckError
from glaneur.pipeline import bounds, suites
from glaneur.pipeline.job import Job
from glaneur.store import absences, history, verdicts


def check_run(job: Job) -> None:
    site = job.run.site
    with job.db.transaction():
        run_ids = verdicts.runs_to_judge(job.run)
        outcomes = evaluate(job, run_ids)
        job.db.cursor().executemany(
            "insert into check_results (run_id, suite, expectation, success, details) "
            "values (%s, %s, %s, %s, %s)",
            [(job.run.id, o.suite, o.expectation, o.success, Jsonb(o.details)) for o in outcomes],
        )
        failures = "; ".join(suites.explain(outcome) for outcome in outcomes if not outcome.success)
        if not failures:
            accepted = verdicts.accept(job.db, site, run_ids)
            job.run.count(accepted=accepted)
            absences.count_absences(job.run)
            job.run.log("info", f"Passed {len(outcomes)} checks, and accepted {accepted} readings.")
            return
        reason = f"Run {job.run.id} is held: {failures}. If that is right, run `glaneur release {site}`."
        columns = {outcome.details["expected"].get("column") for outcome in outcomes if not outcome.success}
        verdicts.hold(job.db, site, run_ids, reason, for_size=columns == {"listed"})
    raise CheckError(reason)


def evaluate(job: Job, run_ids: Sequence[int]) -> list[suites.Outcome]:
    usual = history.usual(job.db, job.run.site)
    documents = history.run_documents(job.run, run_ids)
    read, with_records = (sum(row[column] for row in documents) for column in ("read", "has_records"))
    # What is held counts too, or its pages would slip through a few at a time as they come due.
    held = verdicts.held_readings(job.db, job.run.site)
    share = bounds.lowest_share(usual.with_records / max(usual.documents, 1), usual.documents, read + held)
    volume = {
        "fewest_listed": bounds.fewest_listed(history.comparable_sizes(job.run)),
        "fewest_with_records": math.ceil(share * read),
    }
    file = bundled("expectations") / "volume.json"
    outcomes = suites.validate(file, documents, ("listed", "read", "has_records"), volume)
    if records := history.run_records(job.db, run_ids):
        fields = list(job.dataset.schema.model_fields)
        shares = {
            f"share_with_{name}": bounds.lowest_share(
                usual.field_shares.get(name, 0), usual.with_records, with_records + held
            )
            for name in fields
        }
        outcomes += suites.validate(job.dataset.suite, records, fields, shares)
    return outcomes
