"""Small event pages, and a way to read them with a scripted model."""

import json
from datetime import UTC, datetime

from glaneur.capture.content import Raw
from glaneur.datasets.events import DATASET
from glaneur.extract.model import Endpoint, Model
from glaneur.extract.page_text import PageText
from glaneur.extract.reading import Context

NOW = datetime(2027, 1, 10, 3, tzinfo=UTC)


def page(*lines, heading="Brumes", marked=None, head="", footer=""):
    script = f'<script type="application/ld+json">{json.dumps(marked)}</script>' if marked else ""
    body = "".join(f"<p>{line}</p>" for line in lines)
    main = f"<main><h1>{heading}</h1>{body}</main>"
    return f"<html><head>{head}{script}</head>{main}<footer>{footer}</footer></html>"


def page_text(html):
    return PageText(
        DATASET.formats["html"].capture(Raw(html.encode(), "https://lagrange.example/")), Context(NOW)
    )


_results = {}


def read(server, html, timezone=None, choices=None, **declared):
    reader = DATASET.formats["html"]
    capture = reader.capture(
        Raw(html if isinstance(html, bytes) else html.encode(), "https://lagrange.example/brumes")
    )
    with Model(lambda: Endpoint(server.url, "scripted")) as model:
        # A model that answers alike need not sit the exam for each page.
        model.results = _results.setdefault(server.answer, {})
        reading = reader.read(capture, Context(NOW, timezone, declared, choices or {}), model)
    for record in reading.records:
        assert DATASET.schema(**record.fields).model_dump(mode="json") == record.fields
        stated = {name for name, value in record.fields.items() if value not in (None, "scheduled")}
        assert set(record.evidence) == stated
        assert all(
            one["quote"] in capture.whole or one["quote"] in capture.images
            for one in record.evidence.values()
            if one["from"] == "text"
        )
    return reading


def values(reading, *names):
    return [tuple(record.fields[name] for name in names) for record in reading.records]
