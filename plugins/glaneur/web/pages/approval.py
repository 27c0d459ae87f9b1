"""Takes a person's answer for records that wait. It is stored at once, and Airflow publishes it."""

from typing import Annotated, Literal
from uuid import UUID

from fastapi import APIRouter, Form, Response
from pydantic import BaseModel, Field

from glaneur.operations import approval
from glaneur.store.masking import mask
from glaneur.store.screening import find_screened
from glaneur.web.context import CurrentContext

router = APIRouter()


class AnswerForm(BaseModel):
    action: Literal["approve", "reject"]
    records: list[UUID] = Field(min_length=1)
    reason: str = Field("", max_length=500)


@router.post("/answers")
def answer(context: CurrentContext, asked: Annotated[AnswerForm, Form()]) -> Response:
    db, reason = context.db, mask(asked.reason.strip()) or None
    with db.transaction():
        approval.answer(
            db, context.settings, asked.action, list(map(str, asked.records)), reason, context.user.name
        )
        records = list(find_screened(db, asked.records).values())
        done = context.record(asked.action, None, reason, sorted({one["document_id"] for one in records}))
    context.publish_soon()
    return context.back(done, "review", name=records[0]["dataset"])
