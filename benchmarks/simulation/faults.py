"""The kinds of fault, and where they are put. A fault goes wherever it would change what a site serves."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from random import Random

from .world import Site, Thing

WARM_UP = 21
REST = 10


@dataclass(frozen=True)
class Fault:
    kind: str
    start: int
    variant: int = 0

    @property
    def nights(self) -> range:
        return range(self.start, self.start + KINDS[self.kind].lasts)


@dataclass(frozen=True)
class FaultKind:
    fits: Callable[[Site, int], bool]
    lasts: int = 5
    sudden: bool = True
    """Whether it changes at once what is listed or extracted."""


def upcoming(site: Site, night: int) -> list[Thing]:
    return [thing for thing in site.listed(night) if thing.day > night or site.kind == "window"]


def lists(site: Site, night: int) -> bool:
    return bool(upcoming(site, night))


def lists_several(site: Site, night: int) -> bool:
    return len(upcoming(site, night)) > 1


def has_pages(site: Site, night: int) -> bool:
    return site.kind == "pages" and lists(site, night)


def is_paged(site: Site, night: int) -> bool:
    return len(site.listed(night)) > site.page_size


def has_prices(site: Site, night: int) -> bool:
    return any(thing.price for thing in upcoming(site, night))


def has_images(site: Site, night: int) -> bool:
    return site.kind != "window" and sum(bool(thing.image) for thing in upcoming(site, night)) > 1


def is_active(site: Site, night: int) -> bool:
    return lists(site, night) and lists(site, night + 21) and site.listed(night) != site.listed(night + 21)


KINDS = {
    "redesign": FaultKind(lists),
    "paging stuck on page one": FaultKind(is_paged),
    "link to the next page lost": FaultKind(is_paged),
    "block page with status 200": FaultKind(lists),
    "listing cut short": FaultKind(lambda site, night: site.kind != "window" and lists_several(site, night)),
    "event pages blocked or emptied": FaultKind(has_pages),
    "field vanishes": FaultKind(has_prices),
    "every title the same": FaultKind(lists_several),
    "every image the same": FaultKind(has_images),
    "dates far off": FaultKind(lists),
    "server down": FaultKind(lists, lasts=2),
    "server slow": FaultKind(lists, sudden=False),
    "stale cache": FaultKind(is_active, lasts=28, sudden=False),
    "slow decline": FaultKind(is_active, lasts=28, sudden=False),
    "field fades": FaultKind(
        lambda site, night: is_active(site, night) and has_prices(site, night), lasts=28, sudden=False
    ),
}


def plan_faults(sites: list[Site], nights: int, each: int, random: Random) -> dict[str, list[Fault]]:
    """Put `each` faults of every kind on sites and nights drawn at random, with a rest between two."""
    planned: dict[str, list[Fault]] = {site.name: [] for site in sites}
    for kind in sorted(KINDS, key=lambda kind: -KINDS[kind].lasts):
        for _ in range(each):
            for site, fault in candidates(kind, sites, nights, random):
                if KINDS[kind].fits(site, fault.start) and all(
                    fault.start >= other.nights.stop + REST or other.start >= fault.nights.stop + REST
                    for other in planned[site.name]
                ):
                    planned[site.name].append(fault)
                    break
    return planned


def candidates(kind: str, sites: list[Site], nights: int, random: Random) -> Iterator[tuple[Site, Fault]]:
    starts = range(WARM_UP, nights - KINDS[kind].lasts + 1)
    for _ in range(500 if starts else 0):
        yield random.choice(sites), Fault(kind, random.choice(starts), random.randrange(6))


def reached(thing: Thing, fault: Fault, night: int) -> bool:
    """A slow fault reaches 3% more things each night."""
    return thing.lot < 0.03 * (night - fault.start + 1)


def spoiled(thing: Thing, site: Site, fault: Fault, night: int) -> Thing:
    match fault.kind:
        case "field vanishes" if site.kind != "window" and fault.variant % 3 == 0:
            return replace(thing, time=None)
        case "field vanishes":
            return replace(thing, price=None)
        case "field fades" if reached(thing, fault, night):
            return replace(thing, price=None)
        case "every title the same":
            return replace(thing, title="Agenda des sorties")
        case "every image the same":
            return replace(thing, image="logo")
        case "dates far off":
            return replace(thing, day=thing.day + (365, -3652, 3652)[fault.variant % 3])
    return thing
