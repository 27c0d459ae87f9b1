"""Chooses an event's venue and town, and gives them their address."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from glaneur.capture.words import fold, is_same_name, squeeze
from glaneur.datasets.events import towns, venues
from glaneur.datasets.events.addresses import find_address, town_key
from glaneur.datasets.events.ballot import DISPUTED, Ballot
from glaneur.datasets.events.context_words import pattern
from glaneur.datasets.events.entries import Entry
from glaneur.datasets.events.gazetteer import towns_anywhere
from glaneur.datasets.events.home import AN_ORGANISER, Home
from glaneur.extract.passage import Passage
from glaneur.extract.quotes import Stated
from glaneur.extract.ranking import LIKELY, UNSTATED, Candidate
from glaneur.language import _

Place = dict[str, Stated]
Span = tuple[int, int]
MARKED_UP = 5.0
ELSEWHERE = -2.0
"""The score of a name that stands only outside the event's lines, such as in the page's title."""


@dataclass(frozen=True)
class Name:
    stated: Stated
    span: Span | None = None


def place(passage: Passage, date_row: int, marked: Place, home: Home, ballot: Ballot) -> Place:
    """Return the place's fields. `marked` are those of the structured data."""
    page = passage.page
    venue = _venue(passage, date_row, marked, home, ballot)
    is_marked = "venue" not in marked or (venue and same_venue(venue, Name(marked["venue"])))
    at_home = bool(venue and "venue" in home.place and same_venue(venue, Name(home.place["venue"])))
    town = _town(passage, date_row, venue, marked if is_marked else {}, home, at_home, ballot)
    if page.capture.scanned and town and town.span and not towns_anywhere(town.stated.value):
        ballot.doubt("city", _("it was read from a picture, and no town has this name"))
    found: Place = {}
    sources = [home.place if at_home else {}, *(_address_at(passage, one) for one in (town, venue))]
    for source in (*sources, marked if is_marked else {}):
        # A street, a postcode and a position go with their own town only.
        if not town or "city" not in source or _same_town(town, Name(source["city"])):
            found |= {name: one for name, one in source.items() if name not in ("venue", "city")}
    if (position := page.capture.position) and passage.is_whole and "latitude" not in found:
        evidence = page.capture.position_evidence
        for name, degrees in zip(("latitude", "longitude"), position, strict=True):
            found[name] = Stated(degrees, evidence, "text" if evidence in page.text else "structured")
    return found | {name: one.stated for name, one in (("venue", venue), ("city", town)) if one}


def same_venue(one: Name, other: Name) -> bool:
    return is_same_name(one.stated.value, other.stated.value)


def _same_town(one: Name, other: Name) -> bool:
    short, long = sorted((town_key(name.stated.value) for name in (one, other)), key=len)
    return short in long and len(long) - len(short) < 4


def _venue(passage: Passage, date_row: int, marked: Place, home: Home, ballot: Ballot) -> Name | None:
    page = passage.page

    def score(span: Span) -> float:
        return venues.score(passage, *span, date_row)

    options = [_named(passage, span, score) for span in dict.fromkeys(venues.proposed(passage, date_row))]
    if "venue" in marked and venues.is_a_name(page, venues.name_in(marked["venue"].value, page.language)):
        name = marked["venue"].value
        # Markup often holds the whole address as the name.
        name = venues.name_in(name, page.language) if find_address(name) else name
        shown = _best(passage, name, score)
        span = shown.value.span if shown and shown.value else None
        options.append(
            Candidate(Name(replace(marked["venue"], value=name), span), MARKED_UP if shown else MARKED_UP / 2)
        )
    if own := home.place.get("venue"):
        options.append(Candidate(Name(own), home.venue_score))
    vote = None
    if ballot.entry and ballot.hears("venue"):
        name = _quoted_venue(passage, ballot.entry, ballot.decides("venue"))
        vote = _best(passage, name, score) if name else UNSTATED
        if not vote:
            ballot.misquoted("venue")
        vote = _unless_unseen(vote, marked.get("venue"), own)

    def agree(one: Name, other: Name) -> bool:
        # A room and its building stand on one line, and either is right.
        if same_venue(one, other) or not (one.span and other.span):
            return same_venue(one, other)
        return page.row(one.span[0]) == page.row(other.span[0]) and abs(one.span[0] - other.span[0]) < 60

    vote = _unless_by_habit("venue", vote, own, options, ballot)
    chosen = ballot.choose("venue", options, vote, agree)
    return Name(own) if own and _is_a_room(chosen) and passage.is_whole and home.venue_score > 0 else chosen


def _quoted_venue(passage: Passage, entry: Entry, is_capable: bool) -> str | None:
    """Return the name in a model's quote: the building rather than its room, and never a street or town."""
    page, pieces = passage.page, list(filter(str.strip, venues.BREAK.split(entry.venue or "")))
    names = [venues.name_in(piece, page.language) for piece in pieces[:3]]
    names = [
        name
        for at, name in enumerate(names)
        if venues.is_a_name(page, name, is_vouched_for=is_capable)
        and squeeze(name) != squeeze(entry.town or "")
        and (not at or venues.names_a_kind(name))
    ]
    return min(names, key=_names_a_room, default=None)


def _is_a_room(venue: Name | None) -> bool:
    return bool(venue and _names_a_room(venue.stated.value))


def _names_a_room(words: str) -> bool:
    name = fold(words)
    rest = pattern("place.room_words", "place.room_sizes").sub("", name)
    return bool(pattern("place.room_words").search(name)) and sum(map(str.isalpha, rest)) < 2


