"""Shorten a page for a model: prose goes first, and facts last."""

import re
from collections.abc import Sequence
from itertools import islice

from glaneur.capture.cues import any_cue
from glaneur.capture.words import fold

BUDGET = 1300
CEILING = 2400
MOST_PLACES = 4
GAP = "[…]"
SENTENCE_END = re.compile(r" (?<=[^\W\d]{4}[.!?] )(?=[^\Wa-z])")
DAY_AND_MONTH = (
    r"\d[./]\d\d?[./]|\b(?:[0-3]?\d(?:er|st|nd|rd|th|\.)? (?:jan|f[e]?[bv]|ma[riy]|a[pv]r|ju[inl]|a[ou][ug]|"
    r"sep|o[ck]t|nov|de[cz])|(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)\w{0,6}\.? [0-3]?\d(?!\d))"
)
DATE = re.compile(rf"{DAY_AND_MONTH}|\b\d\d?/\d\d\b|\b\d{{4}}-\d\d-\d\d")
FIGURE = re.compile(
    rf"\d ?(?:[:h]\d\d|h\b|uhr|[ap]\.?m\b|[€$£]|euro?|chf)|[€$£₹] ?\d|\b\d{{5}}\b|{DAY_AND_MONTH}"
)
DIGIT = re.compile(r"\d")
PLACE = re.compile(any_cue("places"))
ADMISSION = re.compile(
    r"\W(?:free|gratuit\w*|libre|frei|kostenlos|tarifs?|tickets?|admission|eintritt|payante?)\b"
)


def states_fact(text: str) -> bool:
    """Say whether it gives a date, a time, a price or a postcode."""
    text = fold(text)
    return bool((DIGIT.search(text) and FIGURE.search(text)) or ADMISSION.search(f" {text}"))


def _places(parts: Sequence[str]) -> list[int]:
    """Return the first short parts that open with a place or its label, each with the next part."""
    short = (index for index, part in enumerate(parts) if len(part) < 80)
    named = islice((index for index in short if PLACE.search(fold(parts[index][:24]))), MOST_PLACES)
    return [at for index in named for at in range(index, min(index + 2, len(parts))) if len(parts[at]) < 80]


def abridge(lines: Sequence[str], heading: int) -> str:
    """Keep the sentences that matter most, in their order, and mark each gap."""
    pieces = [(row, part) for row, line in enumerate(lines) for part in SENTENCE_END.split(line)]
    kept: set[int] = set()
    seen: set[str] = set()
    size = 0
    if sum(map(len, lines)) + len(pieces) <= BUDGET and len({part for _, part in pieces}) == len(pieces):
        return "\n".join(lines)
    facts = [states_fact(part) for _, part in pieces]
    if sum(map(len, lines)) + len(pieces) > BUDGET:
        for index in _places([part for _, part in pieces]):
            facts[index] = True

    def rank(index: int) -> float:
        row = pieces[index][0]
        beside_fact = True in facts[max(index - 2, 0) : index + 3]
        weight = 8 if facts[index] else 1 if len(lines[row]) > 80 else 5 if beside_fact else 2
        return (abs(row - heading) + 4 + index / 4) / weight if row != heading else 0

    for index in sorted(range(len(pieces)), key=rank):
        part = pieces[index][1][:BUDGET]
        repeated = part in seen and (len(part) > 25 or not facts[index])
        if not repeated and size + len(part) <= (CEILING if facts[index] else BUDGET):
            kept.add(index)
            seen.add(part)
            size += len(part) + 1
    rows: dict[int, list[str]] = {}
    last = GAP
    for index, (row, part) in enumerate(pieces):
        if index in kept:
            last = part if len(part) <= BUDGET else f"{part[:BUDGET]} {GAP}"
            rows.setdefault(row, []).append(last)
        elif part not in seen and not last.endswith(GAP):
            last = GAP
            rows.setdefault(row, []).append(GAP)
    return "\n".join(" ".join(parts) for parts in rows.values())
