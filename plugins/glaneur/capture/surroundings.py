"""Collects the phrases in which a site may say where it is: logo, tagline, description, menus and host.

A reader that knows the names of towns picks among them. They hold no figure, so that they change seldom.
"""

import re
from collections.abc import Sequence
from itertools import islice
from urllib.parse import urlsplit

from lxml.html import HtmlElement

from glaneur.capture.cues import any_cue
from glaneur.capture.layout import Layout
from glaneur.capture.words import fold, tidy

FIRST, LAST = 10, 20
LONGEST_NAME, LONGEST_PHRASE = 80, 160
BREAK = re.compile(r"[.!?|•·\d\n](?:(?<=[\d\n])| )")
NAME = re.compile(r"[ '’][A-ZÀ-Ý][^\W\d]")
ONE_NAME = re.compile(r"[A-ZÀ-Ý][\w-]+(?:$|,| \()")
# Most entries of a menu have capitals, and only those such as "Venir à Tours" are kept.
LED_NAME = re.compile(r"[ '’](?:(?<= à )|(?<= de )|(?<= d['’])|(?<= in )|(?<=[,>›»] ))[A-ZÀ-Ý]")
LOGO = re.compile(rf"{any_cue('logos')}(?: d[eu] (?:la |l')?)?")
NAMES_A_LOGO = re.compile("logo|brand|site-(?:title|name)")
HOME = re.compile(r"(?:(?:https?:)?(//[^/]+)|\.\.?(?:/\.\.)*)?(/[a-z]{2})?/?(?:index\.\w+)?")
FIRST_LINKS = 15


def logo_words(root: HtmlElement, url: str) -> str:
    """Return the name that the site's logo stands for, in the words that it has for those who cannot see."""
    for link in islice(root.iter("a"), FIRST_LINKS):
        if not _leads_home(link.get("href", ""), url):
            continue
        picture = next(link.iter("img", "svg"), None)
        if picture is None and not NAMES_A_LOGO.search(link.get("class", "")):
            continue
        alt = None if picture is None else picture.get("alt") or picture.get("aria-label")
        spoken = "" if link.find(".//style") is not None else next(filter(str.strip, link.itertext()), "")
        for words in (alt, spoken, link.get("aria-label"), link.get("title")):
            name = tidy(words or "")[:LONGEST_PHRASE]
            for word in reversed(list(LOGO.finditer(fold(name)))):
                name = name[: word.start()] + name[word.end() :]
            # What is left may be the name of a file, or a description of the drawing.
            if (
                2 < len(name := name.strip(" -–|:,()")) <= LONGEST_NAME
                and not name.islower()
                and "_" not in name
            ):
                return name
    return ""


def _leads_home(href: str, url: str) -> bool:
    home = HOME.fullmatch(href) if href else None
    # Another host is a partner's, and another language is behind a flag.
    return bool(home and all(f"{part}/" in f"{url}/" for part in home.groups() if part))


def surroundings(
    layout: Layout, own: set[int], teasers: Sequence[bool], said: Sequence[str], url: str
) -> list[str]:
    """Return the host's name, then phrases of what is `said` in the markup and of the lines around."""
    trails = [one for one in layout.regions if "crumb" in one.classes or "ariane" in one.classes]
    in_trail = {row for one in trails for row in range(one.start, min(one.end, one.start + FIRST))}
    lines = [
        line.text
        for row, line in enumerate(layout.lines)
        if (
            (LED_NAME.search(line.text) or row in in_trail) and not line.level
            if line.linked
            else row not in own and (NAME.search(line.text) or ONE_NAME.match(line.text))
        )
        and not (row in own or teasers[row] or len(line.text) > 2 * LONGEST_PHRASE)
    ]
    lines[FIRST:-LAST] = []
    pieces = (piece.strip(" ,.-–()©:/") for piece in BREAK.split("\n".join([*said, *lines])))
    phrases = [piece for piece in pieces if 2 < len(piece) <= LONGEST_PHRASE and not piece.islower()]
    host = BREAK.split((urlsplit(url).hostname or "").removeprefix("www.").rpartition(".")[0])[0]
    return list(dict.fromkeys(filter(None, [host.strip("-."), *phrases[: 2 * (FIRST + LAST)]])))
