"""A site of events whose pages say, as JSON, exactly what their reader makes of them."""

from tests.web import listing

DATASET = """\
from dataclasses import replace

from glaneur.capture.json_entry import capture_json
from glaneur.datasets.definition import Format
from glaneur.datasets.events import DATASET as EVENTS
from glaneur.extract.reading import Reading, Record


def read(capture, context, model):
    events = capture.structured[0]["events"]
    return Reading(tuple(Record(one, {}, tuple(one["flags"]), one["doubtful"]) for one in events))


DATASET = replace(EVENTS, formats={"json": Format(capture_json, read, {"reader": 1})})
"""
NO_YEAR = "start_date: the page gives no year"


def event(title, day="2099-03-05", *flags, **fields):
    """Return an event, which is doubtful if its title or its date is flagged."""
    usual = {"start_time": "20:00", "venue": "La Halle", "city": "Brive", "price_min": 12}
    doubtful = any(flag.startswith(("kind", "title", "start_date")) for flag in flags)
    return {"title": title, "start_date": day, **usual, **fields, "flags": flags, "doubtful": doubtful}


class Venue:
    def __init__(self, project, web):
        self.project, self.web = project, web
        self.dataset_file = project.settings.datasets / "events" / "dataset.py"
        self.dataset_file.parent.mkdir()
        self.dataset_file.write_text(DATASET)
        project.connector("hall", f'yield from site.get("{web.url}").links("li a", format="json")')

    def write(self, **pages):
        self.web.pages |= {f"/{name}": {"events": events} for name, events in pages.items()}
        self.web.pages["/"] = listing(*(path for path in self.web.pages if path != "/"))

    def check(self, **pages):
        self.write(**pages)
        return self.project.check("--revisit")["hall"]

    def publish(self, **pages):
        self.write(**pages)
        self.project.run("--revisit")
        return self.events()

    def events(self):
        return {event["title"]: event for event in self.project.export("events")}

    def waiting(self, *options):
        found = self.project.json("review", *options)["review"]
        return {one["details"]["values"]["title"]: one for one in found if one["kind"] == "waits"}

    def messages(self):
        return self.project.column(
            "with sent as (delete from outbox returning *) select topic from sent order by 1"
        )
