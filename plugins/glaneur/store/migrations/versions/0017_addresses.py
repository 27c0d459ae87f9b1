"""Lets a document outlive its address, and a site its name."""

from alembic import op

revision = "0017"
down_revision = "0016"

ADDRESSES = """
alter table documents
    -- The canonical address under which it is listed, once that is no longer its key.
    add column address text,
    add column former_addresses text[] not null default '{}',
    -- The parts of its address that are known to hold a timestamp or a token.
    add column stamps text[] not null default '{}',
    -- The link to ask, while it differs from `url` only by what may be a stamp.
    add column listed_url text,
    add column listed_url_since timestamptz,
    -- The document of which it turned out to be a second copy.
    add column replaced_by bigint references documents on delete set null;
create index on documents (site) where address is not null;
create index on documents (replaced_by) where replaced_by is not null;
create index on documents (site) where is_alias;
create index on documents using hash (address) where address is not null;
"""

RENAMES = """
alter table sites add column former_names text[] not null default '{}';
-- The name that its site had when it was first listed, if that has changed. Lasting ids derive from it.
alter table documents add column first_site text;

create function touch_items_of_document() returns trigger language plpgsql as $$
begin
    update glaneur.items set digest = null
    where id in (select item_id from glaneur.item_records where document_id = new.id);
    insert into glaneur.touched_documents select name, new.id from glaneur.datasets;
    return null;
end $$;
create trigger renamed after update of site on documents for each row
    when (old.site <> new.site) execute function touch_items_of_document();

create or replace function is_forgotten(site text, key text, url text, content_hash text) returns boolean
    language sql stable
    return is_marked('key', $1 || ' ' || $2) or is_marked('page', $2) or is_marked('page', $3)
        or is_marked('entry', $4)
        or exists (
            select from sites, unnest(former_names) as former
            where name = $1 and is_marked('key', former || ' ' || $2)
        );
"""


def upgrade() -> None:
    for statements in (ADDRESSES, RENAMES):
        op.execute(statements)
