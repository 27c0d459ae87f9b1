"""Assumes one list of upcoming shows, paged by a rel=next link. The _ in its name switches it off."""

from collections.abc import Iterator

from glaneur import Link, Site, connector


@connector(version=1, timezone="Europe/Paris", venue="Salle des fêtes", city="Brisanne")
def example(site: Site) -> Iterator[Link]:
    for page in site.pages("https://salle.example/agenda", next="a[rel=next]"):
        yield from page.links("article h2 a")
