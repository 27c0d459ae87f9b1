"""Finds the listings of a blob, which the backoffice keeps from viewers."""

from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.execute("create index if not exists listing_blobs on fetches (sha256) where purpose = 'listing'")
