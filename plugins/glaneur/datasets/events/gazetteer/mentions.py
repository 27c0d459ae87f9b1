"""Find the names of towns in a text."""

import re
from dataclasses import dataclass

from glaneur.datasets.events.gazetteer.lookup import LARGE, is_known_in, largest_first
from glaneur.datasets.events.gazetteer.names import ARTICLES, CONTRACTIONS, WORD, name_words, spellings
from glaneur.datasets.events.gazetteer.table import Town, any_key_begins, towns_with_key

# English names its small towns with common words and surnames.
FEWEST_PEOPLE = {"en": LARGE}
HYPHEN = "[-‐‑]"
NEXT_WORD = re.compile(
    rf"(?:(?P<hyphen>{HYPHEN})|[ \xa0\u202f]|['’] ?|(?i:(?<=\bst)|(?<=\bste))\.[ -]?| ?/[ -]?)[^\W_]+"
)
JOINED_BEFORE = re.compile(rf"(?<=[^\W\d]{HYPHEN})")
JOINED_AFTER = re.compile(rf"{HYPHEN}[^\W\d]")
ARTICLE_BEFORE = re.compile(rf"\b({'|'.join([*ARTICLES, *CONTRACTIONS])})[ \xa0'’]\Z", re.I)


@dataclass(frozen=True)
class Mention:
    """A span that is a town's name. That of "au Mans" is "Mans", and its town is Le Mans."""

    start: int
    end: int
    towns: tuple[Town, ...]
    """Largest first."""
    common: bool = False
    """Whether the name is also an ordinary word, a month or a first name, as "Tours" and "Mars" are."""


def find_towns(text: str, language: str = "fr") -> list[Mention]:
    """Return each capitalised, whole, longest span that is a town's name, even if it means something else."""
    language = language[:2].lower()
    mentions: list[Mention] = []
    for word in WORD.finditer(text):
        is_free = not mentions or word.start() >= mentions[-1].end
        opens = is_free and word[0][0].isupper() and not JOINED_BEFORE.match(text, word.start())
        if opens and (mention := _longest(text, word.start(), word.end(), language)):
            mentions.append(mention)
    return mentions


def _longest(text: str, start: int, end: int, language: str) -> Mention | None:
    openings: list[list[str]] = [[]]
    if article := ARTICLE_BEFORE.search(text, max(start - 4, 0), start):
        written = article[1].casefold()
        openings.append([CONTRACTIONS.get(written, written)])
    longest, may_end = None, True
    while True:
        names = [opening + words for opening in openings for words in spellings(text[start:end])]
        names = [words for words in names if any_key_begins("".join(words))]
        if may_end and not JOINED_AFTER.match(text, end) and (towns := _towns(names, language)):
            longest = Mention(start, end, towns, any(language in town.common_in for town in towns))
        following = NEXT_WORD.match(text, end)
        if not names or not following:
            return longest
        end, may_end = following.end(), bool(following["hyphen"]) or not following[0].islower()


def _towns(names: list[list[str]], language: str) -> tuple[Town, ...]:
    """Return the towns of these names, word for word: "La Val" is not Laval."""
    towns = (
        town
        for words in names
        for town in towns_with_key("".join(words))
        if name_words(town.name) == words
        and is_known_in(town, language)
        and town.population >= FEWEST_PEOPLE.get(language, 0)
    )
    return tuple(largest_first(towns))
