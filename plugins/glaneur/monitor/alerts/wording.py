"""The words of a message, in the user's language and time zone. An error is quoted as it was raised."""

import tomllib
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path

from glaneur.monitor.alerts.causes import OURS
from glaneur.monitor.alerts.notices import Incident, Notice
from glaneur.monitor.redaction import redactor
from glaneur.settings import Settings

MOST_DETAILS = 3
MOST_NAMES = 100
MOST_SECTIONS = 30
LONGEST_QUOTE = 2000


class Wording:
    def __init__(self, settings: Settings) -> None:
        self._words = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))[settings.language]
        self._timezone = settings.timezone
        self._quote = redactor(settings, LONGEST_QUOTE)

    def message(self, together: Sequence[Notice]) -> tuple[str, str]:
        """Return the subject and the text. Several notices must have one topic."""
        incidents = [incident for notice in together for incident in notice.incidents]
        what = self._say("several", count=len(together)) if len(together) > 1 else self._what(incidents[0])
        subject = self._say(together[0].topic, who=self._who(incidents), what=what)
        sections = ["\n".join(self._section(notice)) for notice in together[:MOST_SECTIONS]]
        if rest := [incident for notice in together[MOST_SECTIONS:] for incident in notice.incidents]:
            sections.append(self._say("remaining", sites=self._names(rest)))
        return f"[Glaneur] {subject.replace('Glaneur: ', '').replace('Glaneur : ', '')}", "\n\n\n".join(
            sections
        )

    def test(self, channel: str) -> tuple[str, str]:
        return f"[Glaneur] {self._say('test_subject')}", self._say("test", channel=channel)

    def gap(self, start: datetime, end: datetime) -> tuple[str, str]:
        text = self._say("gap", start=self._time(start), end=self._time(end))
        return f"[Glaneur] {self._say('gap_subject')}", text

    def _section(self, notice: Notice) -> Iterator[str]:
        incidents, first = notice.incidents, notice.incidents[0]
        opened = self._time(min(incident.opened_at for incident in incidents))
        facts = {"who": self._who(incidents), "what": self._what(first), "opened": opened}
        ends = [incident.closed_at for incident in incidents if incident.closed_at]
        yield (
            self._say("over", closed=self._time(max(ends)), **facts) if ends else self._say("since", **facts)
        )
        if len({incident.site for incident in incidents}) > 1:
            yield self._say("affected", sites=self._names(incidents))
        if notice.others:
            yield self._say("remaining" if ends else "also", sites=self._names(notice.others))
        yield ""
        if ends:
            yield self._say("it_was", message=self._quote(first.message))
            return
        by_message = {incident.message: incident for incident in reversed(incidents)}
        for incident in list(reversed(by_message.values()))[:MOST_DETAILS]:
            yield f"{incident.site}: " * (len(by_message) > 1 and bool(incident.site)) + self._detail(
                incident
            )
            yield ""
        if any(incident.flapping for incident in incidents):
            yield self._say("flapping")
        if notice.topic == "alert" and first.site and (first.cause.origin or notice.others or incidents[1:]):
            yield self._say("joining")
        yield self._say("handle", id=first.id)

    def _detail(self, incident: Incident) -> str:
        quote = self._quote(incident.message)
        if "`glaneur " in quote:
            return quote
        ours = incident.site is None or incident.cause.origin == OURS
        command = "glaneur doctor" if ours else f"glaneur status {incident.site}"
        return f"{quote} {self._say('look', command=command)}"

    def _who(self, incidents: Sequence[Incident]) -> str:
        sites = list(dict.fromkeys(incident.site for incident in incidents if incident.site))
        if len(sites) > MOST_DETAILS:
            return self._say("sites", count=len(sites))
        return ", ".join(sites) or "Glaneur"

    def _names(self, incidents: Sequence[Incident]) -> str:
        names = sorted({incident.site for incident in incidents if incident.site})
        more = [self._say("more", count=len(names) - MOST_NAMES)] if len(names) > MOST_NAMES else []
        return ", ".join([*names[:MOST_NAMES], *more]) or self._what(incidents[0])

    def _what(self, incident: Incident) -> str:
        return str(self._words["kinds"].get(incident.kind, incident.kind.replace("_", " ")))

    def _time(self, moment: datetime) -> str:
        return f"{moment.astimezone(self._timezone):%Y-%m-%d %H:%M %Z}"

    def _say(self, phrase: str, **values: object) -> str:
        return str(self._words[phrase]).format(**values)
