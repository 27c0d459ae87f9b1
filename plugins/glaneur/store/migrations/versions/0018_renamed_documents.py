"""The documents whose site was renamed, so that dbt can derive lasting ids from its first name."""

from alembic import op

revision = "0018"
down_revision = "0017"

RENAMED_DOCUMENTS = """
create view renamed_documents as
select id as document_id, first_site from documents where first_site is not null
"""


def upgrade() -> None:
    op.execute(RENAMED_DOCUMENTS)
