"""Assumes one list of upcoming events, in several pages, with a link to each at `p.rdv a`."""

from collections.abc import Iterator

from glaneur import Link, Site, connector


@connector(version=1, timezone="Europe/Paris")
def library(site: Site) -> Iterator[Link]:
    for page in site.pages("http://127.0.0.1:24714/", next="a[rel=next]"):
        yield from page.links("p.rdv a")
