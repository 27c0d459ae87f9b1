"""A run: its steps, counters, checks and log."""

from fastapi import APIRouter, Response

from glaneur.names import site_dag_id
from glaneur.quality.reports import page_of
from glaneur.quality.suites import title_of
from glaneur.web.context import Before, CurrentContext, Id

router = APIRouter()

LOG_LINES = 200
LISTING = """
    select url, status, size, sha256 from fetches
    where run_id = %s and purpose = 'listing' order by id limit 20
"""


@router.get("/runs/{number}")
def run_page(context: CurrentContext, number: Id, after: Before = 0) -> Response:
    run = context.row("select * from runs where id = %s", (number,))
    query = "select * from log_lines where run_id = %s and id > %s order by id limit %s"
    log = context.rows(query, (number, after, LOG_LINES + 1))
    checks = context.rows("select * from check_results where run_id = %s order by success, id", (number,))
    return context.page(
        "run",
        run=run,
        data_docs=page_of(run["site"]).split("/"),
        dag_id=site_dag_id(run["site"]),
        steps=context.rows("select * from steps where run_id = %s order by started_at", (number,)),
        checks=[check | {"title": title_of(check["expectation"], check["details"])} for check in checks],
        listing=context.rows(LISTING, (number,)),
        log=log[:LOG_LINES],
        more=log[LOG_LINES - 1]["id"] if log[LOG_LINES:] else None,
    )
