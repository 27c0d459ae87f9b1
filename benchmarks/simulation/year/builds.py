"""Spares most nights dbt's compiling, by sending again the statements of its last incremental build.

They are the same from one build to the next but for their stamp, which each build by dbt itself checks.
"""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any
from unittest.mock import patch

import psycopg
from dbt.adapters.postgres.connections import PostgresConnectionManager as Manager

from glaneur.datasets.dbt import Project, run_dbt
from glaneur.errors import GlaneurError
from glaneur.pipeline import normalise
from glaneur.store.database import Db
from glaneur.store.workspace import Workspace

STAMP = "<stamp>"
TEMPORARY = re.compile(r"__dbt_tmp\d+")
# dbt closes a node's connection, which ends its transaction and drops its temporary tables.
CLOSE = "<close>"


@dataclass
class Builds:
    connection: psycopg.Connection[Any]
    dbt_every: int
    counts: Counter[str] = field(default_factory=Counter)
    _statements: list[str] = field(default_factory=list)
    _repeats: int = 0

    def run(self, db: Db, project: Project, *arguments: str) -> None:
        is_full = "--full-refresh" in arguments
        if self._statements and not is_full and self._repeats < self.dbt_every - 1:
            self._repeat()
            self._repeats += 1
            self.counts["repeated builds"] += 1
            return
        statements = recorded_build(db, project, arguments)
        self.counts["builds by dbt"] += 1
        if not is_full:
            if self._statements and sorted(set(statements)) != sorted(set(self._statements)):
                # Not an Exception, which publishing would take for its own failure.
                raise SystemExit("dbt's statements differ from one build to the next. Use --dbt-every 1.")
            self._statements, self._repeats = statements if self.dbt_every > 1 else [], 0

    def _repeat(self) -> None:
        stamp = str(datetime.now(UTC))
        try:
            for statement in self._statements:
                if statement == CLOSE:
                    self._close()
                    continue
                cursor = self.connection.execute(statement.replace(STAMP, stamp).encode(), prepare=False)
                columns = [column.name for column in cursor.description or ()]
                if "should_error" in columns and cursor.fetchall()[0][columns.index("should_error")]:
                    raise GlaneurError(f"A dbt test failed: {statement[:200]}")
        finally:
            self._close()

    def _close(self) -> None:
        self.connection.rollback()
        self.connection.execute("discard temp; reset all")


def recorded_build(db: Db, project: Project, arguments: tuple[str, ...]) -> list[str]:
    statements: list[str] = []
    stamp, add_query, release = str(datetime.now(UTC)), Manager.add_query, Manager.release

    def record(manager: Manager, sql: str, *more: Any, **options: Any) -> Any:
        statements.append(TEMPORARY.sub("__dbt_tmp", sql.replace(stamp, STAMP)))
        return add_query(manager, sql, *more, **options)

    def close(manager: Manager) -> None:
        statements.append(CLOSE)
        release(manager)

    with patch.object(Manager, "add_query", record), patch.object(Manager, "release", close):
        run_dbt(db, project, *arguments, "--threads=1")
    return statements


@contextmanager
def repeating_builds(workspace: Workspace, dbt_every: int) -> Iterator[Builds]:
    with workspace.connect() as connection:
        connection.autocommit = True
        builds = Builds(connection, dbt_every)
        with patch.object(normalise, "run_dbt", builds.run):
            yield builds
