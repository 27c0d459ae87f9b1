"""The exam that a model sits for events. Its answers go through the same checks as on any page."""

import json
import tomllib
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from glaneur.capture.content import Capture
from glaneur.capture.words import is_same_name
from glaneur.datasets.events import entries
from glaneur.datasets.events.ballot import NOT_IN_THE_PAGE
from glaneur.datasets.events.entries import Reply
from glaneur.datasets.events.questions import QUESTIONS
from glaneur.datasets.events.reader import read_with
from glaneur.errors import ReplyError
from glaneur.extract.exam import Exam, ExamPage, Marks
from glaneur.extract.model import Model
from glaneur.extract.page_text import PageText
from glaneur.extract.quotes import Questionnaire
from glaneur.extract.reading import Context, Reading, flag

SEEN = Context(datetime(2027, 1, 10, tzinfo=UTC))
# Each field that is marked, with the key under which a model gives it.
FIELDS = {
    "title": "title",
    "start_date": "date",
    "start_time": "time",
    "venue": "venue",
    "city": "town",
    "price_min": "price",
    "status": "changes",
}
UNOPPOSED = dict.fromkeys(("kind", *FIELDS), 100.0)
RESULTS = Path(__file__).with_name("exam_results.json")
"""The marks that `glaneur eval --json` gave the embedded models, and the key of the exam that they sat."""


class EventPage(ExamPage):
    """Its answers are the right values."""

    def marks(self, questionnaire: Questionnaire, model: Model) -> Marks:
        page = PageText(self.page, SEEN)
        try:
            reply = entries.ask(model, page)
        except ReplyError:
            if not model.is_small:
                raise
            reply = Reply()
        found = reply.entries[:1]
        marks = dict(self._marks(read_with(page, Reply(1, found), UNOPPOSED) if found else Reading()))
        given = vars(found[0]) | dict(next(iter(found[0].sittings), {})) if found else {}
        for name in marks.keys() & FIELDS.keys():
            # Code makes up for a missing or false quote, and the model earns nothing by that.
            marks[name] &= bool(given.get(FIELDS[name])) or name not in (self.answers or {})
        return marks | {
            "kind": reply.is_event is not None and (reply.is_event >= 0) == (self.answers is not None)
        }

    def ranker_marks(self) -> Marks:
        return self._marks(read_with(PageText(self.page, SEEN), Reply(), {}))

    def _marks(self, reading: Reading) -> Marks:
        marks = {"kind": bool(reading.records) == (self.answers is not None)}
        if self.answers is None:
            return marks
        wanted = {"status": "scheduled", **self.answers}
        record = reading.records[0] if reading.records else None
        misquoted = {name for name in FIELDS if record and flag(name, NOT_IN_THE_PAGE) in record.flags}
        return marks | {
            name: bool(record and name not in misquoted and _same(record.fields[name], wanted.get(name)))
            for name in FIELDS
        }


def _same(got: object, wanted: object) -> bool:
    if not (isinstance(got, str) and isinstance(wanted, str)):
        return got == wanted
    return is_same_name(got, wanted, 0.6)


@cache
def exam() -> Exam:
    pages = []
    for page in tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))["page"]:
        expected, text = page.pop("expected", None), f"{page['body']}\n{page.get('footer', '')}".strip()
        pages.append(EventPage(Capture(url="https://exam.invalid/", text=text, **page), expected))
    return Exam(QUESTIONS, tuple(pages), json.loads(RESULTS.read_bytes())["models"])
