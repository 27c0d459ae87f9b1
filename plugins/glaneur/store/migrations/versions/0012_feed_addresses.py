"""A feed's own address, whose path may be its key, leaves all that is published, sent or shown.

Fetch rows, blobs and captures keep it, since a replay needs them.
"""

import html
import re

from alembic import op
from sqlalchemy import text

revision = "0012"
down_revision = "0011"

# Google's mark, a UUID, or a run of letters and digits that is not words followed by a number.
KEY = (
    r"private-\w+|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<![A-Za-z0-9%])"
    r"(?!(?:[A-Z]?[a-z]*|[a-z]*(?:[A-Z][a-z]{2,})+)[0-9]{0,9}(?![A-Za-z0-9]))[A-Za-z0-9]{8,}"
)

# An entry with no page of its own had the address of its listing, and a relative link was resolved against
# it. `feeds` gets all such addresses, wherever they stand. The card of a web page is left alone.
FIND = r"""
create temp table entries on commit drop as
select id, site, key, url, format from documents
where format <> 'fragment' and (locator is not null or state = 'proposed');
analyze entries;

create temp table listed on commit drop as
select distinct site, unnest(array[url, final_url]) as url from fetches join runs on runs.id = run_id
where purpose = 'listing' and url ~* '^https?://';
analyze listed;

create temp table used on commit drop as
with versions as (
    select entries.site, source ->> 'url' as url, fields
    from item_versions, jsonb_array_elements(sources) as source, entries
    where (entries.site, entries.key) = (source ->> 'site', source ->> 'key')
),
said as (
    select site, fields from versions
    union all
    select site, fields
    from records join readings on readings.id = reading_id join entries on entries.id = document_id
)
select site, url from entries
union
select site, url from versions
union
select site, found[1] from said, regexp_matches(fields::text, 'https?://[^\s"\\]*[^\s"\\.,;:)]', 'g') as found
union
select site, unnest(array[applied ->> 'url', replaced ->> 'url', relisted ->> 'url'])
from replay_documents join entries on entries.id = document_id;
analyze used;

create temp table feeds on commit drop as
with masked as (
    select site, '([?&;](?:' || string_agg(distinct name[1], '|') || '))=[^&]*' as parameters
    from listed, regexp_matches(url, '[?&;]([\w.-]+)=\*\*\*', 'g') as name group by site
),
as_in_fetch_rows as (
    select site, url, regexp_replace(
        regexp_replace(split_part(url, '#', 1), coalesce(parameters, '^$'), '\1=***', 'g'),
        '://[^/?#]+@', '://***@'
    ) as address
    from used left join masked using (site)
),
under_a_key as (
    select distinct site, substring(url from '^https?://[^/?#]+/[^?#]*(?:{KEY})') as prefix
    from listed where site in (select site from entries)
),
found as (
    select own.site, own.url
    from as_in_fetch_rows as own join listed on (listed.site, listed.url) = (own.site, address)
    union
    select site, url from used join under_a_key using (site) where url ^@ prefix
)
select site, url, regexp_replace(url, '^(\w+://)(?:[^/?#]*@)?([^/?#]*).*', 'feed:\1\2/') as label from found;
create index on feeds (site, url);
analyze feeds;
""".replace("{KEY}", KEY)

# A value that is such an address becomes null, and a text that holds one loses it.
CLEANED = r"""
create function pg_temp.cleaned(fields jsonb, sites text[]) returns jsonb language plpgsql as $$
declare
    secret text;
    written text := fields::text;
begin
    for secret in
        select url from regexp_matches(written, 'https?://[^\s"\\]*[^\s"\\.,;:)]', 'g') as address
        join feeds on site = any(sites) and url = address[1] order by length(url) desc
    loop
        written := replace(written, '"' || secret || '"', 'null');
        written := regexp_replace(
            written, regexp_replace(secret, '(\W)', '\\\1', 'g') || '(?=[.,;:)]*[\s"\\])', '***', 'g'
        );
    end loop;
    return written::jsonb;
end $$;
"""

RECORDS = """
create temp table cleaned_records on commit drop as
select reading_id, part, site, cleaned
from records join readings on readings.id = reading_id join entries on entries.id = document_id,
    pg_temp.cleaned(fields, array[site]) as cleaned
where site in (select site from feeds) and cleaned <> fields;

alter table records disable trigger unchangeable;
update records set fields = cleaned, evidence = pg_temp.cleaned(
    evidence - array(select key from jsonb_each(cleaned) where value = 'null'), array[site]
)
from cleaned_records as new where (records.reading_id, records.part) = (new.reading_id, new.part);
alter table records enable trigger unchangeable;

delete from images using feeds where (images.site, images.url) = (feeds.site, feeds.url);
update replay_documents set images = array(select unnest(images) except select url from feeds)
where id in (select id from replay_documents, unnest(images) as url where url in (select url from feeds));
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

# An imported file has no public page either.
ITEMS = """
create temp table cleaned_versions on commit drop as
with judged as (
    select item_id, version, source, source ->> 'site' as site,
        feeds.url is not null or source ->> 'url' !~* '^https?://' as has_no_page
    from item_versions cross join jsonb_array_elements(sources) as source
    left join entries on (entries.site, entries.key) = (source ->> 'site', source ->> 'key')
    left join feeds on (feeds.site, feeds.url) = (entries.site, source ->> 'url')
),
suspects as (
    select item_id, version, array_agg(site) as sites, bool_or(has_no_page) as has_no_page, jsonb_agg(
        distinct case when has_no_page then jsonb_set(source, '{url}', 'null') else source end
    ) as sources
    from judged group by item_id, version having bool_or(has_no_page or site in (select site from feeds))
)
select item_id, version, suspects.sources, cleaned
from suspects join item_versions using (item_id, version), pg_temp.cleaned(fields, sites) as cleaned
where has_no_page or cleaned <> fields;

alter table item_versions disable trigger unchangeable;
update item_versions as old set sources = new.sources, fields = cleaned
from cleaned_versions as new where (old.item_id, old.version) = (new.item_id, new.version);
alter table item_versions enable trigger unchangeable;

update datasets set revision = revision + 1, edition = edition + 1, built = null, built_with = null
where name in (select dataset from items join cleaned_versions on id = item_id);
drop function pg_temp.cleaned;
"""

SECRETS = rf"""
select url from feeds
union
select url from listed
where site in (select site from entries) or substring(url from '//[^/?]+(.*)') ~ '{KEY}'
union
-- A feed that never answered has left no fetch row.
select rtrim(found[1] || found[2], '.,:;)''')
from steps, regexp_matches(error::text, '(https?://[^/?\s"]+)(/[^\s"\\]*)', 'g') as found
where name = 'list' and found[2] ~ '{KEY}'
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
CALENDAR = re.compile(r"^webcal|\.ics\b|/ical/|/public-calendars/", re.I)


def upgrade() -> None:
    connection = op.get_bind()
    for statements in (FIND, DOCUMENTS, CLEANED, RECORDS, ITEMS):
        connection.execute(text(statements.replace(":", r"\:")))
    secrets = set(connection.scalars(text(SECRETS.replace(":", r"\:"))))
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
        changes = [
            (ctid, new, kind) for ctid, old, kind in rows if (new := ADDRESS.sub(cut, str(old))) != old
        ]
    for ctid, new, kind in changes:
        connection.execute(
            text(f"update {table} set {column} = cast(:new as {kind}) where ctid = cast(:ctid as tid)"),
            {"new": new, "ctid": ctid},
        )
