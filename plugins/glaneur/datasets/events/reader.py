"""Read the events of a web page: code drafts, a model judges what is in doubt, and code has the last word."""

from glaneur.capture.content import Capture
from glaneur.capture.words import squeeze
from glaneur.datasets.events import places, presentation
from glaneur.datasets.events.draft import Draft, draft_of
from glaneur.datasets.events.judgement import revise
from glaneur.datasets.events.lifecycle import part
from glaneur.datasets.events.questions import EXAM, QUESTIONS
from glaneur.datasets.events.schedule import Sitting
from glaneur.datasets.events.schema import Event
from glaneur.extract.model import Model
from glaneur.extract.page import Page
from glaneur.extract.quotes import VERDICT, Stated, record
from glaneur.extract.reading import Context, Reading

BLANK = dict.fromkeys(Event.model_fields) | {"status": "scheduled"}
PLACE_FIELDS = frozenset(("venue", "address", "postcode", "city", "latitude", "longitude"))


def read_events(capture: Capture, context: Context, model: Model) -> Reading:
    page = Page(capture, context)
    draft = draft_of(page)
    if not draft.sittings and not page.dates:
        return Reading(discarded="The page states no date.")
    if not draft.settled:
        trusted = EXAM.trusted(model)
        answer = QUESTIONS.ask(model, capture)
        if VERDICT in trusted and not answer.relevant and "date" not in draft.sure:
            return Reading(discarded="The model says that the page is not about one event.")
        revise(page, draft, answer, trusted)
    return _reading(page, draft)


def _reading(page: Page, draft: Draft) -> Reading:
    if not draft.sittings:
        return Reading(discarded="None of the page's dates reads as that of an event.")
    if not draft.title:
        return Reading(discarded="The page has no title.")
    given = {"timezone": page.context.timezone, **page.context.declared}
    declared = {name: Stated(value, str(value), "connector") for name, value in given.items() if value is not None}
    shared = {name: one for name, one in declared.items() if name not in PLACE_FIELDS}
    shared |= draft.details | draft.price | _place(page, draft.place, declared) | {"title": draft.title}
    # Among several sittings, a notice such as "sold out" does not say which one it is about.
    if len(draft.sittings) == 1 and (status := presentation.status(page)):
        shared["status"] = status
    records = [record(BLANK, shared | _with_opening_hours(sitting)) for sitting in draft.sittings]
    by_part = {part(one.fields): one for one in reversed(records)}
    return Reading(tuple(by_part[key] for key in sorted(by_part)))


def _place(page: Page, found: dict[str, Stated], declared: dict[str, Stated]) -> dict[str, Stated]:
    """The connector's street and coordinates are its venue's, so they go with no other."""
    home = {name: one for name, one in declared.items() if name in PLACE_FIELDS}
    if "venue" not in found:
        elsewhere = "city" in found and "city" in home and squeeze(found["city"].value) != squeeze(str(home["city"].value))
        return found if elsewhere else ({} if "venue" in home or found else places.of_the_site(page)) | home | found
    at_home = "venue" not in home or squeeze(str(home["venue"].value)) in squeeze(found["venue"].value)
    return {name: one for name, one in home.items() if at_home or name == "city"} | found


def _with_opening_hours(sitting: Sitting) -> Sitting:
    if "end_date" in sitting and "end_time" in sitting:
        hours = f"{sitting['start_time'].value}-{sitting['end_time'].value}"
        return sitting | {"opening_hours": Stated(hours, sitting["end_time"].quote, sitting["end_time"].source)}
    return sitting
