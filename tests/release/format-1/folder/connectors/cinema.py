"""Assumes one list of upcoming events, with a link to each at `li a`."""

from collections.abc import Iterator

from glaneur import Link, Site, connector


@connector(version=1, timezone="Europe/Paris")
def cinema(site: Site) -> Iterator[Link]:
    for page in site.pages("http://127.0.0.1:24716/"):
        yield from page.links("li a")
