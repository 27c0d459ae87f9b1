"""Which line is the page's own heading, and which words are only the site's name."""

import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from glaneur.capture.layout import Line
from glaneur.capture.words import squeeze

SEPARATOR = re.compile(r" (?:[-|–—·•»«/>~]|::) ")
LEVEL_WEIGHTS = {1: 3.0, 2: 1.6, 3: 1.0, 4: 0.6, 5: 0.4, 6: 0.4, 0: 0.0}


def site_name(title: str, declared: str, url: str) -> str:
    """Return the end of the title that spells the host, else the name that the page declares."""
    host = squeeze((urlsplit(url).hostname or "").removeprefix("www.").rpartition(".")[0])
    parts = SEPARATOR.split(title)
    for part in (declared, *reversed(parts[1:]), parts[0]):
        words = squeeze(part)
        if len(host) > 3 and len(words) > 3 and (words in host or (host in words and len(words) < len(host) + 12)):
            return part
    return declared


def without_site(title: str, site: str) -> str:
    if not site:
        return title
    name = re.escape(site)
    return re.sub(f"{SEPARATOR.pattern}{name}.*|^{name}{SEPARATOR.pattern}", "", title, flags=re.I)


def find_heading(lines: Sequence[Line], chrome: Sequence[bool], titles: Sequence[str], site: str) -> int | None:
    """Rank lines by their tag, and by how much of the page's titles they repeat."""
    wanted = [words for title in titles if (words := squeeze(without_site(title, site))) not in ("", squeeze(site))]
    best, best_score = None, 0.9
    for index, line in enumerate(lines):
        if len(line.text) > 250 or not (words := squeeze(line.text)):
            continue
        echo = max((_overlap(words, title) for title in wanted), default=0)
        score = LEVEL_WEIGHTS[line.level] + (4 if line.level else 2.2) * echo
        score -= 2.5 * chrome[index] + 0.8 * (line.linked > 0) + 0.5 * index / len(lines)
        if words == squeeze(site):
            score -= 2.4
        if score > best_score:
            best, best_score = index, score
    return best


def _overlap(words: str, title: str) -> float:
    short, long = sorted((words, title), key=len)
    if len(short) < 3 or short not in long:
        return 0
    return (0.6 if long.startswith(short) else 0.2) + 0.4 * len(short) / len(long)
