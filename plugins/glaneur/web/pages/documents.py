"""The list of documents, where a person retries or discards them."""

from contextlib import suppress
from hashlib import sha256
from typing import Annotated, Literal, get_args

from fastapi import APIRouter, Form, HTTPException, Query, Response
from pydantic import BaseModel, Field

from glaneur.language import _
from glaneur.names import site_dag_id
from glaneur.store.documents import State, triage
from glaneur.store.masking import mask
from glaneur.web.context import LAST_ID, PAGE, CurrentContext, RequestContext

router = APIRouter()

STATES = get_args(State)
MOST_AT_ONCE = 10_000
MOST_SITES_STARTED = 10
# One step down the index for each class, however many documents have failed.
ERROR_CLASSES = """
    with recursive classes (name) as (
        select min(error_class) from documents where state = 'failed'
        union all
        select (select min(error_class) from documents where state = 'failed' and error_class > name)
        from classes where name is not null
    )
    select name from classes where name is not null
"""
SHOWN = """
    select documents.id, site, url, key, state, error_class, error_message, discarded_reason,
        discarded_by, dismissed_at, first_listed_at,
        left(coalesce(nullif(content ->> 'heading', ''), content ->> 'title'), 200) as title
    from documents left join captures on captures.id = capture_id
    where documents.id = any(%s) order by documents.id desc
"""


class Filter(BaseModel):
    site: str = Field("", max_length=300)
    state: State | Literal[""] = ""
    error: str = Field("", max_length=200)
    """A class of error, or words of its message."""
    before: int = Field(LAST_ID, ge=0, le=LAST_ID)


class TriageForm(Filter):
    action: Literal["retry", "discard"]
    reason: str = Field("", max_length=500)
    scope: Literal["ticked", "all", "one"] = "ticked"
    ids: list[Annotated[int, Field(ge=0, le=LAST_ID)]] = []
    confirmed: str = ""
    """The seal of the documents that the person was asked about."""


def matching(context: RequestContext, wanted: Filter, classes: list[str], most: int) -> list[int]:
    """Return the latest ids. Each state is asked for by itself, so that an index gives the order."""
    if wanted.error and wanted.state == "published":
        return []
    conditions = ["id < %(before)s", "state <> 'proposed'"]
    states: tuple[str, ...] = (wanted.state,) if wanted.state else STATES if wanted.site else ()
    if wanted.site:
        conditions.append("site = %(site)s")
    if wanted.error:
        states = (wanted.state or "failed",)
        by_words = "strpos(lower(error_message), lower(%(error)s)) > 0"
        conditions.append("error_class = %(error)s" if wanted.error in classes else by_words)
    latest = (
        f"(select id from documents where {' and '.join(conditions)} {{}} order by id desc limit %(most)s)"
    )
    parts = [latest.format(f"and state = '{state}'") for state in states] or [latest.format("")]
    query = f"select id from ({' union all '.join(parts)}) as found order by id desc limit %(most)s"
    return [row["id"] for row in context.rows(query, wanted.model_dump() | {"most": most})]


@router.get("/documents")
def document_list(context: CurrentContext, wanted: Annotated[Filter, Query()]) -> Response:
    classes = [row["name"] for row in context.rows(ERROR_CLASSES)]
    ids = matching(context, wanted, classes, PAGE + 1)
    return context.page(
        "documents",
        wanted=wanted,
        documents=context.rows(SHOWN, (ids[:PAGE],)),
        more=ids[PAGE - 1] if ids[PAGE:] else None,
        sites=[row["name"] for row in context.rows("select name from sites order by name")],
        states=STATES,
        classes=classes,
    )


@router.post("/documents")
def act_on_documents(context: CurrentContext, asked: Annotated[TriageForm, Form()]) -> Response:
    reason, ids = mask(asked.reason.strip()), asked.ids
    if asked.action == "discard" and not reason:
        raise HTTPException(400, _("Give a reason for discarding."))
    if asked.scope == "all":
        if not (asked.site or asked.state or asked.error):
            raise HTTPException(400, _("Choose a filter first."))
        ids = matching(context, asked, [row["name"] for row in context.rows(ERROR_CLASSES)], MOST_AT_ONCE + 1)
    if not ids:
        nothing = _("No document matches") if asked.scope == "all" else _("Tick at least one document.")
        raise HTTPException(400, nothing)
    if len(ids) > MOST_AT_ONCE:
        raise HTTPException(400, _("Over 10,000 documents match. Narrow the filter, or use a replay."))
    # The list shows one page, and what matches changes while a site runs.
    if asked.scope == "all" and asked.confirmed != (seal := sha256(str(ids).encode()).hexdigest()):
        return context.page("confirm", asked=asked, reason=reason, count=len(ids), seal=seal)
    with context.db.transaction():
        waiting = triage.retry(context.db, ids) if asked.action == "retry" else {}
        discarded = (
            triage.discard(context.db, ids, reason, context.user.name) if asked.action == "discard" else []
        )
        done = context.record(f"{asked.action}_documents", None, reason, discarded or list(waiting))
    if discarded:
        context.publish_soon()
    # The documents wait in their state, so a site that is not started now takes them on its next run.
    for site in sorted(set(waiting.values()))[:MOST_SITES_STARTED]:
        with suppress(HTTPException):
            context.trigger(site_dag_id(site))
    if asked.scope == "one":
        return context.back(done, "documents", ids[0])
    return context.back(done, "documents", site=asked.site, state=asked.state, error=asked.error)