def _town(
    passage: Passage,
    date_row: int,
    venue: Name | None,
    marked: Place,
    home: Home,
    at_home: bool,
    ballot: Ballot,
) -> Name | None:
    def score(span: Span) -> float:
        return towns.score(passage, *span, date_row, venue.span if venue else None)

    options = [_named(passage, span, score) for span in dict.fromkeys(towns.proposed(passage, date_row))]
    if "city" in marked and towns.name_in(passage.page, marked["city"].value):
        options.append(Candidate(Name(marked["city"]), MARKED_UP + 2))
    own = home.place.get("city")
    # A name that gives no kind of place may be a village's or a hill's.
    is_a_building = not venue or venues.names_a_kind(venue.stated.value)
    is_local = bool(
        own and home.is_rooted and is_a_building and not _may_be_away(passage, Name(own), venue, options)
    )
    if own:
        by_default = 1.0 if is_local or _is_a_room(venue) else AN_ORGANISER
        options.append(Candidate(Name(own), 3.0 if at_home else max(home.town_score, by_default)))
    vote = None
    if ballot.entry and ballot.hears("city"):
        name = towns.name_in(passage.page, ballot.entry.town or "")
        vote = _best(passage, name, score) if name else UNSTATED
        # A town that the connector or the structured data gives need not be in the text.
        known = (
            one for one in options if name and one.value and _same_town(one.value, Name(Stated(name, name)))
        )
        if not (vote := vote or next(known, None)):
            ballot.misquoted("city")
        if own and vote and vote.value and not vote.value.span and _same_town(vote.value, Name(own)):
            # A host or a logo may spell it otherwise.
            vote = Candidate(Name(own), vote.score)
        # A model told to quote is slow to carry the site's town over to the event.
        vote = None if vote is UNSTATED and own and (at_home or is_local) else vote
        vote = _unless_unseen(vote, marked.get("city"), own)
    vote = _unless_by_habit("city", vote, own, options, ballot)
    chosen = ballot.choose("city", options, vote, _same_town)
    if chosen and chosen.stated is own and is_local and not vote and venue and not at_home:
        ballot.doubt(
            "city",
            _("it is the site's town, and the venue may be in another"),
            unless=home.town_score > 0 or _is_a_room(venue),
        )
    return chosen


def _may_be_away(passage: Passage, own: Name, venue: Name | None, towns: list[Candidate[Name]]) -> bool:
    """Return whether an event's lines name another town than the site's, or speak of a trip or a call."""
    page = passage.page
    # A hall that is named after a person may share the name with a village.
    hall = venue.stated.value if venue else ""
    rivals = (
        one.value for one in towns if one.value and one.score > (0 if one.value.stated.value in hall else -1)
    )
    return (
        any(not _same_town(one, own) for one in rivals)
        or bool(pattern("place.away").search(page.folded, passage.start, passage.end))
        or any(
            not pattern("day.deadlines", "place.selling").search(page.before(one.start(), 40))
            for one in pattern("place.online").finditer(page.folded, passage.start, passage.end)
        )
    )


def _unless_unseen(vote: Candidate[Name] | None, *known: Stated | None) -> Candidate[Name] | None:
    """Set aside a model's silence on what the connector or the markup gives, since it is shown neither."""
    return None if vote is UNSTATED and any(one and one.source != "text" for one in known) else vote


def _unless_by_habit(
    field: str,
    vote: Candidate[Name] | None,
    own: Stated | None,
    options: list[Candidate[Name]],
    ballot: Ballot,
) -> Candidate[Name] | None:
    """Set aside a lesser model's vote for the site's own place, where the text clearly names another."""
    if not (own and vote and vote.value and same_venue(vote.value, Name(own))) or ballot.decides(field):
        return vote
    best = max(options, key=lambda one: one.score)
    if vote.score <= ELSEWHERE and any(
        one.value and one.value.stated is own and one.score <= AN_ORGANISER for one in options
    ):
        return None
    if not best.value or best.score < LIKELY or same_venue(best.value, vote.value):
        return vote
    ballot.doubt(field, DISPUTED, unless=best.score > 2 * LIKELY or _is_a_room(best.value))
    return None


def _named(passage: Passage, span: Span, score: Callable[[Span], float]) -> Candidate[Name]:
    words = passage.page.text[span[0] : span[1]]
    return Candidate(Name(Stated(" ".join(words.split()), words), span), score(span))


def _best(passage: Passage, quote: str, score: Callable[[Span], float]) -> Candidate[Name] | None:
    """Return a quote at its best mention, or None if the page does not hold it."""
    if not (words := passage.locate(quote)):
        return None
    mentions = (
        _named(passage, span, lambda span: max(score(span), ELSEWHERE)) for span in passage.spans(words)
    )
    outside = Candidate(Name(Stated(" ".join(words.split()), words)), ELSEWHERE)
    return max(mentions, key=lambda one: one.score, default=outside)


def _address_at(passage: Passage, name: Name | None) -> Place:
    """Return the address on a name's line, or on the three that follow it."""
    if not name or not name.span:
        return {}
    page, row = passage.page, passage.page.row(name.span[0])
    start = max(page.offset(row), name.span[0] - 80)
    stop = next((at for at in range(row + 1, row + 4) if venues.is_someone_elses(page, at)), row + 4)
    return find_address(page.text[start : min(page.offset(stop), passage.end, name.span[1] + 200)])
