"""Tell a date in figures, such as 14.03, from a time, a price or a fraction."""

import re

from glaneur.extract.date_patterns import ARROW, ARTICLE, AT, UNTIL
from glaneur.extract.vocabulary import any_word

UNIT = re.compile(rf" ?(?:h\b|[ap]m\b|[€$£%](?!\d)|{any_word('written_date.counted')})")
CLOCK_AFTER = re.compile(rf" (?:[-|·/ ]|{AT})*\d\d?(?: ?h|:\d\d)")
ANNOUNCED = re.compile(rf"{ARTICLE} $")
# "10.10 - 11.10" may be hours, so a dash needs a year after it.
OPENS_A_RANGE = re.compile(rf"\s?(?:{ARROW}\s?\d\d?[./]\d\d|{UNTIL}\s?\d\d?[./]\d\d?[./]\d\d)")
CLOSES_A_RANGE = re.compile(rf"\d\s?{ARROW}\s?$")
NUMBER_ABOVE = re.compile(r"(?:^|\n)\d\d?\n$")
NUMBER_BELOW = re.compile(r"\n\d\d?(?:\n|$)")


def means_a_day(match: re.Match[str], has_weekday: bool) -> bool:
    """Return whether the numbers that `Patterns.dates` found are a date."""
    text, start, end = match.string, match.start(), match.end()
    before, separator, padded = text[max(start - 12, 0) : start], match["sep"], len(match["b"]) == 2
    if len(match["y"] or "") < 4 and UNIT.match(text, end):
        return False
    alone = before[-1:] in ("", "\n") and text[end : end + 1] in ("", "\n")
    if "\n" in separator:
        return _is_a_box(match, before, has_weekday, alone)
    if separator == " ":
        return not re.search(r"\d $", before)
    if match["y"]:
        return separator.strip() not in "|·" or (padded and len(match["a"]) == 2)
    if separator not in (".", "/"):
        return has_weekday and match["b"].startswith("0")
    if has_weekday and (padded or separator == "/" or match["dot"]):
        return True
    return padded and bool(
        (len(match["a"]) == 2 and (separator == "/" or alone))
        or (separator == "." and (match["dot"] or CLOCK_AFTER.match(text, end)))
        or ANNOUNCED.search(before)
        or OPENS_A_RANGE.match(text, end)
        or CLOSES_A_RANGE.search(before)
    )


def _is_a_box(match: re.Match[str], before: str, has_weekday: bool, alone: bool) -> bool:
    """Return whether numbers on their own lines are a date, and not a pager or a month's grid."""
    text, end = match.string, match.end()
    if not (text[end : end + 1] in ("", "\n") if has_weekday else alone and len(match["b"]) == 2):
        return False
    if len(match["y"] or "") == 4 or match["sep"] != "\n":
        return True
    counts_up = int(match["b"]) == int(match["a"]) + 1 and not has_weekday
    crowded = NUMBER_ABOVE.search(before) or NUMBER_BELOW.match(text, end)
    return not (counts_up or crowded) and int(match["y"] or 99) > 23
