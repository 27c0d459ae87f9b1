"""A venue whose shows can be served and listed under any address."""

import json
from datetime import date, timedelta

from tests.web import Reply

FIRST_DAY = date(2027, 6, 1)
NAMES = ("orage", "brume", "givre", "neige")


def page(name, day, note=""):
    place = {"@type": "Place", "name": "La Halle", "address": {"addressLocality": "Brive"}}
    data = {"@type": "Event", "name": name, "startDate": f"{day}T20:30", "location": place}
    return (
        f'<html lang="fr"><head><title>{name}</title>'
        f'<script type="application/ld+json">{json.dumps(data | {"offers": {"price": 9}})}</script></head>'
        f"<body><main><h1>{name}</h1><p>{note}</p><p>Le {day:%d/%m/%Y} à 20h30</p>"
        "<p>Lieu : La Halle, Brive</p><p>Tarif : 9 €</p></main>"
    )


def redirect(to):
    return Reply(status=301, headers={"Location": to})


class Venue:
    def __init__(self, web, names=NAMES):
        self.web, self.note = web, ""
        self.days = {name: FIRST_DAY + timedelta(days=3 * at) for at, name in enumerate(names)}

    def serve(self, form, web=None):
        for name in self.days:
            (web or self.web).pages[form.format(name)] = lambda name=name: (
                page(name, self.days[name], self.note) if name in self.days else Reply(status=404)
            )

    def redirect(self, old, new):
        self.web.pages |= {old.format(name): redirect(new.format(name)) for name in self.days}

    def drop(self, form):
        self.web.pages |= {form.format(name): Reply(status=404) for name in self.days}

    def list(self, *forms):
        links = (f'<li><a href="{form.format(name)}">{name}</a>' for form in forms for name in self.days)
        self.web.pages["/"] = f"<html><body><ul>{''.join(links)}"


def current(project):
    """Return the document and the day of each record that counts, by title."""
    rows = project.rows(
        "select fields ->> 'title', document_id, fields ->> 'start_date' as day from current_records"
    )
    assert len(rows) == len({title for title, *_ in rows}), rows
    return {title: (document, date.fromisoformat(day)) for title, document, day in rows}


def log_codes(project):
    return project.column("select message ->> 'code' from log_lines")
