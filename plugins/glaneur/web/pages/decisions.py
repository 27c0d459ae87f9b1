"""Takes a person's decision on an item. It is stored at once, and Airflow publishes it."""

import re
from typing import Annotated, Literal

from fastapi import APIRouter, Form, HTTPException, Response
from pydantic import BaseModel, Field

from glaneur.language import _
from glaneur.operations import decisions
from glaneur.operations.items import get_item
from glaneur.store.masking import mask
from glaneur.web.context import LAST_ID, CurrentContext, RequestContext

router = APIRouter()


class DecisionForm(BaseModel):
    action: Literal["merge", "keep_apart", "split", "correct", "discard", "undo"]
    item: str
    other: str = ""
    """An id, or the address of its page."""
    sources: list[str] = []
    field: str = ""
    value: str = ""
    decision: int = Field(0, ge=0, le=LAST_ID)
    reason: str = Field("", max_length=500)
    back: Literal["item", "review"] = "item"


@router.post("/decisions")
def decide(context: CurrentContext, asked: Annotated[DecisionForm, Form()]) -> Response:
    item = get_item(context.db, asked.item)
    with context.db.transaction():
        _record(context, asked)
        done = context.record(asked.action, item.id, asked.reason)
    context.publish_soon()
    return (
        context.back(done, "review", name=item.dataset)
        if asked.back == "review"
        else context.back(done, "items", item.id)
    )


def _record(context: RequestContext, asked: DecisionForm) -> None:
    db, settings, signed = (
        context.db,
        context.settings,
        (mask(asked.reason.strip()) or None, context.user.name),
    )
    both = (asked.item, re.split("[?#]", asked.other)[0].rpartition("/")[2])
    match asked.action:
        case "merge":
            decisions.merge(db, settings, both, *signed)
        case "keep_apart":
            decisions.keep_apart(db, settings, both, *signed)
        case "split" if not asked.sources:
            raise HTTPException(400, _("Tick the sources to take out."))
        case "split":
            decisions.split(db, settings, asked.item, asked.sources, *signed)
        case "correct":
            decisions.correct(db, settings, asked.item, asked.field, asked.value, *signed)
        case "discard":
            decisions.discard(db, asked.item, *signed)
        case "undo":
            decisions.undo(db, settings, asked.decision)
