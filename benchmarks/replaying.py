"""Times a capture fix, replayed through the `glaneur` command with the sites switched off.

The first night runs with a capture that drops every price. The fix is to take that capture away, so every
document and every event changes. The pages are invented, and need no model.

usage: python benchmarks/replaying.py [DOCUMENTS] [--dry-run]
"""

import json
import sys

from rows.bench import GLANEUR, json_lines, require
from rows.sites import invented_page, town
from rows.timing import timed

SITES = 20
FAULTY = """import re
from dataclasses import replace

from glaneur.datasets.events import DATASET as SOUND

PAGES = SOUND.formats["html"]


def capture(raw):
    return PAGES.capture(replace(raw, body=re.sub(rb'<p>Tarif.*?</p>|, "offers": {.*?}', b"", raw.body)))


DATASET = replace(SOUND, formats={"html": replace(PAGES, capture=capture)})
"""


def main(documents: int, dry_run: bool) -> None:
    each = documents // SITES
    switched_off = False

    def page(site: int, number: int) -> bytes:
        require(not switched_off, "The sites are switched off.")
        return invented_page(site, number)

    with town(SITES, each, page) as place:
        settings = place.settings.model_copy(update={"datasets": place.settings.home.parent / "datasets"})
        faulty = settings.datasets / "events" / "dataset.py"
        faulty.parent.mkdir(parents=True)
        faulty.write_text(FAULTY)
        for stage in ("fetch", "extract", "publish"):
            timed([GLANEUR, "run", "--until", stage], settings)
        before = {event["id"] for event in json_lines(timed([GLANEUR, "export", "events"], settings).output)}
        faulty.unlink()
        switched_off = True
        place.requests.clear()

        for options in (["--dry-run"], []) if dry_run else ([],):
            timing = timed([GLANEUR, "replay", "--from", "capture", "--json", *options], settings)
            gained = {
                one["field"]: one["gained"] for one in json.loads(timing.output)["datasets"][0]["fields"]
            }
            require(gained["price_min"] == SITES * each, f"Not every event gained its price: {gained}")
            print(
                json.dumps({"documents": SITES * each, "dry_run": bool(options), **timing.figures}),
                flush=True,
            )
        after = json_lines(timed([GLANEUR, "export", "events"], settings).output)
        require(
            {event["id"] for event in after if event["price_min"] == 9} == before, "The ids have changed."
        )
        require(not place.requests, f"{len(place.requests)} requests reached the sites.")


if __name__ == "__main__":
    sizes = [int(argument) for argument in sys.argv[1:] if argument != "--dry-run"]
    main(sizes[0] if sizes else 10_000, "--dry-run" in sys.argv)
