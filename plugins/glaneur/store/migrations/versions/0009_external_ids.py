"""The ids by which another system knew the items."""

from alembic import op

revision = "0009"
down_revision = "0008"

EXTERNAL_IDS = """
create table external_ids (
    decision_id bigint not null references decisions on delete cascade,
    item_id uuid not null references items on delete cascade,
    external_id text not null,
    primary key (item_id, decision_id)
);

-- After a merge the survivor keeps its own, or else takes that of an item which it replaced.
create view current_external_ids as
select distinct on (1) coalesce(merged_into, items.id) as item_id, external_id
from external_ids join decisions on decisions.id = decision_id join items on items.id = external_ids.item_id
where undone_at is null
order by 1, merged_into is not null, decision_id, seniority;
"""


def upgrade() -> None:
    op.execute(EXTERNAL_IDS)
