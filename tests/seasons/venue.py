"""A venue's site whose pages a test rewrites, night after night."""

import json
from datetime import datetime

from babel.dates import format_date

PLACE = {"@type": "Place", "name": "La Halle", "address": {"addressLocality": "Brive"}}


def written(moment):
    at = datetime.fromisoformat(moment)
    return f"{format_date(at, 'full', 'fr')} à {at:%Hh%M}"


def plain(title, *lines, head=""):
    body = "".join(f"<p>{line}</p>" for line in lines)
    return (
        f'<html lang="fr"><head><title>{title}</title>{head}</head><body><main><h1>{title}</h1>{body}</main>'
    )


def show(title, *moments, price=9, notice="", structured=True):
    data = [
        {"@type": "Event", "name": title, "startDate": one, "location": PLACE, "offers": {"price": price}}
        for one in moments
    ]
    script = f'<script type="application/ld+json">{json.dumps(data)}</script>' if structured else ""
    lines = (notice, *map(written, moments), "Lieu : La Halle, Brive", f"Tarif : {price} €")
    return plain(title, *lines, head=script)


class Venue:
    """Its listing's cards show only an address, so no change to a page can be seen there."""

    def __init__(self, project, name, web, options='venue="La Halle", city="Brive"'):
        self.web = web
        project.event_site(name, web.url, f'version=1, timezone="Europe/Paris", {options}')

    def put(self, **pages):
        self.web.pages |= {f"/{name}": page for name, page in pages.items()}
        self._list()

    def remove(self, *names):
        for name in names:
            del self.web.pages[f"/{name}"]
        self._list()

    def _list(self):
        cards = (f'<li><a href="{path}">{path}</a></li>' for path in self.web.pages if path != "/")
        self.web.pages["/"] = f"<html><body><ul>{''.join(cards)}</ul>"


def agenda(project):
    """Return the exported events by title, day and time."""
    events = project.export("events")
    found = {f"{one['title']} {one['start_date']}T{one['start_time']}": one for one in events}
    assert len(found) == len(events)
    return found
