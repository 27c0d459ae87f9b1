"""Assumes one list of upcoming events, in several pages, with a link to each at `ul.agenda a`."""

from collections.abc import Iterator

from glaneur import Link, Site, connector


@connector(version=1, timezone="Europe/Paris")
def mairie(site: Site) -> Iterator[Link]:
    for page in site.pages("http://127.0.0.1:24712/", next="a.suivant"):
        yield from page.links("ul.agenda a")
