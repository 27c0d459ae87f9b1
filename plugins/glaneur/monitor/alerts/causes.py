"""Finds which incidents of several sites have one cause."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from glaneur.messages import QUOTE, Message
from glaneur.store.incident_symptoms import root_cause, symptom, text_symptom
from glaneur.store.incidents import BROWSER_ERROR, FAILED_RUN, MISSED_RUN, MODEL_ERROR, STOPPED_SCHEDULER

OURS = "ours"
OUR_SERVICES = {"s3_failed": "s3", "blob_lost": "s3", "blob_damaged": "s3", "postgres_failed": "postgres"}
HOST = re.compile(r"https?://([^/\s?#]+)")


class Trouble(NamedTuple):
    """What an incident says of its cause."""

    kind: str
    subject: str
    site: str | None
    message: Message


class Cause(NamedTuple):
    symptom: str
    """The same for all incidents that may share an alert."""
    origin: str | None = None
    """What is known to be at fault: a service of ours, or a host. Without it, likeness may be chance."""


def causes_of(troubles: Sequence[Trouble]) -> list[Cause]:
    """Return the cause of each. One that is stored only as text takes that of another which reads alike."""
    stopped = any(trouble.kind == STOPPED_SCHEDULER for trouble in troubles)
    causes = [_cause_of(trouble, stopped) for trouble in troubles]
    coded = {
        (OURS if cause.origin == OURS else kind, text_symptom(message, site)): cause.symptom
        for (kind, _, site, message), cause in zip(troubles, causes, strict=True)
        if message.code != QUOTE and (site or cause.origin == OURS)
    }
    for index, (kind, _, site, message) in enumerate(troubles):
        if message.code == QUOTE and causes[index].origin != OURS:
            text = text_symptom(message, site)
            if (OURS, text) in coded:
                causes[index] = Cause(coded[OURS, text], OURS)
            elif site and (kind, text) in coded:
                causes[index] = Cause(coded[kind, text], causes[index].origin)
    return causes


def _cause_of(trouble: Trouble, scheduler_stopped: bool) -> Cause:
    kind, subject, site, message = trouble
    cause = root_cause(message)
    if kind == STOPPED_SCHEDULER or (kind == MISSED_RUN and scheduler_stopped):
        return Cause(STOPPED_SCHEDULER, OURS)
    if kind in (MODEL_ERROR, BROWSER_ERROR):
        return Cause(kind, OURS)
    if cause.code in OUR_SERVICES:
        return Cause(OUR_SERVICES[cause.code], OURS)
    if site is None:
        return Cause(f"{kind} {subject}")
    if any(part.code == "no_network" for part in message.parts()):
        return Cause("network", OURS)
    return Cause(f"{kind} {symptom(message, site)}", _host_in(cause) if kind == FAILED_RUN else None)


def _host_in(cause: Message) -> str | None:
    """Return the host of the address that failed, or else of one in a library's or a connector's words."""
    texts = (str(part.values.get(name, "")) for name in ("url", "text") for part in cause.parts())
    return next((found[1] for text in texts if (found := HOST.search(text))), None)
