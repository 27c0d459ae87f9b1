"""Read the events of a web page: code drafts, a model judges what is in doubt, and code has the last word."""

from glaneur.capture.content import Capture
from glaneur.datasets.events import home, notices
from glaneur.datasets.events.doubts import flagged
from glaneur.datasets.events.draft import Draft, draft_of
from glaneur.datasets.events.judgement import revise
from glaneur.datasets.events.lifecycle import part
from glaneur.datasets.events.questions import EXAM, QUESTIONS
from glaneur.datasets.events.schedule import Sitting
from glaneur.datasets.events.schema import DEFAULTS
from glaneur.datasets.events.sections import divided
from glaneur.extract.model import Model
from glaneur.extract.page_text import PageText
from glaneur.extract.quotes import VERDICT, Stated, declared, record
from glaneur.extract.reading import Context, Reading
from glaneur.language import _


def read_events(capture: Capture, context: Context, model: Model) -> Reading:
    page = PageText(capture, context)
    if not (parts := divided(page)):
        return _read_one(page, draft_of(page), model)
    introduction, sections = parts
    common, readings = draft_of(introduction), []
    for section in sections:
        draft = draft_of(section)
        draft.place, draft.price = draft.place or common.place, draft.price or common.price
        readings.append(_read_one(section, draft, model))
    records = [record for reading in readings for record in reading.records]
    records.sort(key=lambda record: (part(record.fields), record.fields["title"]))
    return Reading(tuple(records)) if records else readings[0]


def _read_one(page: PageText, draft: Draft, model: Model) -> Reading:
    if not draft.sittings and not page.dates:
        return Reading(discarded=_("The page states no date."))
    if not draft.settled and ((trusted := EXAM.trusted(model)) or _lacks_a_place(page, draft)):
        answer = QUESTIONS.ask(model, page.capture)
        if VERDICT in trusted and not answer.relevant and "date" not in draft.sure:
            return Reading(discarded=_("The model says that the page is not about one event."))
        revise(page, draft, answer, trusted)
    return _reading(page, draft)


def _lacks_a_place(page: PageText, draft: Draft) -> bool:
    """Return whether the venue or town is missing, which is all that a model that failed its exam may add."""
    return bool(draft.sittings) and not {"venue", "city"} <= home.completed(page, draft.place).keys()


def _reading(page: PageText, draft: Draft) -> Reading:
    if not draft.sittings:
        return Reading(discarded=_("None of the page's dates reads as that of an event."))
    if not draft.title:
        return Reading(discarded=_("The page has no title."))
    shared = {name: one for name, one in declared(page.context).items() if name not in home.PLACE_FIELDS}
    shared |= draft.details | draft.price | home.completed(page, draft.place) | {"title": draft.title}
    # Among several sittings, a notice such as "sold out" does not say which one it is about.
    shared |= notices.of_the_page(page) if len(draft.sittings) == 1 else {}
    records = [record(DEFAULTS, shared | _with_opening_hours(sitting)) for sitting in draft.sittings]
    by_part = {part(one.fields): one for one in reversed(records)}
    return Reading(flagged(page, draft, (by_part[key] for key in sorted(by_part))))


def _with_opening_hours(sitting: Sitting) -> Sitting:
    if "end_date" in sitting and "end_time" in sitting:
        hours = f"{sitting['start_time'].value}-{sitting['end_time'].value}"
        return sitting | {
            "opening_hours": Stated(hours, sitting["end_time"].quote, sitting["end_time"].source)
        }
    return sitting
