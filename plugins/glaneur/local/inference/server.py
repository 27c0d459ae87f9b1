"""Serves a converted model over HTTP, to clients that hold its key."""

import asyncio
import secrets
import sys
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import uvicorn
from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from glaneur.errors import ModelUnavailableError
from glaneur.local.inference.on_demand import OnDemand
from glaneur.local.inference.protocol import ChatRequest, complaint, completion

LARGEST_REQUEST = 2**20


def serve(weights: Path, name: str, key: str, host: str, port: int) -> None:
    """Serve the model until SIGTERM or SIGINT."""
    app = application(OnDemand(worker_command(name, weights)), name, key)
    uvicorn.run(app, host=host, port=port, loop="asyncio", access_log=False, timeout_graceful_shutdown=1)


def worker_command(name: str, weights: Path) -> list[str]:
    return [sys.executable, "-P", "-m", "glaneur.local.inference.worker", name, str(weights)]


def application(model: OnDemand, name: str, key: str) -> Starlette:
    async def health(request: Request) -> Response:
        return JSONResponse({"status": "ok", "loaded": model.loaded})

    async def complete(request: Request) -> Response:
        given = request.headers.get("authorization", "").encode("latin-1")
        if not secrets.compare_digest(given, f"Bearer {key}".encode()):
            raise HTTPException(401, "The key is missing or wrong.")
        chat = await _chat_request(request)
        if chat.model != name:
            raise HTTPException(404, f"The only model here is {name}.")
        try:
            answer = await _while_connected(request, model.ask(chat.question()))
        except ModelUnavailableError as error:
            raise HTTPException(503, str(error)) from None
        if "refusal" in answer:
            raise HTTPException(400, answer["refusal"])
        return JSONResponse(completion(name, answer))

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        yield
        await model.close()

    return Starlette(
        routes=[Route("/health", health), Route("/v1/chat/completions", complete, methods=["POST"])],
        exception_handlers={HTTPException: _error_response, ClientDisconnect: _error_response},
        lifespan=lifespan,
    )


async def _chat_request(request: Request) -> ChatRequest:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > LARGEST_REQUEST:
            raise HTTPException(413, f"The request is too large: the limit is {LARGEST_REQUEST:,} bytes.")
    try:
        return ChatRequest.model_validate_json(body)
    except ValidationError as error:
        raise HTTPException(400, complaint(error)) from None


async def _while_connected(request: Request, work: Coroutine[None, None, dict[str, Any]]) -> dict[str, Any]:
    """Return the work's result, or cancel it if the client leaves first."""
    # Once the body is read, the only thing left to receive is the disconnection.
    working, leaving = asyncio.create_task(work), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise ClientDisconnect
        return working.result()
    finally:
        working.cancel()
        leaving.cancel()


async def _error_response(request: Request, error: Exception) -> Response:
    status, message = (error.status_code, error.detail) if isinstance(error, HTTPException) else (400, "")
    return JSONResponse({"error": {"message": message, "code": status}}, status)
