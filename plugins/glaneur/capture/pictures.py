"""Finds the real addresses of a page's pictures, and ranks them as its illustration."""

import re
from collections.abc import Iterable, Sequence
from posixpath import basename
from urllib.parse import unquote, urlsplit

from lxml.html import HtmlElement

from glaneur.capture.markup import absolute
from glaneur.capture.memo import Memo
from glaneur.capture.words import fold, squeeze

MOST = 8
WIDE = 1000
NOWHERE = "https://saved.invalid/"
READABLE = (".png", ".jpg", ".jpeg", ".webp")
SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-image", "src")
SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
FURNITURE = re.compile(
    r"logo|favicon|socialmedia|blason|armoiries|wappen|"
    r"(?<![a-z])(?:icons?|icones?|picto|avatar|gravatar|sprite|spinner|loader|loading|spacer|"
    r"blank|pixel|placeholder|(?:default|defaut|fallback|og.image|share)(?!.*/)|emoji|badge|button|btn|"
    r"flags?|captcha|staticmap|getmap|mapfiles|generic|no.?image|(?:facebook|twitter|instagram|linkedin)(?=\.))(?![a-z])|/(?:themes?|plugins|squelettes)/|\.(?:svg|ico|cur|gif)\b"
)
SIDEBAR = re.compile(r"(?:[a-z]+[-_])?sidebar(?:[-_][a-z]+)?|secondary")
SMALL_STYLE = re.compile(r"(?<![\w-])(?:width|height): ?\d\d?px")
FILE = re.compile(r"([^/=&]+)\.(?:jpe?g|png|webp|avif)\b")
SIZE = re.compile(r"-(?:\d+x\d+|scaled)$")
_IS_A_SIDEBAR = Memo(SIDEBAR.fullmatch)
FEATURED = re.compile(r"post-image|featured|poster|affiche|hero|cover|visuel|event.{0,2}im")


def rank_pictures(
    placed: Iterable[tuple[int, HtmlElement]],
    shared: Iterable[str],
    heading: str,
    base: str,
    is_article: bool = False,
) -> list[str]:
    """Return the pictures' addresses, the likeliest illustration first.

    `placed` gives each picture's distance in lines from the heading; `shared` is from the metadata.
    """
    scores: dict[str, tuple[float, str]] = {}
    telling = re.findall(r"[^\W\d_]{5,}", fold(heading))[:6]
    for distance, element in placed:
        if _small(element) or not (url := absolute(_address(element), base)):
            continue
        names = fold(f"{element.get('class', '')} {element.get('id', '')}")
        if not FURNITURE.search(f"{_path(url)} {names}") and (name := picture_name(url)) not in scores:
            score = 2 - min(abs(distance), 60) / 30 + bool(FEATURED.search(names))
            score += _echoes(telling, f"{element.get('alt', '')} {name}")
            score += _width(element) / WIDE - 0.5 - 1.5 * _in_a_sidebar(element)
            scores[name] = (score, url)
    for address in shared:
        if (url := absolute(address, base)) and not FURNITURE.search(_path(url)):
            # A share image that the page itself does not show is often the same for the whole site.
            score = (
                5
                if picture_name(url) in scores
                else (2.6 if is_article else 1.2) + 2 * _echoes(telling, picture_name(url))
            )
            scores[picture_name(url)] = (score, url)
            break
    return [url for _, url in sorted(scores.values(), key=lambda scored: -scored[0])[:MOST]]


def poster_address(placed: Sequence[tuple[int, HtmlElement]], heading: str, base: str) -> str:
    """Return the address of the likeliest picture, at the largest size that the page offers.

    It is a relative one for a saved page that has no address.
    """
    base = base or NOWHERE
    if not (ranked := rank_pictures(placed, [], heading, base)):
        return ""
    element = next(one for _, one in placed if absolute(_address(one), base) == ranked[0])
    links = (absolute(link.get("href"), base) for link in element.iterancestors("a"))
    enlarged = next((url for url in links if url and _path(url).endswith(READABLE)), None)
    return (enlarged or absolute(_largest(element), base) or ranked[0]).removeprefix(NOWHERE)


def _address(element: HtmlElement) -> str | None:
    if element.tag != "img":
        found = re.search(r"""url\(\s*['"]?([^'")]+)""", element.get("style", ""))
        return found[1] if found else None
    given = (element.get(name, "").strip() for name in SOURCES)
    address = next((one for one in given if one and not one.startswith("data:")), None)
    # A lazy picture's `src` may be a stand-in, with the real one in its set.
    if address and not FURNITURE.search(fold(address)):
        return address
    return _largest(element) or address


def _largest(element: HtmlElement) -> str | None:
    sets = " ".join(filter(None, map(element.get, SOURCE_SETS)))
    sizes = re.findall(r"(?<!\S),?(\S+)\s+(\d{1,5})(?:\.\d+)?[wx]\b", re.sub(r"(?<=\d[wx]),", " ", sets))
    return max(sizes, key=lambda size: int(size[1]))[0] if sizes else None


def _small(element: HtmlElement) -> bool:
    sizes = (element.get(name, "").removesuffix("px") for name in ("width", "height"))
    small = any(size.isdecimal() and len(size) < 3 for size in sizes)
    return small or bool(SMALL_STYLE.search(element.get("style", "")))


def _width(element: HtmlElement) -> int:
    declared = re.fullmatch(r"\d{3,5}", element.get("width", ""))
    return min(int(declared[0]), WIDE) if declared else WIDE // 2


def _in_a_sidebar(element: HtmlElement) -> bool:
    names = (one.get(b"id") or one.get(b"class") for one in element.iterancestors())
    return any(map(_IS_A_SIDEBAR.__getitem__, filter(None, names)))


def _path(url: str) -> str:
    return fold(unquote(urlsplit(url).path))


def picture_name(url: str) -> str:
    """Name a picture whatever the size that it is served in."""
    in_query = "?" in url and FILE.search(fold(unquote(urlsplit(url).query)))
    stem, _, suffix = basename(_path(url).rstrip("/")).partition(".")
    return SIZE.sub("", in_query[1] if in_query else stem if stem and suffix else url)


def _echoes(telling: list[str], words: str) -> bool:
    return any(map(squeeze(words).__contains__, telling))
