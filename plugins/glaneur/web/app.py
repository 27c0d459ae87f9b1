"""The backoffice, as an application that Airflow mounts."""

from collections.abc import Callable

import psycopg
from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from glaneur.errors import GlaneurError, InputError, first_line
from glaneur.settings import load_settings
from glaneur.store.masking import mask
from glaneur.store.workspace import Workspace
from glaneur.web import api
from glaneur.web.access import Identify, guard_changes, require_login
from glaneur.web.app_state import AppState
from glaneur.web.context import render
from glaneur.web.pages import (
    alerts,
    decisions,
    document,
    documents,
    files,
    items,
    morning,
    replays,
    reports,
    review,
    runs,
    sites,
)

PAGES = (morning, sites, runs, documents, document, items, review, decisions, alerts, replays, reports, files)


def create_app(
    root: str,
    identify: Identify,
    open_workspace: Callable[[], Workspace] = lambda: Workspace.from_settings(load_settings()),
) -> FastAPI:
    app = FastAPI(
        title="Glaneur",
        description=api.DESCRIPTION,
        version="1",
        openapi_url="/api/v1/openapi.json",
        # Both would load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        dependencies=[Depends(guard_changes)],
    )
    app.state.app_state = AppState(root, open_workspace)
    app.middleware("http")(require_login(root, identify))
    app.include_router(api.router)
    for page in PAGES:
        app.include_router(page.router, include_in_schema=False)
    for expected in (HTTPException, RequestValidationError, GlaneurError, psycopg.DataError):
        app.add_exception_handler(expected, explain)
    return app


def explain(request: Request, error: Exception) -> Response:
    match error:
        case HTTPException():
            status, detail = error.status_code, error.detail
        case RequestValidationError():
            problem = error.errors()[0]
            status, detail = 422, f"{'.'.join(map(str, problem['loc'][1:]))}: {problem['msg']}."
        case InputError() | psycopg.DataError():
            status, detail = 400, mask(first_line(error))
        case _:
            status, detail = 503, mask(str(error))
    app_state: AppState = request.app.state.app_state
    if request.url.path.startswith(f"{app_state.root}/api/") or "workspace" not in vars(app_state):
        return JSONResponse({"detail": detail}, status)
    return render(request, "error", status, code=status, detail=detail)
