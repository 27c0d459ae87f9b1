"""Lets merges and splits build on each other, and keeps what the sources said when a field was corrected."""

from alembic import op

revision = "0019"
down_revision = "0018"

PINS = """
-- The group that all the merges and splits in force put the record in. Null until the next one is made.
alter table decision_records add column pin bigint;

create or replace view pinned_records as
select distinct on (document_id, part)
    dataset, document_id, part, coalesce(pin, decision_id * 2 + apart::int) as pin
from decision_records join decisions on decisions.id = decision_id
where kind in ('merge', 'split') and undone_at is null
order by document_id, part, decision_id desc;

create trigger touched_by_update after update on decision_records referencing new table as changed
    execute function touch_documents_of_rows();
"""
CORRECTIONS = """
-- For a correction, the value that each source gave.
alter table decisions add column claims jsonb;

update decisions set claims = (
    select nullif(jsonb_path_query_array(fields -> 'disagreements' -> field, '$[*].value'), '[]')
    from item_versions where item_id = decisions.item_id and published_at <= decided_at
    order by version desc limit 1
)
where kind = 'correct' and undone_at is null;

-- When its records part, a correction follows the value that it corrected: `apart` marks those that did not
-- give it. Then it stays with the side that has most of its records. The latest for a field wins.
create or replace view current_corrections as
select distinct on (item_id, field) item_id, field, value, was, claims from (
    select distinct on (id) id, item_records.item_id, field, value, was, claims
    from decisions join decision_records on decision_id = id join item_records using (document_id, part)
    where kind = 'correct' and undone_at is null
    group by id, item_records.item_id
    order by id, bool_and(apart), count(*) desc, item_records.item_id = decisions.item_id desc,
        item_records.item_id
) as corrections
order by item_id, field, id desc;
"""


def upgrade() -> None:
    op.execute(PINS)
    op.execute(CORRECTIONS)
