"""Damages real documents at random. A parser may refuse one, with its reason, but never crash on it.

python -m tests.fuzz.fuzzing --cases 20000 --seed 2
"""

import argparse
import json
import logging
import re
import traceback
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime
from random import Random

from glaneur.capture.content import Raw
from glaneur.datasets.events import DATASET as EVENTS
from glaneur.datasets.filings import DATASET as FILINGS
from glaneur.datasets.importing import Conventions
from glaneur.errors import GlaneurError
from glaneur.extract.model import Endpoint, Model
from glaneur.extract.reading import Context
from glaneur.settings import Settings
from tests.project import SHARED
from tests.scripted_model import ScriptedModel

DATA = SHARED / "data"
NUMBERS = (
    b"0",
    b"00",
    b"-1",
    b"13",
    b"24",
    b"32",
    b"99",
    b"0000",
    b"9999",
    b"1e999",
    b"9" * 40,
    b"1,2,3",
    b"",
)
TOKENS = (
    *(b"\0", b"\xff", b'"', b";", b"\n", b"<", b"</", b"&#0;", b"\\ud800", b"//[", b"%", b"-", b"null"),
    *("²٣İ€".encode()[at:] for at in (0, 2, 4)),
)
VALUES = (None, "", -1, 1e308, True, [], {}, [None], {"a": []}, "0000-00-00", "9999-12-31T23:59:59-23:00")
PLATFORMS = {
    "the_events_calendar": ("tribe/cecdetroit.json", "events"),
    "openagenda": ("openagenda/events_test_agenda.json", "events"),
    "opendatasoft": ("opendatasoft/openagenda_records.json", "results"),
}


def damaged(body, random):
    for _ in range(random.choice((1, 2, 8, 40))):
        at = random.randrange(len(body) + 1)
        end = at + random.choice((1, 8, 200))
        number = re.compile(rb"\d+").search(body, at)
        if number and random.random() < 0.5:
            body = body[: number.start()] + random.choice(NUMBERS) + body[number.end() :]
        else:
            body = body[:at] + random.choice((b"", body[at:end] * 3, random.choice(TOKENS))) + body[end:]
    return body


def retyped(value, random):
    if random.random() < 0.03:
        return random.choice(VALUES)
    if isinstance(value, dict):
        return {key: retyped(inner, random) for key, inner in value.items()}
    if isinstance(value, list):
        return [retyped(inner, random) for inner in value[:5]]
    if isinstance(value, str) and random.random() < 0.1:
        return damaged(value.encode(), random).decode(errors="replace")
    return value


class Fuzzer:
    def __init__(self, model):
        settings = Settings(_env_file=None, llm_url=model.url, llm_model="scripted")
        self.model = Model(lambda: Endpoint.from_settings(settings))
        self.context = Context(
            datetime(2026, 1, 5, tzinfo=UTC), "Europe/Paris", {}, EVENTS.settings(settings)
        )
        self.files = {
            "page": sorted(DATA.glob("pages/**/*.html")),
            "csv": sorted(DATA.glob("feeds/events/csv/*")),
            "ical": sorted(DATA.glob("feeds/events/ical/*")),
            **{name: sorted(DATA.glob(f"feeds/filings/{name}/*")) for name in ("amf", "sec", "fi")},
        }

    def read(self, dataset, format, raw):
        reader = dataset.formats[format]
        for record in reader.read(reader.capture(raw), self.context, self.model).records:
            dataset.schema.model_validate(record.fields)

    def try_one(self, kind, random):
        url = "https://site.example/one"
        if kind in PLATFORMS:
            name, key = PLATFORMS[kind]
            entry = random.choice(json.loads((DATA / "feeds/events" / name).read_bytes())[key])
            return self.read(
                EVENTS, kind, Raw(json.dumps([retyped(entry, random)]).encode(), url, None, "/0")
            )
        body = random.choice(self.files[kind]).read_bytes()
        if kind == "page":
            return self.read(EVENTS, "html", Raw(damaged(body, random), url))
        if kind in ("amf", "sec", "fi"):
            return self.read(FILINGS, "text", Raw(damaged(body[:24_000], random), url))
        body = body[:12_000] if kind == "csv" else body[:12_000].rpartition(b"END:VEVENT")[0] + CALENDAR_END
        raw = Raw(damaged(body, random), url)
        contents = EVENTS.importer(raw, self.context, Conventions())
        for entry in [entry for entries in contents.entries.values() for entry in entries][:10]:
            self.read(
                EVENTS, entry.format, replace(raw, content_type=contents.content_type, locator=entry.locator)
            )
        return None


CALENDAR_END = b"END:VEVENT\r\nEND:VCALENDAR\r\n"


def fuzz(cases, seed):
    """Return how the cases ended, and for each place that crashed, its first case and traceback."""
    ends, crashes = Counter(), {}
    with ScriptedModel() as model:
        fuzzer = Fuzzer(model)
        kinds = [*fuzzer.files, *PLATFORMS]
        for case in range(cases):
            kind = kinds[case % len(kinds)]
            try:
                fuzzer.try_one(kind, Random(f"{seed} {case}"))
                ends[kind, "read"] += 1
            except GlaneurError:
                ends[kind, "refused"] += 1
            except Exception as error:
                ends[kind, "crashed"] += 1
                ours = [
                    one for one in traceback.extract_tb(error.__traceback__) if "/glaneur/" in one.filename
                ]
                place = (type(error).__name__, *[(one.filename, one.lineno) for one in ours[-1:]])
                crashes.setdefault(place, f"{kind}, case {case}: {place}\n{traceback.format_exc(-2)}")
    return ends, crashes


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=2)
    options = parser.parse_args()
    logging.disable()
    ends, crashes = fuzz(options.cases, options.seed)
    print(*crashes.values(), *sorted(ends.items()), sep="\n")
    raise SystemExit(bool(crashes))
