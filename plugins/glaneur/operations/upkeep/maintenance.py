"""Removes old logs, and finishes erasures that were cut short. Nothing that a record rests on is touched."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from glaneur.messages import Message
from glaneur.operations.forget.erase import finish_erasures
from glaneur.store import datasets, notifications, runs, task_logs
from glaneur.store.database import Lock, locked
from glaneur.store.workspace import Workspace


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
        lines, messages = runs.delete_log_lines(db, before), notifications.delete_old(db, before)
        with locked(db, Lock.BUILD):
            datasets.drop_repeated_touches(db)
    files = task_logs.delete_older(workspace.settings.home, workspace.blobs, before)
    return Maintenance(before, lines, messages, files, errors)
