"""Look towns up by name or by postcode."""

from collections.abc import Iterable

from glaneur.datasets.events.gazetteer.names import ARTICLES, CONTRACTIONS, bare_name, name_words, spellings
from glaneur.datasets.events.gazetteer.table import (
    Town,
    from_row,
    rows_beginning,
    rows_by_postcode,
    towns_with_key,
)

LARGE = 100_000
"""A town of this size is known in every language."""
KNOWN_WITHOUT_ITS_ARTICLE = 20_000


def towns_named(name: str, language: str = "fr") -> list[Town]:
    """Return the towns of this name that a page in this language may mean, largest first."""
    return [town for town in towns_anywhere(name) if is_known_in(town, language)]


def towns_anywhere(name: str) -> list[Town]:
    """Return the towns of this name in any country, largest first."""
    return largest_first(town for words in spellings(bare_name(name)) if words for town in _spelled(words))


def towns_with_postcode(postcode: str) -> list[Town]:
    """Return the French communes of a postcode, largest first."""
    digits = "".join(postcode.split()).upper().removeprefix("FR-").removeprefix("F-")
    return largest_first(map(from_row, rows_by_postcode().get(digits, ())))


def namesakes(name: str) -> list[Town]:
    """Return all that a name may mean in any country, even as a short form: "Aix" for Aix-les-Bains."""
    towns = towns_anywhere(name)
    if words := name_words(bare_name(name)):
        for start in (words, *([article, *words] for article in ARTICLES)):
            longer = map(from_row, rows_beginning("".join(start)))
            towns += [town for town in longer if name_words(town.name)[: len(start)] == start]
    return largest_first(towns)


def is_known_in(town: Town, language: str) -> bool:
    return language[:2].lower() in town.languages or town.population >= LARGE


def largest_first(towns: Iterable[Town]) -> list[Town]:
    return sorted(dict.fromkeys(towns), key=lambda town: -town.population)


def _spelled(words: list[str]) -> list[Town]:
    if towns := towns_with_key("".join(words)):
        return towns
    if words[0] in CONTRACTIONS:
        return towns_with_key("".join([CONTRACTIONS[words[0]], *words[1:]]))
    # "Havre" and "Ville-aux-Dames" have lost their article, but "Bourg" is only a word.
    towns = [town for article in ARTICLES for town in towns_with_key("".join([article, *words]))]
    return [
        town
        for town in towns
        if name_words(town.name)[1:] == words and (words[1:] or town.population >= KNOWN_WITHOUT_ITS_ARTICLE)
    ]
