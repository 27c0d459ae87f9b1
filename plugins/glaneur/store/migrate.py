"""Brings the schema up to date with Alembic."""

from pathlib import Path

import psycopg

from glaneur import storage_errors
from glaneur.store.database import SCHEMA, Connect, Db, Lock, locked, one

MIGRATIONS = Path(__file__).with_name("migrations")


def revisions() -> list[str]:
    """Read them from the file names, since importing Alembic would add half a second to every command."""
    return sorted(file.name.partition("_")[0] for file in MIGRATIONS.glob("versions/[0-9]*.py"))


def current_revision(db: Db) -> str | None:
    try:
        return str(one(db, "select version_num from alembic_version")["version_num"])
    except psycopg.errors.UndefinedTable:
        return None


def migrate(db: Db, connect: Connect, to: str | None = None) -> None:
    current, known = current_revision(db), revisions()
    if current == (to or known[-1]):
        return
    if current is not None and current not in known:
        raise storage_errors.database_is_newer(current)

    from alembic import command, config
    from sqlalchemy import NullPool, create_engine

    engine = create_engine("postgresql+psycopg://", creator=connect, poolclass=NullPool)
    with locked(db, Lock.MIGRATION), engine.begin() as connection:
        if not db.execute("select from pg_namespace where nspname = %s", (SCHEMA,)).rowcount:
            db.execute(f"create schema {SCHEMA}")
        connection.exec_driver_sql(f"set search_path = {SCHEMA}")
        alembic = config.Config(attributes={"connection": connection})
        alembic.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(alembic, to or "head")
