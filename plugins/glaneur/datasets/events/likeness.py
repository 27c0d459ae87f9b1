"""Decides whether a row of another system's export and one of our events are the same event."""

from rapidfuzz import fuzz

from glaneur.datasets.comparison import Clues, Comparison, Likeness
from glaneur.datasets.events.aspects import ASPECTS, days, same_place, words
from glaneur.extract.reading import Fields

CLOSE = 85
DOORS_MINUTES = 60


def name(event: Fields) -> str:
    return " ".join(words(event["title"])) or str(event["title"])


def likeness(row: Fields, event: Fields, clues: Clues) -> Likeness | None:
    names = name(row), name(event)
    whole, part = fuzz.token_sort_ratio(*names), fuzz.token_set_ratio(*names)
    (first, last), (our_first, our_last) = days(row), days(event)
    overlap = first <= our_last and our_first <= last
    time, venue, town = _time(row, event), _place(row, event, "venue"), _place(row, event, "city")
    signs = [sign for sign in (time, venue, town) if sign is not None]
    against = signs.count(False)
    score = whole + 200 * (first == our_first) + 100 * (overlap + clues.same_page)
    score += 40 * (signs.count(True) - against) + 20 * (row["start_time"] == event["start_time"])

    if clues.same_page and (overlap or (clues.only_ones and part >= CLOSE)):
        return Likeness(score, sure=time is not False or clues.only_ones_that_day)
    if venue is False and town is False:
        return None
    if not overlap:
        return Likeness(score, sure=False) if whole == 100 and clues.only_ones and not against else None
    if whole == 100:
        return Likeness(score, sure=not against or (against == 1 and clues.only_ones_that_day))
    numbers = [{word for word in one.split() if word.isdigit()} for one in names]
    if part < CLOSE or (numbers[0] - numbers[1] and numbers[1] - numbers[0]) or against > 1:
        return None
    # "Concert" is within many titles, so it takes more than the day to make it one of them.
    if whole < CLOSE and (against or not (venue or time)):
        return None
    return Likeness(score, sure=not against and bool(whole >= CLOSE or (venue and time)))


def _time(one: Fields, other: Fields) -> bool | None:
    clocks = one["start_time"], other["start_time"]
    if not all(clocks):
        return None
    first, second = (int(clock[:2]) * 60 + int(clock[3:]) for clock in clocks)
    return abs(first - second) <= DOORS_MINUTES


def _place(one: Fields, other: Fields, field: str) -> bool | None:
    return same_place(one[field], other[field]) if one[field] and other[field] else None


COMPARISON = Comparison(ASPECTS, name, lambda event: event["start_date"], likeness)
