"""Finds a page's own heading, and tells it from the site's name."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from urllib.parse import urlsplit

from glaneur.capture.layout import Line
from glaneur.capture.words import squeeze

SEPARATOR = re.compile(r" (?:[-|–—·•»«/>~]|::) ")
SEPARATOR_OR_END = re.compile(f"{SEPARATOR.pattern}|$")
BEFORE_SEPARATOR = re.compile(f"(?=({SEPARATOR.pattern}))")
LEVEL_WEIGHTS = {1: 3.0, 2: 1.6, 3: 1.2, 4: 0.6, 5: 0.4, 6: 0.4, 0: 0.0}
LINES_SEARCHED = 1500


def site_name(title: str, declared: str, url: str) -> str:
    """Return the part of the title that spells the host, else the name that the page declares."""
    host = squeeze((urlsplit(url).hostname or "").removeprefix("www.").rpartition(".")[0])
    parts = SEPARATOR.split(title)
    declared = "" if re.fullmatch(r"\S+\.[a-z]{2,}", declared) else SEPARATOR.split(declared)[0]
    matcher = SequenceMatcher(None, b=host)
    for part in (declared, *reversed(parts[1:]), parts[0]):
        matcher.set_seq1(words := squeeze(part))
        shared = sum(run.size for run in matcher.get_matching_blocks() if run.size > 2)
        if shared > 3 and (
            shared == len(words) or (shared > 0.8 * len(host) and len(words) < len(host) + 12)
        ):
            return part
    return declared


def branded(title: str, brands: Sequence[str]) -> str:
    """Return the end of a title that the site's logo, home link or feed repeats."""
    parts, marks = SEPARATOR.split(title), {squeeze(SEPARATOR.split(brand)[0]) for brand in brands}
    return next((part for part in (parts[-1], parts[0]) if len(part) > 3 and squeeze(part) in marks), "")


def signature(title: str, heading: str, footer: Sequence[str]) -> str:
    """Return the end of a title that the footer repeats, or that is left over beside the heading."""
    first, *_, last = SEPARATOR.split(title) * 2
    own = squeeze(heading)
    if first == last or not own:
        return ""
    if squeeze(last) in own:
        return first if squeeze(last) == own else ""
    repeated = any(squeeze(last) in squeeze(line) for line in footer)
    return last if len(last) > 3 and (repeated or squeeze(title) == own + squeeze(last)) else ""


def own_title(title: str, site: str) -> str:
    """Return what a title says besides the site's name."""
    if not site:
        return title
    # No pattern is made of the name: compiling one would take longer than the rest of this module.
    name, lowered = _lower(site), _lower(title)
    if lowered.startswith(name) and (after := SEPARATOR_OR_END.match(title, len(name))):
        title, lowered = title[after.end() :], lowered[after.end() :]
    ends = (
        found.start() for found in BEFORE_SEPARATOR.finditer(title) if lowered.startswith(name, found.end(1))
    )
    return title[: next(ends, None)]


def _lower(text: str) -> str:
    """Put a text in lower case and keep every offset. İ alone would become two characters."""
    return text.replace("İ", "i").lower()


def find_heading(
    lines: Sequence[Line], chrome: Sequence[bool], titles: Sequence[str], site: str
) -> int | None:
    """Rank lines by their tag, and by how much of the page's titles they repeat."""
    wanted = [squeeze(own) for title in titles if (own := own_title(title, site))]
    site = squeeze(site)
    # A menu's entries are half of most pages, and cannot win.
    texts = [
        squeeze(line.text) if line.level or not framed or len(line.text) > 60 else ""
        for line, framed in zip(lines[:LINES_SEARCHED], chrome, strict=False)
    ]
    # Where the text uses the title's words, a small heading that does not is only a section's.
    named = any(
        title in words for title in wanted or [site] * bool(site) for words in texts if len(words) > 60
    )
    titled = " ".join(wanted)
    best, best_score = None, 0.9
    for index, (line, words) in enumerate(zip(lines, texts, strict=False)):
        if not 0 < len(words) < 220 or not (
            line.level or words in titled or any(map(words.__contains__, wanted))
        ):
            continue
        echo = max((_overlap(words, title) for title in wanted), default=0)
        score = LEVEL_WEIGHTS[line.level] + (4 if line.level else 2.2) * echo
        score -= 2.5 * chrome[index] + 0.8 * (line.linked > 0) + 0.3 * index / len(lines)
        score -= 2.4 * (words == site) + 1.0 * (named and not echo)
        if score > best_score:
            best, best_score = index, score
    # With no heading in the markup, a line that is a whole part of the title stands for one.
    parts = {squeeze(part) for title in titles for part in SEPARATOR.split(title)} - {site, ""}
    plain = (index for index, words in enumerate(texts) if words in parts and not lines[index].linked)
    return next((index for index in plain if not chrome[index]), None) if best is None else best


def _overlap(words: str, title: str) -> float:
    short, long = sorted((words, title), key=len)
    if len(short) < 3 or short not in long or len(words) > 3 * len(title) + 20:
        return 0
    return (0.6 if long.startswith(short) else 0.2) + 0.4 * len(short) / len(long)
