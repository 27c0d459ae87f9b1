"""Finds consent banners, by their names in the markup or by what they say and ask."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from glaneur.capture.abridge import FIGURE
from glaneur.capture.cues import any_cue, cues
from glaneur.capture.layout import Layout, Line, Region
from glaneur.capture.memo import Memo
from glaneur.capture.words import fold

MOST_LINES = 40
"""In a banner that only its words give away."""
LONGEST_BUTTONS = 80
CONTENT = ("html", "body", "main", "article")
VENDOR = re.compile(r"(?<![a-z])(?:cmplz|tarteaucitron|axeptio|didomi|onetrust|orejime|klaro(?![a-z])|cybot)")
SUBJECT = re.compile(r"(?<![a-z])(?:cookie|(?:consent|gdpr|rgpd)(?![a-z]))")
WIDGET = re.compile(r"banner|bandeau|bar|notice|law|consent|popin|overlay|dialog|manager|settings|message")
# Such classes describe a state or a taxonomy, not the element.
MODIFIER = re.compile(r"(?:has|with|no|is|tag|category|cat)[-_]")
TRACKERS, PURPOSES, NOTICES, CHOICES, BUTTONS = (
    re.compile(any_cue(*names))
    for names in (["trackers"], ["purposes"], ["notices"], ["choices"], ["choices", "options"])
)
# Ten times quicker to look for than the pattern.
TRACKER_STEMS = [word.rstrip("*") for word in cues("trackers")]


@dataclass(frozen=True)
class Wording:
    """What a line has of a banner."""

    trackers: bool
    purpose: bool
    asks: bool
    """It is a button that accepts or refuses, or the site's notice in the first person."""
    fits: bool
    dated: bool


def consent_banners(layout: Layout) -> list[Region]:
    """Return the regions that ask for consent, however much of the page's prose they hold."""
    lines = layout.lines
    named = [
        region
        for region in layout.regions
        if (name := _NAMES[region.classes] or _NAMES[region.id])
        and region.tag not in CONTENT
        and _bears_out(name, lines[region.start : min(region.end, region.start + 10 * MOST_LINES)])
    ]
    return named + _unnamed(layout)


def _read_names(names: str) -> str:
    own = [name for name in names.lower().split() if not MODIFIER.match(name)]
    if any(map(VENDOR.search, own)):
        return "vendor"
    about = [name for name in own if SUBJECT.search(name)]
    return "widget" if any(map(WIDGET.search, about)) else "subject" if about else ""


_NAMES = Memo(_read_names)


def _bears_out(name: str, lines: Sequence[Line]) -> bool:
    """Say whether a named region is a banner. It may also wrap the page, or hold a workshop on cookies."""
    if name == "vendor" and not any(line.level == 1 for line in lines):
        return True
    said = [_WORDING[line.text] for line in lines]
    if any(one.dated for one in said) and (name == "subject" or any(line.level == 1 for line in lines)):
        return False
    return any(one.asks for one in said) or (name != "subject" and all(line.level != 1 for line in lines))


def _unnamed(layout: Layout) -> list[Region]:
    """Return the smallest regions that say all that a banner says, and those around that add nothing else."""
    lines = layout.lines
    # A footer's link to the policy is no banner, and most pages have nothing more.
    prose = (row for row, line in enumerate(lines) if len(line.text) - line.linked > 25)
    suspects = [row for row in prose if _mentions_trackers(lines[row].text)]
    if not suspects:
        return []
    near = {row + step for row in suspects for step in range(1 - MOST_LINES, 1)}
    found: list[Region] = []
    around: set[Region | None] = set()
    for region in reversed(layout.regions):
        if region.start not in near or region.end - region.start > MOST_LINES or region.tag in CONTENT:
            continue
        if _is_banner(lines[region.start : region.end], share=1 if region in around else 0.6):
            found.append(region)
            around.add(region)
        if region in around:
            around.add(region.parent)
    return found


def _mentions_trackers(text: str) -> bool:
    return any(map(text.lower().__contains__, TRACKER_STEMS))


def _is_banner(lines: Sequence[Line], share: float) -> bool:
    said = [_WORDING[line.text] for line in lines]
    fitting = sum(len(line.text) for line, one in zip(lines, said, strict=True) if one.fits)
    return (
        any(one.trackers for one in said)
        and any(one.purpose for one in said)
        and any(one.asks for one in said)
        and not any(one.dated for one in said)
        and all(line.level != 1 for line in lines)
        and fitting >= share * sum(len(line.text) for line in lines)
    )


def _read_wording(text: str) -> Wording:
    text = fold(text)
    trackers, purpose = bool(TRACKERS.search(text)), bool(PURPOSES.search(text))
    buttons = len(text) <= LONGEST_BUTTONS and not any(map(str.isalnum, BUTTONS.sub("", text)))
    asks = bool(CHOICES.search(text) if buttons else trackers and NOTICES.search(text))
    return Wording(trackers, purpose, asks, trackers or purpose or buttons, bool(FIGURE.search(text)))


_WORDING = Memo(_read_wording)
