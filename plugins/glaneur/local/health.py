"""Asks a server on loopback how it is."""

import http.client
from contextlib import closing

from glaneur.local.ports import LOOPBACK


def get(port: int, path: str) -> bytes | None:
    """Return the body of a 200 answer, or None for any other outcome. No proxy is consulted."""
    try:
        with closing(http.client.HTTPConnection(LOOPBACK, port, timeout=5)) as connection:
            connection.request("GET", path)
            response = connection.getresponse()
            return response.read() if response.status == http.HTTPStatus.OK else None
    except (OSError, http.client.HTTPException):
        return None
