"""A real HTTP server on loopback that speaks the OpenAI chat protocol, and says what a test tells it to."""

import json
import threading
from collections.abc import Callable
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from glaneur.datasets.events.exam import SEEN, exam
from glaneur.datasets.events.prices import FREE
from glaneur.extract.page_text import PageText

Request = dict[str, Any]
Answer = Callable[[Request], dict[str, Any] | str | int | tuple[int, dict[str, Any]]]
"""Returns the reply's content as JSON or as raw text, an HTTP status, or a status and a whole body."""


def nothing_quoted(request: Request) -> dict[str, Any]:
    """Say that the page is relevant, and quote none of it, so that records are those of code alone."""
    fields = request["response_format"]["json_schema"]["schema"]["properties"]
    return {name: {"boolean": True, "array": []}.get(field.get("type")) for name, field in fields.items()}


def event(title=None, *sittings, venue=None, town=None, price=None, changes=()) -> dict[str, Any]:
    """Return one event of a reply. A sitting is a date and a time, and a change a status and its words."""
    return {
        "title": title,
        "sittings": [{"date": date, "time": time} for date, time in sittings],
        "venue": venue,
        "town": town,
        "price": price,
        "changes": [{"status": status, "words": words} for status, words in changes],
    }


def saying(*events: dict[str, Any], kind: str = "invitation") -> Answer:
    return lambda request: {"kind": kind, "events": list(events)}


def passing(answer: Answer) -> Answer:
    """Pass the whole exam for events, and so be believed on every field of the other pages."""
    return lambda request: exam_answer(request) or answer(request)


def exam_answer(request: Request) -> dict[str, Any] | None:
    return _exam_answers().get(page_of(request))


@cache
def _exam_answers() -> dict[str, dict[str, Any]]:
    answers = {}
    for paper in exam().pages:
        events = [_quoting(PageText(paper.page, SEEN), paper.answers)] if paper.answers else []
        answers[paper.page.shown] = {"kind": "invitation" if events else "report", "events": events}
    return answers


def _quoting(page: PageText, right: dict[str, Any]) -> dict[str, Any]:
    def quote(found, is_right):
        return next((page.text[one.start : one.end] for one in found if is_right(one)), None)

    day = quote(page.dates, lambda one: str(page.day(one)) == right["start_date"] and not page.is_stamp(one))
    time = quote(page.times, lambda one: f"{one.at:%H:%M}" == right.get("start_time"))
    price = quote(page.amounts, lambda one: one.value == right.get("price_min"))
    free = FREE.search(page.folded) if right.get("price_min") == 0 else None
    changes = [(right["status"], page.capture.heading)] if "status" in right else []
    place = {"venue": right.get("venue"), "town": right.get("city")}
    return event(right["title"], (day, time), **place, price=free[0] if free else price, changes=changes)


def page_of(request: Request) -> str:
    return str(request["messages"][-1]["content"])


class ScriptedModel:
    def __init__(self, answer: Answer = nothing_quoted) -> None:
        self.answer = answer
        self.requests: list[Request] = []
        self.keys: list[str | None] = []
        scripted = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                scripted.requests.append(request)
                scripted.keys.append(self.headers["Authorization"])
                known = self.path == "/v1/chat/completions"
                status, body = scripted._respond(request) if known else (404, {"error": "No such path"})
                payload = json.dumps(body).encode()
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(payload)))
                self.send_header("Retry-After", "0")
                self.end_headers()
                self.wfile.write(payload)

            def log_message(self, format: str, *args: Any) -> None:
                """Keep the test output clean."""

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    @property
    def pages(self) -> list[str]:
        """The pages that it was asked about, without those of the exam."""
        return [page_of(request) for request in self.requests if not exam_answer(request)]

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def _respond(self, request: Request) -> tuple[int, dict[str, Any]]:
        answer = self.answer(request)
        if isinstance(answer, tuple):
            return answer
        if isinstance(answer, int):
            return answer, {"error": {"message": "Scripted failure"}}
        content = answer if isinstance(answer, str) else json.dumps(answer)
        return 200, {
            "choices": [{"message": {"role": "assistant", "content": content}, "finish_reason": "stop"}],
            "usage": {
                "prompt_tokens": len(str(request["messages"])) // 4,
                "completion_tokens": len(content) // 4,
            },
        }
