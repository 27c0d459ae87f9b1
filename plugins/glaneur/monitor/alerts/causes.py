"""Tells whether incidents of several sites have one cause, from what they say."""

import re
from typing import NamedTuple

from glaneur.store.gist import first_sentence, gist
from glaneur.store.incidents import BROWSER_ERROR, FAILED_RUN, MISSED_RUN, MODEL_ERROR, STOPPED_SCHEDULER

OURS = "ours"
OUR_SERVICE = re.compile(r"S3 at |Postgres: ")
NO_NETWORK = re.compile(r"failure in name resolution|network is unreachable", re.IGNORECASE)
HOST = re.compile(r"https?://([^/\s?#]+)")


class Cause(NamedTuple):
    symptom: str
    """What is left of the message without all that is particular to its site."""
    origin: str | None = None
    """What is known to be at fault: a service of ours, or a host. Without it, likeness may be chance."""


def cause_of(kind: str, subject: str, site: str | None, message: str, scheduler_stopped: bool) -> Cause:
    if kind == STOPPED_SCHEDULER or (kind == MISSED_RUN and scheduler_stopped):
        return Cause(STOPPED_SCHEDULER, OURS)
    if kind in (MODEL_ERROR, BROWSER_ERROR):
        return Cause(kind, OURS)
    if service := OUR_SERVICE.match(message):
        return Cause(service[0], OURS)
    if site is None:
        return Cause(f"{kind} {subject}")
    if NO_NETWORK.search(message):
        return Cause("network", OURS)
    host = HOST.search(first_sentence(message)) if kind == FAILED_RUN else None
    return Cause(f"{kind} {gist(message, site)}", host[1] if host else None)
