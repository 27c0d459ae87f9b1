"""Events: what is on, when, where, and at what price."""

from glaneur.bundled import bundled
from glaneur.capture.content import Capture, Raw
from glaneur.datasets.definition import Dataset, Format
from glaneur.datasets.events.formats import FEEDS, VOCABULARY, import_file
from glaneur.datasets.events.lifecycle import listed_until, part, retire, revisit
from glaneur.datasets.events.schema import Event
from glaneur.extract.model import Model
from glaneur.extract.reading import Context, Reading


# The two functions import their work, since most commands load this dataset and read no page.
def _capture(raw: Raw) -> Capture:
    from glaneur.capture.html import capture_html

    return capture_html(raw)


def _read(capture: Capture, context: Context, model: Model) -> Reading:
    from glaneur.datasets.events.reader import read_events

    return read_events(capture, context, model)


DATASET = Dataset(
    name="events",
    schema=Event,
    formats={"html": Format(_capture, _read, versions={"capture": 1, "prompt": 1, "checks": 1}), **FEEDS},
    part=part,
    suite=bundled("expectations") / "events.json",
    derived_fields=("series_id",),
    order=("start_date", "start_time", "title"),
    image_fields=("image",),
    revisit=revisit,
    listed_until=listed_until,
    retire=retire,
    importer=import_file,
    vocabulary=VOCABULARY,
)
