"""Find the times of day in a text."""

import re
from dataclasses import dataclass
from datetime import time

from glaneur.capture.words import fold

CLOCK = (
    r"(?P<h{n}>[012]?\d)(?:(?P<colon{n}>:)(?P<m{n}>[0-5]\d)(?::00)?|\.(?P<d{n}>[0-5]\d))?(?!\d)"
    r"(?: ?(?P<half{n}>[ap])\.?m\b\.?| ?(?P<unit{n}>heures?|uhr|hrs?|h)(?![a-z])"
    r"(?: ?(?P<late{n}>[0-5]\d)(?!\d| ?(?:€|euro|ans))(?: ?min\b)?)?)?"
)
TIME = re.compile(
    r"(?<![\w:/€$£+])(?<!\d[.,])(?:(?P<noon>(?<=\ba )midi\b|\bnoon\b)|" + CLOCK.format(n=1) + ")"
    r"(?: ?(?:-|>|»|→|a|to|until|till|bis|jusqu'a) ?" + CLOCK.format(n=2) + r"(?![./]\d))?"
)
ANNOUNCED = re.compile(r"(?:\bum|\bab|\bat|beginn|start|einlass|doors|uhrzeit|time) ?:? ?$")
DURATION_BEFORE = re.compile(
    r"(?:duree|dure|duration|dauer|running time|length|pendant|environ|\ben)\b[^\d]{0,24}$"
)
DURATION_AFTER = re.compile(
    r" ?(?:avant|before|vor\b|de (?:route|marche|spectacle|cours)|environ|/24|sur 24|"
    r"\(?(?:avec|sans) entracte|[€$£%](?!\d))"
)


@dataclass(frozen=True)
class WrittenTime:
    start: int
    end: int
    at: time
    until: time | None = None


def find_times(text: str) -> list[WrittenTime]:
    folded, found, position = fold(text), [], 0
    while match := TIME.search(folded, position):
        written = _written(match)
        found += [written] if written else []
        position = written.end if written else match.end("h1" if match["h1"] else "noon")
    return found


def _written(match: re.Match[str]) -> WrittenTime | None:
    text, before = match.string, match.string[max(match.start() - 40, 0) : match.start()]
    until = _clock(match, 2, match["half2"]) if match["h2"] and _marked(match, 2) else None
    end = match.end() if until else max(match.end(group) for group in match.groupdict() if group[-1] != "2")
    if not until and match["half1"]:
        end += text.startswith(".", end) + 1
    if match["noon"]:
        return WrittenTime(match.start(), end, time(12), until)
    # A bare number is a time only where it shares the unit of its range: "2-4 pm", "19 bis 21 Uhr".
    shares_unit = until and (match["half2"] or (match["unit2"] and int(match["h1"]) < int(match["h2"])))
    if not (_marked(match, 1) or shares_unit or (match["d1"] and ANNOUNCED.search(before))):
        return None
    at = _clock(match, 1, match["half1"] or (match["half2"] if until else None))
    if at and until and not match["half1"] and match["half2"] and at > until:
        at = at.replace(hour=(at.hour + 12) % 24)
    if not at or (not until and (DURATION_BEFORE.search(before) or DURATION_AFTER.match(text, end))):
        return None
    # Alone, "1h30" is far more often a length than the middle of the night.
    if match["unit1"] not in (None, "uhr") and 0 < at.hour < 5 and not before.endswith("a ") and not until:
        return None
    return WrittenTime(match.start(), end, at, until)


def _marked(match: re.Match[str], n: int) -> bool:
    return any(match[f"{group}{n}"] for group in ("colon", "half", "unit"))


def _clock(match: re.Match[str], n: int, half: str | None) -> time | None:
    hour, minute = int(match[f"h{n}"]), int(match[f"m{n}"] or match[f"d{n}"] or match[f"late{n}"] or 0)
    if half and 1 <= hour <= 12:
        hour = hour % 12 + 12 * (half == "p")
    return time(hour % 24, minute) if hour <= 24 else None
