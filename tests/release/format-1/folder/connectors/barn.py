"""Assumes one list of upcoming events, with a link to each at `a.concert`."""

from collections.abc import Iterator

from glaneur import Link, Site, connector


@connector(version=2, audience="Tout public", timezone="Europe/Paris")
def barn(site: Site) -> Iterator[Link]:
    for page in site.pages("http://127.0.0.1:24713/"):
        yield from page.links("a.concert")
