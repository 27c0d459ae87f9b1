"""Builds conditional requests, which ask a site whether a page has changed."""

from collections.abc import Mapping
from datetime import timedelta
from email.utils import parsedate_to_datetime


def conditions(last_headers: Mapping[str, str]) -> dict[str, str]:
    """Return the headers of a conditional request, from those of the last answer."""
    found = {"If-None-Match": last_headers.get("etag")}
    try:
        modified, answered = (parsedate_to_datetime(last_headers[name]) for name in ("last-modified", "date"))
        # RFC 9110, 8.8.2.2: a page fetched in the second that it was written may change again within it.
        if answered - modified > timedelta(seconds=1):
            found["If-Modified-Since"] = last_headers["last-modified"]
    except (KeyError, ValueError, TypeError, OverflowError):
        pass
    return {name: value for name, value in found.items() if value and value.isascii()}
