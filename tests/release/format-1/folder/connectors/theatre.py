"""Assumes one list of upcoming events, in several pages, with a link to each at `article.show h2 a`."""

from collections.abc import Iterator

from glaneur import Link, Site, connector


@connector(version=1, timezone="Europe/Paris", venue="Théâtre des Glaneuses")
def theatre(site: Site) -> Iterator[Link]:
    for page in site.pages("http://127.0.0.1:24711/", next="a[rel=next]"):
        yield from page.links("article.show h2 a")
