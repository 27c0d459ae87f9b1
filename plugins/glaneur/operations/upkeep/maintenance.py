"""Removes old logs, and finishes erasures that were cut short. Nothing that a record rests on is touched."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from glaneur.messages import Message
from glaneur.operations.forget.erase import finish_erasures
from glaneur.store import task_logs
from glaneur.store.database import Lock, locked
from glaneur.store.workspace import Workspace

# However old it is, a site's last run still says why the site is as it is.
LOG_LINES = """
    delete from log_lines where logged_at < %s and run_id not in (
        select max(id) from runs where kind = 'collect' group by site
        union all select id from runs where status = 'running'
    )
"""
# An alert's messages are its history. A digest stays in its own table.
MESSAGES = """
    delete from messages where created_at < %s and topic in ('test', 'digest') and not exists (
        select from deliveries where message_id = messages.id
            and delivered_at is null and abandoned_at is null
    )
"""
# A build empties this table for its dataset, but one that has gone out of use never builds.
REPEATED_TOUCHES = """
    delete from touched_documents where not taken and ctid in (
        select ctid from (
            select ctid, row_number() over (partition by dataset, document_id) as nth
            from touched_documents where not taken
        ) as numbered where nth > 1
    )
"""


@dataclass(frozen=True)
class Maintenance:
    before: datetime
    log_lines: int
    messages: int
    task_logs: int
    errors: list[Message]


def maintain(workspace: Workspace) -> Maintenance:
    errors = finish_erasures(workspace)
    before = datetime.now(UTC) - timedelta(days=min(workspace.settings.log_days, 36_500))
    with workspace.database() as db:
        lines, messages = (db.execute(query, (before,)).rowcount for query in (LOG_LINES, MESSAGES))
        with locked(db, Lock.BUILD):
            db.execute(REPEATED_TOUCHES)
    files = task_logs.delete_older(workspace.settings.home, workspace.blobs, before)
    return Maintenance(before, lines, messages, files, errors)
