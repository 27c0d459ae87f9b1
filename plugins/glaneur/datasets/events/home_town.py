"""Finds the town in which a site says that it is, where it gives no address."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from glaneur.capture.footer import EDITION
from glaneur.capture.heading import SEPARATOR
from glaneur.capture.words import fold, squeeze
from glaneur.datasets.events.context_words import leading, pattern
from glaneur.datasets.events.gazetteer import Mention, find_towns, towns_anywhere
from glaneur.datasets.events.gazetteer.names import town_key
from glaneur.extract.page_text import PageText
from glaneur.extract.quotes import Stated
from glaneur.extract.vocabulary import words

LARGE = 20_000
OFFICIAL = re.compile("^(?:{0})-?|-(?:{0})$".format("|".join(words("place.official_hosts"))))
SERVES, NAMED, SIGNED, MENTIONED = 6, 3, 2, 1
"""The worth of a sign: a town hall's, a town in the site's name or host, beside it or a street, or alone."""


@dataclass(frozen=True)
class Sign:
    town: Stated
    phrase: str
    worth: int


def home_towns(page: PageText) -> list[Sign]:
    """Return the best sign of the town that stands out, or else of two that vie, as mere mentions.

    A site that names many towns, and none above the others, has none.
    """
    by_town: dict[str, list[Sign]] = {}
    for sign in dict.fromkeys([*_written(page), *_in_host(page)]):
        by_town.setdefault(town_key(sign.town.value), []).append(sign)
    totals = (
        (sum(one.worth for one in signs), max(signs, key=lambda one: one.worth)) for signs in by_town.values()
    )
    ranked = sorted(totals, key=lambda one: -one[0])
    if len(ranked) > 1 and ranked[0][0] < 2 * ranked[1][0]:
        is_a_crowd = len(ranked) > 2 and ranked[2][0] == ranked[0][0]
        return [] if is_a_crowd else [replace(sign, worth=MENTIONED) for _total, sign in ranked[:2]]
    return [replace(sign, worth=max(sign.worth, min(total, SIGNED))) for total, sign in ranked[:1]]


def _written(page: PageText) -> Iterator[Sign]:
    capture = page.capture
    names = [capture.site_name, *(one for one in SEPARATOR.split(capture.title)[1:] if one not in page.text)]
    signatures = [*capture.footer.split("\n"), page.lines[-1][:200]]
    for line in dict.fromkeys([*names, *signatures, *capture.surroundings]):
        for town in [] if pattern("place.funding").search(fold(line)) else find_towns(line, page.language):
            before, name = fold(line[: town.start]), line[town.start : town.end]
            official = leading("place.of_a_town").search(before)
            # In the midst of a phrase, a town hall is more often a partner than the site's owner.
            signs_it = line in names or line in signatures or not (official and official.start())
            if (line == capture.site_name and before.endswith(", ")) or (
                signs_it and (official or EDITION.search(before))
            ):
                yield Sign(Stated(name, name), line, SERVES)
            elif line == name and line in signatures[:-1]:
                yield Sign(Stated(name, name), line, SIGNED)
            elif line != signatures[-1] and means_the_town(line, town):
                is_signed = (
                    (squeeze(capture.site_name) or "?") in squeeze(line)
                    or pattern("address.roads", "address.squares").search(before)
                    or pattern("address.after_town").match(fold(line[town.end :]).lstrip(", "))
                )
                worth = NAMED if line in names else SIGNED if is_signed else MENTIONED
                yield Sign(Stated(name, name), line, worth)


def means_the_town(line: str, town: Mention) -> bool:
    """Return whether a name means the town, since most small ones are also a word or a surname."""
    before, after = fold(line[: town.start]), line[town.end :]
    if leading("address.roads", "address.squares", "place.not_there").search(before):
        return False
    if after.startswith(", ") and pattern("address.after_town").match(fold(after[2:])):
        return True
    people = town.towns[0].population
    closes = not re.match(r" [A-ZÀ-Ý]", after)
    is_led = re.search(r"(?:\b(?:a|de|sur|in)|[,>›»/-]) $|\bd'$|\($", before)
    if is_led and closes:
        return not town.common or people > LARGE
    if not before and not after:
        return people > LARGE or "-" in line or (people > LARGE / 10 and not town.common)
    return people > LARGE and not town.common


def _in_host(page: PageText) -> Iterator[Sign]:
    """Yield the town of "mairie-vouvray.fr", "vouvray.fr" or "theatre-tours.fr"."""
    host = urlsplit(page.capture.url).hostname or ""
    for quote in (one for one in page.capture.surroundings[:1] if one in host):
        name = quote.rpartition(".")[2]
        rest = OFFICIAL.sub("", name)
        parts = rest.split("-")
        endings = [rest, re.sub("^de?-?", "", rest), *("-".join(parts[at:]) for at in range(1, len(parts)))]
        for at, ending in enumerate(endings):
            for town in (one for one in towns_anywhere(ending)[:1] if page.language in one.languages):
                is_named = not at and squeeze(page.capture.site_name) == squeeze(town.name)
                if (rest != name and at < 2) or (is_named and page.language not in town.common_in):
                    yield Sign(Stated(town.name, quote), quote, SERVES)
                    return
                if town.population > LARGE and at != 1:
                    yield Sign(Stated(town.name, quote), quote, NAMED)
                    return
