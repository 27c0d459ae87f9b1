"""Replays: starting one, reading what it would change, and applying or undoing it."""

from datetime import date
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response
from pydantic import BaseModel, BeforeValidator, Field

from glaneur.names import REPLAY_DAG
from glaneur.operations.replay.report import report_of
from glaneur.store.replays import list_replays
from glaneur.web.visit import Id, Visit, Words

router = APIRouter()

Day = Annotated[date | None, BeforeValidator(lambda written: written or None)]


class Asked(BaseModel):
    stage: Literal["list", "fetch", "capture", "extract", "normalise", "publish"]
    site: str = Field("", max_length=300)
    since: Day = None
    stale: bool = False


@router.get("/replays")
def replay_list(visit: Visit, site: Words = "") -> Response:
    sites = [row["name"] for row in visit.rows("select name from sites order by name")]
    return visit.page("replays", replays=list_replays(visit.db, site or None, 20), sites=sites, site=site)


@router.post("/replays")
def start_replay(visit: Visit, asked: Annotated[Asked, Form()]) -> Response:
    """It always starts as a dry run."""
    conf = {"from": asked.stage, "since": asked.since and str(asked.since), "stale": asked.stale}
    sites = [asked.site] if asked.site else []
    visit.trigger(
        REPLAY_DAG, action="replay", dry_run=True, sites=sites, started_by=visit.visitor.name, **conf
    )
    return visit.back(visit.record("replay", asked.site or None), "replays", site=asked.site)


@router.get("/replays/{number}")
def replay_page(visit: Visit, number: Id) -> Response:
    visit.row("select id from replays where id = %s", (number,))
    return visit.page(
        "replay", replay=report_of(visit.db, number), dag_id=REPLAY_DAG, price=visit.settings.llm_price
    )


@router.post("/replays/{number}")
def act_on_replay(
    visit: Visit,
    number: Id,
    action: Annotated[Literal["apply", "undo"], Form()],
    accept_losses: Annotated[bool, Form()] = False,
) -> Response:
    visit.row("select id from replays where id = %s", (number,))
    visit.trigger(
        REPLAY_DAG, action=action, replay=number, accept_losses=accept_losses, started_by=visit.visitor.name
    )
    return visit.back(visit.record(f"{action}_replay", number), "replays", number)
