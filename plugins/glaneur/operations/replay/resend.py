"""A replay from `publish`: the selected items go to the webhook again, and the feeds are written anew."""

from psycopg.types.json import Jsonb

from glaneur.datasets import load_dataset
from glaneur.messages import Message
from glaneur.operations.replay.jobs import Jobs
from glaneur.store.database import Lock, locked
from glaneur.store.replays import keep_report

NO_WEBHOOK = Message("no_webhook", "No webhook is set, so only the feeds are written again.")
RESEND = """
    with chosen as (
        select item_id as id, min(replay_documents.id) as rank
        from replay_documents join item_records using (document_id)
        where replay_id = %(replay)s group by item_id
    ),
    messages as (
        select id, version, rank, case
            when not stated then 'withdrawn' when fields @> %(cancelled)s then 'cancelled' else 'updated'
        end as kind
        from chosen join published_items using (id) where dataset = %(dataset)s
    ),
    sent as (
        insert into outbox (topic, key, payload)
        select %(dataset)s || '.' || kind, id::text, jsonb_build_object('id', id, 'version', version)
        from messages where %(really)s order by rank
    )
    select count(*) from messages
"""


def resend(jobs: Jobs, dry_run: bool) -> None:
    db, replay, settings = jobs.db, jobs.replay.id, jobs.workspace.settings
    query = "select distinct dataset from runs where replay_id = %s and dataset is not null order by dataset"
    reports = []
    with locked(db, Lock.BUILD), db.transaction():
        for name in [row["dataset"] for row in db.execute(query, (replay,))]:
            cancelled = Jsonb(load_dataset(name, settings).cancelled)
            params = {"replay": replay, "dataset": name, "cancelled": cancelled, "really": not dry_run}
            (row,) = db.execute(RESEND, params).fetchall()
            reports.append({"dataset": name, "items": {"sent again": row["count"]}, "fields": []})
            if not dry_run:
                db.execute("update datasets set edition = edition + 1 where name = %s", (name,))
                db.execute("update runs set verdict = 'accepted' where replay_id = %s", (replay,))
        notes = [] if settings.webhook_url else [NO_WEBHOOK]
        keep_report(db, replay, "ready" if dry_run else "applied", {"datasets": reports, "notes": notes})
