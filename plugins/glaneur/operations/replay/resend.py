"""A replay from `publish`: the selected items go to the webhook again, and the feeds are written anew."""

from glaneur.datasets import load_dataset
from glaneur.messages import Message
from glaneur.operations.replay.jobs import Jobs
from glaneur.publish.withdrawals import withdrawn_values
from glaneur.store import datasets, outbox
from glaneur.store.database import Lock, locked
from glaneur.store.replays import keep_report
from glaneur.store.runs.of_replays import set_verdict

NO_WEBHOOK = Message("no_webhook", "No webhook is set, so only the feeds are written again.")


def resend(jobs: Jobs, dry_run: bool) -> None:
    db, replay, settings = jobs.db, jobs.replay.id, jobs.workspace.settings
    query = "select distinct dataset from runs where replay_id = %s and dataset is not null order by dataset"
    reports = []
    with locked(db, Lock.BUILD), db.transaction():
        for name in [row["dataset"] for row in db.execute(query, (replay,))]:
            dataset = load_dataset(name, settings)
            count = outbox.resend(db, replay, name, dataset.cancelled, withdrawn_values(dataset), dry_run)
            reports.append({"dataset": name, "items": {"sent again": count}, "fields": []})
            if not dry_run:
                datasets.new_edition(db, name)
                set_verdict(db, replay, "accepted")
        notes = [] if settings.webhook_url else [NO_WEBHOOK]
        keep_report(db, replay, "ready" if dry_run else "applied", {"datasets": reports, "notes": notes})
