"""Alembic's entry point. `store.migrate` hands it an open connection."""

from alembic import context

from glaneur.store.database import SCHEMA

context.configure(connection=context.config.attributes["connection"], version_table_schema=SCHEMA)
with context.begin_transaction():
    context.run_migrations()
