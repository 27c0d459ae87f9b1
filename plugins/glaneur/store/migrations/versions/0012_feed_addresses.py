"""A feed's own address, whose path may be its key, leaves all that is published, sent or shown.

Fetch rows, blobs and captures keep it, since a replay needs them.
"""

import html
import re

from alembic import op
from sqlalchemy import text

revision = "0012"
down_revision = "0011"

# An entry with no page of its own had the address of its listing, of which fetch rows hold the masked form.
# The card of a web page is left alone: that page is public.
FIND = r"""
create temp table listed on commit drop as
select distinct site, unnest(array[url, final_url]) as url from fetches join runs on runs.id = run_id
where purpose = 'listing' and url ~* '^https?://';

create temp table entries on commit drop as
select id, site, key, url, format from documents
where format <> 'fragment' and (locator is not null or state = 'proposed');

create temp table feeds on commit drop as
with used as (
    select site, url from entries
    union
    select entries.site, source ->> 'url' from item_versions, jsonb_array_elements(sources) as source, entries
    where (entries.site, entries.key) = (source ->> 'site', source ->> 'key')
    union
    select site, unnest(array[applied ->> 'url', replaced ->> 'url', relisted ->> 'url'])
    from replay_documents join entries on entries.id = document_id
),
found as (
    select site, url from used join listed using (site, url)
    union
    select site, used.url from used
    join (select * from listed where strpos(url, '***') > 0) as masked using (site)
    where used.url like replace(regexp_replace(masked.url, '([\\%_])', '\\\1', 'g'), '***', '%')
)
select site, url, regexp_replace(url, '^(\w+://)(?:[^/?#]*@)?([^/?#]*).*', 'feed:\1\2/') as label from found;

analyze entries, feeds;
"""

DOCUMENTS = """
update documents set url = label from entries join feeds using (site, url) where documents.id = entries.id;

create function pg_temp.labelled(columns jsonb, its_site text) returns jsonb language sql as $$
    select columns || coalesce((
        select jsonb_build_object('url', label) from feeds where (site, url) = (its_site, columns ->> 'url')
    ), '{}')
$$;
update replay_documents set
    applied = pg_temp.labelled(applied, site), replaced = pg_temp.labelled(replaced, site),
    relisted = pg_temp.labelled(relisted, site)
from entries where entries.id = document_id and site in (select site from feeds);
drop function pg_temp.labelled;
"""

# An imported file has no public page either. A user's own model may have made a field of the address.
ITEMS = """
create temp table cleaned on commit drop as
with judged as (
    select item_id, version, source, feeds.url as secret,
        feeds.url is not null or source ->> 'url' !~* '^https?://' as has_no_page
    from item_versions cross join jsonb_array_elements(sources) as source
    left join entries on (entries.site, entries.key) = (source ->> 'site', source ->> 'key')
    left join feeds on (feeds.site, feeds.url) = (entries.site, source ->> 'url')
)
select item_id, version, array_agg(secret) as secrets, jsonb_agg(
    distinct case when has_no_page then jsonb_set(source, '{url}', 'null') else source end
) as sources
from judged group by item_id, version having bool_or(has_no_page);

alter table item_versions disable trigger unchangeable;
update item_versions as versions set
    sources = cleaned.sources,
    fields = fields || coalesce((
        select jsonb_object_agg(key, null::text) from jsonb_each_text(fields) where value = any(secrets)
    ), '{}')
from cleaned where (versions.item_id, versions.version) = (cleaned.item_id, cleaned.version);
alter table item_versions enable trigger unchangeable;

update datasets set revision = revision + 1, edition = edition + 1, built = null, built_with = null
where name in (select dataset from items join cleaned on id = item_id);
"""

SECRETS = """
select url from feeds
union
select url from listed
where site in (select site from feeds union select site from entries where format = 'ical')
"""
TEXTS = {
    "incidents": ("message",),
    "log_lines": ("message",),
    "steps": ("error",),
    "documents": ("error_message", "discarded_reason"),
    "check_results": ("details",),
    "messages": ("subject", "text", "html"),
    "digests": ("subject", "body"),
    "outbox": ("error",),
    "replays": ("selection", "error", "report"),
    "replay_documents": ("error",),
    "replay_examples": ("before", "after"),
}
ADDRESS = re.compile(r"""((?:https?|webcals?)://[^/?#\s"'<>\\]+)[/?][^\s"<>\\]*[^\s"'<>\\.,:;)`]""", re.I)
# A calendar that never answered has left no fetch row to know it by.
CALENDAR = re.compile(r"^webcal|\.ics\b|/ical/|/public-calendars/", re.I)


def upgrade() -> None:
    connection = op.get_bind()
    for statements in (FIND, DOCUMENTS, ITEMS):
        connection.execute(text(statements.replace(":", r"\:")))
    secrets = set(connection.scalars(text(SECRETS)))
    for table, columns in TEXTS.items():
        for column in columns:
            cut_addresses(table, column, secrets)


def cut_addresses(table: str, column: str, secrets: set[str]) -> None:
    """Cut each secret address in a column down to its origin."""

    def cut(found: re.Match[str]) -> str:
        address = html.unescape(found[0])
        was_shortened = address.endswith("…") and any(one.startswith(address[:-1]) for one in secrets)
        is_secret = address in secrets or was_shortened or CALENDAR.search(address)
        return f"{found[1]}/***" if is_secret else found[0]

    connection = op.get_bind()
    query = f"""
        select ctid::text, {column}::text, pg_typeof({column})::text from {table} where {column}::text ~ '://'
    """
    with connection.execute(text(query), execution_options={"yield_per": 1000}) as rows:
        changes = [(ctid, new, kind) for ctid, old, kind in rows if (new := ADDRESS.sub(cut, old)) != old]
    for ctid, new, kind in changes:
        connection.execute(
            text(f"update {table} set {column} = cast(:new as {kind}) where ctid = cast(:ctid as tid)"),
            {"new": new, "ctid": ctid},
        )
