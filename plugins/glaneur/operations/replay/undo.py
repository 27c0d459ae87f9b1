"""Takes an applied replay back. Its readings stay, and only stop counting."""

from glaneur.errors import InputError
from glaneur.messages import Message
from glaneur.operations.replay.check import last_listing
from glaneur.operations.replay.request import READING_STAGES
from glaneur.quality.failing_documents import review_failures
from glaneur.store.database import Db
from glaneur.store.incidents import set_incident
from glaneur.store.replays import Replay, queue
from glaneur.store.runs import verdicts

# A link that no night has fetched or listed since is as if it had never been found.
DROP_LINKS = """
    delete from documents using replay_links as links
    where replay_id = %s and (documents.site, documents.key) = (links.site, links.key)
        and state = 'listed' and fetch_id is null and first_listed_at = (
            select applied_at from replays where id = replay_id
        )
        and documents.id not in (
            select unnest(document_ids) from listings join runs on runs.id = run_id
            where runs.site = links.site
        )
"""
ASK_FOR_BUILD = """
    update datasets set revision = revision + 1 where name = any(%s)
    returning name, revision - 1 = split_part(published, ':', 1)::bigint as was_published
"""


def take_back(db: Db, replay: Replay) -> list[str]:
    """Return the datasets in which nothing else waits, so that all that is withdrawn next is this one's."""
    if replay.stage not in READING_STAGES:
        advice = "Put the models back, and replay again." if replay.stage == "normalise" else "It was sent."
        raise InputError(f"Replay {replay.id} made no reading, so there is nothing to undo. {advice}")
    if replay.status not in ("applied", "undone"):
        raise InputError(f"Replay {replay.id} was never applied, so there is nothing to undo.")
    with db.transaction():
        runs = db.execute(
            "update runs set verdict = 'undone' where replay_id = %s and verdict = 'accepted' returning *",
            (replay.id,),
        ).fetchall()
        queue.settle_documents(db, [run["id"] for run in runs], back=True)
        db.execute(DROP_LINKS, (replay.id,))
        for run in runs:
            site = run["site"]
            if run["vets"] and (held := verdicts.held_readings(db, site)):
                message = Message(
                    "held_again",
                    "Replay {replay} is undone, so {count} documents are held again. "
                    "If the site is right, run `glaneur release {site}`.",
                    replay=replay.id,
                    count=held,
                    site=site,
                )
                set_incident(db, verdicts.HELD, site, message, site=site)
            if listing := last_listing(db, site):
                review_failures(db, site, listing)
        db.execute(
            "update replays set status = 'undone', undone_at = coalesce(undone_at, now()) where id = %s",
            (replay.id,),
        )
        datasets = db.execute(ASK_FOR_BUILD, ([run["dataset"] for run in runs],)).fetchall()
        pending = [row["name"] for row in datasets if row["was_published"]]
        # Kept, so that the same command can finish an undoing that was killed before it published.
        names = pending if runs else replay.report.get("undoing", [])
        db.execute(
            "update replays set report = report || jsonb_build_object('undoing', %s::text[]) where id = %s",
            (names, replay.id),
        )
    return list(names)


def end_undoing(db: Db, replay: Replay) -> None:
    db.execute("update replays set report = report - 'undoing' where id = %s", (replay.id,))
