"""Scores `glaneur add` on saved pages, each served on loopback with nothing else of its site.

usage: python benchmarks/add_score.py DATA [--others] [--show]

DATA holds serve_site.py and data/pages/labels.jsonl. With --others, the pages that are no listing are
tried too, and each connector written for one counts as a mistake.
"""

import argparse
import json
import runpy
import threading
from datetime import UTC, datetime
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import urlsplit

from glaneur.acquire.addresses import canonical
from glaneur.acquire.request import Request
from glaneur.acquire.response import Response
from glaneur.acquire.site import Interval
from glaneur.acquire.transport import Transport
from glaneur.authoring.add import Proposal, Survey, UnsureError
from glaneur.authoring.trial import Trial
from glaneur.datasets import load_dataset
from glaneur.errors import FetchError
from glaneur.settings import Settings

TARGET = 0.9


def survey(saved_site: Any, label: dict[str, Any], body: bytes) -> tuple[Proposal | None, list[str]]:
    """Return what `add` proposes, and the addresses that it asked for. No browser runs the saved scripts."""
    settings, asked = Settings(requests_per_second=1000), []
    with saved_site({label["url"]: body}) as server, Transport(settings, [server.origin]) as transport:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

        def send(request: Request) -> Response:
            asked.append(request.url)
            if not request.url.startswith(f"{server.origin}/"):
                raise FetchError("Only the saved page is served.")
            return transport.send(request)

        now = datetime.fromisoformat(label["fetched_at"]).replace(tzinfo=UTC)
        url = f"{server.origin}{path_of(label['url'])}"
        try:
            return Survey(
                Trial(send, Interval(now, now)), url, "saved", load_dataset("events", settings)
            ).propose(), asked
        except UnsureError:
            return None, asked
        finally:
            server.shutdown()


def path_of(url: str) -> str:
    return urlsplit(canonical(url))._replace(scheme="", netloc="").geturl()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--others", action="store_true")
    parser.add_argument("--show", action="store_true", help="print each connector's body")
    arguments = parser.parse_args()
    saved_site = runpy.run_path(str(arguments.data / "serve_site.py"))["SavedSite"]
    pages = arguments.data / "data" / "pages"
    labels = [json.loads(line) for line in (pages / "labels.jsonl").read_text(encoding="utf-8").splitlines()]
    listings = [label for label in labels if label["kind"] == "listing"]
    passed, paged, lengths = 0, 0, []
    for label in listings:
        proposal, asked = survey(saved_site, label, (pages / label["file"]).read_bytes())
        found = set(map(path_of, proposal.sample.links if proposal else ()))
        wanted, onward = set(map(path_of, label["expected"]["detail_links"])), label["expected"]["next"]
        precision, recall = len(found & wanted) / max(len(found), 1), len(found & wanted) / len(wanted)
        pages_on = bool(proposal and proposal.plan.pages and proposal.plan.pages.function != "site.get")
        follows = pages_on and path_of(onward) in map(path_of, asked) if onward else not pages_on
        passed, paged = passed + (min(precision, recall) >= TARGET), paged + follows
        print(f"{label['id']:22} precision {precision:.2f}  recall {recall:.2f}  paging {follows}")
        if proposal:
            lengths.append(len(proposal.source.splitlines()))
            print(proposal.source.rpartition("]:\n")[2] * arguments.show, end="")
    print(f"Precision and recall of {TARGET} or more: {passed} of {len(listings)}. Paging right: {paged}.")
    print(f"Median connector: {median(lengths or [0]):g} lines, blank ones included.")
    if arguments.others:
        others = [label for label in labels if label not in listings]
        wrong = [
            one["id"] for one in others if survey(saved_site, one, (pages / one["file"]).read_bytes())[0]
        ]
        print(f"Written for {len(wrong)} of {len(others)} pages that are no listing: {' '.join(wrong)}")


if __name__ == "__main__":
    main()
