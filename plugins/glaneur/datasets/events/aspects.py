"""What is compared between an event and another system's, and how each value is found on a page."""

import json
import re
from collections.abc import Callable, Iterable
from datetime import date

from glaneur.acquire.page_identity import page_identity
from glaneur.capture.content import Capture
from glaneur.capture.words import fold, locate, squeeze
from glaneur.datasets.comparison import Aspect
from glaneur.datasets.events.prices import FREE
from glaneur.extract.amounts import find_amounts
from glaneur.extract.dates import find_dates
from glaneur.extract.reading import Fields
from glaneur.extract.times import find_times


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", fold(text))


def same_place(one: str, other: str) -> bool:
    """Return whether two names are of one place: "Le Petit Théâtre" is "Petit Théâtre, grande salle"."""
    first, second = (
        {word for word in words(name) if len(word) > 3 or word.isdigit()} for name in (one, other)
    )
    return squeeze(one) == squeeze(other) or bool(first and second and (first <= second or second <= first))


def days(event: Fields) -> tuple[str, str]:
    return event["start_date"], event["end_date"] or event["start_date"]


def _same_days(one: Fields, other: Fields) -> bool:
    """Return whether two events cover the same days. An evening that ends after midnight is no range."""
    gap = date.fromisoformat(days(one)[1]) - date.fromisoformat(days(other)[1])
    overnight = one["end_time"] or other["end_time"]
    return one["start_date"] == other["start_date"] and abs(gap.days) <= bool(overnight)


def _lines(page: Capture) -> list[str]:
    """Return the lines of a page's text, then of its structured data, which is all that an entry has."""
    return [*page.whole.splitlines(), *json.dumps(page.structured, ensure_ascii=False, indent=0).splitlines()]


def _line(lines: Iterable[str], states: Callable[[str], object]) -> str | None:
    return next(filter(states, lines), None)


def _date_passage(event: Fields, page: Capture) -> str | None:
    def line_with(day: date) -> str | None:
        def states(line: str) -> bool:
            ends = (end for one in find_dates(line, page.language) for end in (one, one.until) if end)
            return any(end.in_year(end.year or day.year) == day for end in ends)

        return _line(_lines(page), states)

    lines = [line_with(date.fromisoformat(day)) for day in days(event)]
    return " … ".join(dict.fromkeys(map(str, lines))) if all(lines) else None


def _time_passage(event: Fields, page: Capture) -> str | None:
    return _line(
        _lines(page),
        lambda line: any(f"{one.at:%H:%M}" == event["start_time"] for one in find_times(line)),
    )


def _price(event: Fields) -> str | None:
    if event["price_min"] is None:
        return "free" if event["is_free"] else None
    return f"{event['price_min']:g} {event['currency'] or ''}".strip() if event["price_min"] else "free"


def _price_passage(event: Fields, page: Capture) -> str | None:
    lowest = event["price_min"] or 0
    return _line(
        _lines(page),
        lambda line: (
            any(one.value == lowest for one in find_amounts(line)) or (not lowest and FREE.search(fold(line)))
        ),
    )


def _text(name: str, field: str, agree: Callable[[str, str], bool]) -> Aspect:
    return Aspect(
        name,
        (field,),
        shown=lambda event: event[field],
        agree=lambda one, other: agree(one[field], other[field]),
        passage=lambda event, page: _line(_lines(page), lambda line: locate(event[field], line)),
    )


def _address(name: str, field: str, held: Callable[[Capture], Iterable[str]]) -> Aspect:
    return Aspect(
        name,
        (field,),
        shown=lambda event: event[field],
        agree=lambda one, other: page_identity(one[field]) == page_identity(other[field]),
        passage=lambda event, page: _line(
            held(page), lambda url: page_identity(url) == page_identity(event[field])
        ),
    )


def _alike(one: str, other: str) -> bool:
    return squeeze(one) == squeeze(other)


ASPECTS = (
    _text("title", "title", _alike),
    Aspect(
        "date",
        ("start_date", "end_date", "end_time"),
        lambda event: " to ".join(dict.fromkeys(days(event))),
        _same_days,
        _date_passage,
    ),
    Aspect(
        "time",
        ("start_time",),
        lambda event: event["start_time"],
        lambda one, other: one["start_time"] == other["start_time"],
        _time_passage,
    ),
    _text("venue", "venue", same_place),
    _text("town", "city", _alike),
    Aspect(
        "price",
        ("price_min", "is_free", "currency"),
        _price,
        lambda one, other: (one["price_min"] or 0) == (other["price_min"] or 0),
        _price_passage,
    ),
    _address("booking link", "booking_url", lambda page: page.links),
    _address("image", "image", lambda page: page.images),
)
