"""Chooses an event's title, without the date and time that a heading may carry."""

import re
from collections.abc import Iterator

from glaneur.capture.heading import own_title
from glaneur.capture.words import fold, is_same_name, squeeze
from glaneur.datasets.events.ballot import Ballot
from glaneur.datasets.events.context_words import pattern
from glaneur.datasets.events.gazetteer import towns_named
from glaneur.datasets.events.kind import is_a_rubric
from glaneur.datasets.events.schema_org import Thing, stated, text_of
from glaneur.extract.dates import WrittenDate
from glaneur.extract.page_text import PageText
from glaneur.extract.passage import Passage
from glaneur.extract.quotes import Stated
from glaneur.extract.ranking import UNSTATED, Candidate
from glaneur.extract.times import find_times

HEADING = 3.0
SIGNS = " ,:|/·•–—-»!."


def title(passage: Passage, event: Thing, ballot: Ballot) -> Stated | None:
    page, vote = passage.page, None
    if ballot.entry and ballot.entry.title and ballot.hears("title"):
        quote = " ".join((passage.locate(ballot.entry.title) or "").split())
        name = own_title(quote, page.capture.site_name) or quote
        # A play may be named after a day.
        if words := without_schedule(page, name) or (name if ballot.decides("title") else ""):
            vote = Candidate(Stated(words, passage.locate(words) or quote), _score(page, words, 0.5))
        else:
            ballot.misquoted("title")
    # A lesser model often gives the site's name, from the page's title or footer.
    if (
        vote
        and vote.value
        and not ballot.decides("title")
        and vote.value.quote not in page.text[page.offset(page.heading_row - 2) :]
    ):
        vote = None
    # Among several events, the model's split of a line is the only one.
    if vote and not passage.is_whole:
        return vote.value
    options = list(_proposed(passage, event))
    own = max(options, key=lambda one: one.score, default=UNSTATED)
    if (
        vote
        and vote.value
        and own.value
        and own.score > HEADING
        and _rewords(vote.value.value, own.value.value)
    ):
        return own.value
    return ballot.choose("title", options, vote, lambda one, other: is_same_name(one.value, other.value))


def _rewords(quote: str, heading: str) -> bool:
    """Return whether a quote from the text names the same thing as the heading, in other words."""
    telling = [set(re.findall(r"\w{5,}", fold(words))) for words in (quote, heading)]
    return squeeze(quote) not in squeeze(heading) and not telling[0].isdisjoint(telling[1])


def _proposed(passage: Passage, event: Thing) -> Iterator[Candidate[Stated]]:
    page, capture, heading = passage.page, passage.page.capture, passage.heading
    name, tagged = text_of(event.get("name")), own_title(capture.title, capture.site_name)
    if name and without_schedule(page, name) == name:
        yield Candidate(stated(name), 5.5 if squeeze(name) in squeeze(heading) else 0.3)
    is_echoed = squeeze(heading) in squeeze(capture.title)
    below = page.lines[passage.heading_row + 1 : min(passage.heading_row + 5, passage.rows.stop)]
    lines = [
        (heading, HEADING + 1.5 * is_echoed if heading in page.lines else 1.4),
        *([(tagged, 1.2)] if passage.is_whole else []),
    ]
    lines += [(line, 1.0 - 0.1 * row + 0.5 * (line in capture.subheadings)) for row, line in enumerate(below)]
    for line, score in lines:
        may_be_one = len(line) < 250 and (line == heading or line not in capture.places)
        if may_be_one and (words := without_schedule(page, line)):
            yield Candidate(Stated(words, words), _score(page, words, score))


def _score(page: PageText, words: str, score: float) -> float:
    """Lower the score of words that name the site, a part of it, a genre or only a town."""
    folded = fold(words)
    is_a_town = any(town.population > 5000 for town in towns_named(words, page.language))
    is_a_genre = pattern("kind.occasions", "merging.genres", "place.no_names").fullmatch(folded)
    if is_a_rubric(folded) or squeeze(words) == squeeze(page.capture.site_name) or " > " in words:
        return min(0.2, score - 2.5)
    return min(1.1, score - 1) if is_a_town or is_a_genre else score


def without_schedule(page: PageText, line: str) -> str:
    """Drop the date and time that open or close a heading."""

    def is_a_joint(text: str) -> bool:
        return not pattern("context.small_words").sub("", fold(text)).strip(SIGNS)

    dates = [one for one in page.dates_in(line) if not _is_in_the_name(line, one)]
    spans = sorted((one.start, one.end) for found in (dates, find_times(line)) for one in found)
    start, end = 0, len(line)
    for first, last in spans:
        start = max(last, start) if is_a_joint(line[start:first]) else start
    for first, last in reversed(spans):
        end = first if first >= start and is_a_joint(line[last:end]) else end
    words = line[start:end].lstrip(SIGNS.rstrip("!.")) if start else line[:end]
    while end < len(line) and words and is_a_joint(words.rstrip().rpartition(" ")[2]):
        words = words.rstrip().rpartition(" ")[0]
    words = words.rstrip(" ,:|/·•–—-") if end < len(line) else words
    # One small word before a date is a weekday, misspelt or in another language.
    stray = end < len(line) and words.isalpha() and words.islower()
    return words if any(map(str.isalnum, words)) and not stray else ""


def _is_in_the_name(line: str, written: WrittenDate) -> bool:
    """Return whether a date is part of the title, as a day in history or in "Cérémonie du 11 novembre"."""
    if written.year:
        return written.year < 2000
    ends_it = written.end == len(line) and re.search(r" du $", line[: written.start])
    return bool(ends_it) and written.weekday is None and not written.until
