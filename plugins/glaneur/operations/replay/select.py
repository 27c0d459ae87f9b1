"""Fills a replay's queue with the documents that it selects, those of recent days first."""

from datetime import datetime, time
from typing import Any

from psycopg.types.json import Jsonb

from glaneur.acquire.addresses import canonical, resolve
from glaneur.errors import ConnectorError, InputError
from glaneur.operations.replay.jobs import Jobs
from glaneur.operations.replay.request import READING_STAGES, Selection
from glaneur.settings import Settings
from glaneur.store.database import Db
from glaneur.store.documents.addresses import HAS_ADDRESS
from glaneur.store.items import ITS_DOCUMENTS, as_item_id
from glaneur.store.masking import mask
from glaneur.store.replays import queue

BY_NAME = f"select id from documents where {HAS_ADDRESS.format('array[%(text)s, %(canonical)s]')} and {{}}"
BY_NUMBER = "select id from documents where id = %(number)s"
OF_THE_SITES = "(%(sites)s::text[] = '{}' or site = any(%(sites)s))"

SELECTED = f"""
    from documents left join fetches on fetches.id = fetch_id,
        coalesce(fetched_at, first_listed_at) as moment
    where {OF_THE_SITES} and dismissed_at is null and not is_alias and state <> 'proposed'
        and (%(ids)s::bigint[] = '{{}}' or documents.id = any(%(ids)s))
        and (%(states)s::text[] = '{{}}' or state = any(%(states)s))
        and (gone_at is null or %(gone_too)s)
        and (fetch_id is not null or %(stage)s = 'fetch')
        and (capture_id is not null or %(stage)s <> 'extract')
        and moment >= coalesce(%(since)s::timestamptz, '-infinity')
        and moment < coalesce(%(before)s::timestamptz, 'infinity')
"""
STALE = """
    and (
        select recipe - 'model' is distinct from %(recipes)s #> array[site, format]
            or recipe ->> 'model' <> %(model)s
        from live_readings where document_id = documents.id order by fetch_id desc, id desc limit 1
    )
"""


def parameters(db: Db, settings: Settings, stage: str, selection: Selection) -> dict[str, Any]:
    """Turn a selection into SQL parameters. Refuse a site or an id that names nothing."""
    known = [row["name"] for row in db.execute("select name from sites order by name")]
    if unknown := [site for site in selection.sites if site not in known]:
        choice = f"Choose from: {', '.join(known)}." if known else "No site has run yet."
        raise InputError(f"Nothing is kept of a site named {unknown[0]!r}. {choice}")
    days = {"since": selection.since, "before": selection.before}
    return {
        **{name: day and datetime.combine(day, time(), settings.timezone) for name, day in days.items()},
        "stage": stage,
        "sites": list(selection.sites),
        "ids": [one for text in selection.ids for one in documents_named(db, text, list(selection.sites))],
        "states": list(selection.states),
        "gone_too": bool(selection.states or selection.ids) or stage not in READING_STAGES,
    }


def documents_named(db: Db, text: str, sites: list[str]) -> list[int]:
    """Take an item's id, else a document's key or address, else its number, as `12` or `document:12`."""
    number = text.removeprefix("document:")
    params = {
        "item": as_item_id(text),
        "text": text,
        "canonical": canonical(text) if resolve(text) else text,
        "number": int(number) if number.isdecimal() and len(number) < 19 else None,
        "sites": sites,
    }
    queries = (ITS_DOCUMENTS, BY_NAME.format(OF_THE_SITES), BY_NUMBER)
    for query in queries if number == text else (BY_NUMBER,):
        if ids := [row["id"] for row in db.execute(query, params)]:
            return ids
    raise InputError(f"No item or document is known as {mask(text)!r}. An export gives ids and addresses.")


def select_documents(jobs: Jobs, params: dict[str, Any], stale: bool, model_name: str | None) -> None:
    db = jobs.db
    sites = [row["site"] for row in db.execute(f"select distinct site {SELECTED} order by site", params)]
    recipes = {site: _recipes(jobs, site) for site in sites} if stale else {}
    selection = (
        f"select documents.id {SELECTED} {STALE if stale else ''} order by moment desc, fetch_id desc, id"
    )
    queue.add_documents(
        db, jobs.replay.id, selection, params | {"recipes": Jsonb(recipes), "model": model_name}
    )


def _recipes(jobs: Jobs, site: str) -> dict[str, object]:
    """Return today's recipes by format. With a connector that does not load, all is stale, and fails."""
    try:
        job = jobs.of(site)
    except ConnectorError:
        return {}
    return {name: job.recipe(name) for name in job.dataset.formats}
