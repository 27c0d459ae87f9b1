"""Healthy sites: what each publishes, and when. Days are counted from the first night."""

from dataclasses import dataclass, field, replace
from random import Random
from typing import Literal

Kind = Literal["pages", "feed", "window"]
NEVER = 10_000

# A kind of site, and how many things happen there in a day.
SITES: list[tuple[Kind, float]] = [
    *(("pages", rate) for rate in (0.08, 0.1, 0.12, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5, 0.6, 0.8, 1.0)),
    *(("feed", rate) for rate in (0.08, 0.12, 0.25, 0.3, 0.4, 0.6, 0.8, 1.0, 2.0, 3.0)),
    *(("window", rate) for rate in (0.7, 6.0, 15.0)),
]
SYLLABLES = ["ba", "ché", "di", "fo", "gu", "la", "mi", "no", "pra", "ri", "sa", "to", "vé", "zi"]


@dataclass(frozen=True)
class Thing:
    id: int
    title: str
    day: int
    announced: int
    price: int | None
    image: str | None
    time: str | None = "20:30"
    venue: str | None = "Salle des fêtes"
    lot: float = 0
    """Its place in the order in which a slow fault reaches things."""
    dead_link: bool = False
    cancelled: int = NEVER
    edited: int = NEVER
    edit: Literal["title", "date", "price"] = "title"


@dataclass
class Site:
    name: str
    kind: Kind
    rate: float
    page_size: int
    updates_every: int
    clears_every: int | None
    """How often it takes off what is past. With None, only at the launch of a season."""
    sends_etags: bool
    latency: float
    holiday: range
    launch: int = NEVER
    things: list[Thing] = field(default_factory=list)

    def as_on(self, thing: Thing, night: int) -> Thing:
        if night < thing.edited:
            return thing
        if thing.edit == "date":
            return replace(thing, day=thing.day + 7 + int(thing.lot * 120))
        if thing.edit == "price":
            return replace(thing, price=None)
        return replace(thing, title=f"{thing.title} et ses invités")

    def listed(self, night: int) -> list[Thing]:
        if self.kind == "window":
            return [thing for thing in self.things if night - 1 <= thing.announced <= night]
        cleared = night - night % self.clears_every if self.clears_every else -NEVER
        cleared = max(cleared, self.launch) if night >= self.launch else cleared
        things = (self.as_on(one, night) for one in self.things if one.announced <= night < one.cancelled)
        return sorted((one for one in things if one.day >= cleared), key=lambda one: (one.day, one.id))


def make_site(number: int, kind: Kind, rate: float, nights: int, random: Random) -> Site:
    summer = kind != "window" and random.random() < 0.4
    start = random.randrange(15, 75)
    holiday = range(start, start + (random.randint(40, 65) if summer else random.choice([0, 4, 9, 16])))
    site = Site(
        name=f"{kind}_{number}",
        kind=kind,
        rate=rate,
        page_size=random.choice([10, 12, 20] if rate < 2 or kind == "window" else [25, 50]),
        updates_every=1 if kind == "window" else random.choice([1, 1, 1, 7, 7, 14, 30]),
        clears_every=random.choice([1, 1, 1, 1, 7, None]),
        sends_etags=random.random() < 0.6,
        latency=random.uniform(0.1, 1.5),
        holiday=holiday[:4] if kind == "window" else holiday,
        launch=holiday.stop - random.randint(5, 20) if summer else NEVER,
    )
    priced, pictured = random.choice([1, 1, 1, 0.95, 0.95, 0.6, 0]), random.choice([1, 1, 0.9, 0])
    for day in range(-20, nights + 90):
        if day not in site.holiday and not (kind == "window" and day % 7 in (5, 6)):
            for _ in range(poisson(rate * random.lognormvariate(0, 0.4), random)):
                add_things(site, day, priced, pictured, random)
    return site


def poisson(mean: float, random: Random) -> int:
    count, time = 0, random.expovariate(1)
    while time < mean:
        count, time = count + 1, time + random.expovariate(1)
    return count


def add_things(site: Site, day: int, priced: float, pictured: float, random: Random) -> None:
    """Add one thing, or now and then a weekly series with one title, one image and often no price."""
    announced = day + 1 if site.kind == "window" else day - random.randint(12, 75)
    announced -= announced % site.updates_every
    if site.launch < NEVER and day >= site.holiday.stop:
        announced = site.launch if random.random() < 0.85 else max(announced, site.holiday.stop)
    elif announced in site.holiday and site.kind != "window":
        announced = site.holiday.start - 1
    series = site.kind != "window" and random.random() < 0.02
    title = " ".join("".join(random.choices(SYLLABLES, k=3)).capitalize() for _ in range(2))
    price = random.randint(5, 40) if random.random() < (priced / 2 if series else priced) else None
    image = "default" if random.random() < 0.04 else str(len(site.things))
    for week in range(random.randint(3, 7) if series else 1):
        thing = Thing(
            len(site.things),
            title,
            day + 7 * week,
            announced,
            price,
            image if pictured == 1 or random.random() < pictured else None,
            lot=random.random(),
            dead_link=random.random() < 0.01,
        )
        change, moment = random.random(), random.randint(min(announced + 1, day), day)
        if change < 0.03:
            thing = replace(thing, cancelled=moment)
        elif change < 0.12 and site.kind != "window":
            thing = replace(thing, edited=moment, edit=random.choice(["title", "title", "date", "price"]))
        if thing.day not in site.holiday:
            site.things.append(thing)
