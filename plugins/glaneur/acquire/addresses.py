"""What makes two addresses the same document, or the same origin."""

import re
from functools import lru_cache
from urllib.parse import urljoin, urlsplit

from w3lib.url import canonicalize_url, url_query_cleaner

from glaneur.store.masking import MASK, mask

MAX_ADDRESS_BYTES = 2000
DEFAULT_PORTS = {"http": 80, "https": 443}
TRACKING = re.compile(
    r"[?&]((?:utm|mtm|pk|hsa)_\w+|at_(?:medium|campaign)|\w*clid|[gw]braid|mc_[ce]id|_g[al]|_hs(?:enc|mi)"
    r"|igshid|srsltid|xtor|phpsessid|jsessionid)=",
    re.IGNORECASE,
)
FEED = "feed:"
PATH_OF_AN_ADDRESS = re.compile(
    r"""\b((?:https?|webcals?)://[^/?#\s"'<>]+)[/?][^\s"<>]*[^\s"'<>.,:;)]""", re.I
)
# Google's mark, a UUID, or a run of letters and digits that is not words followed by a number.
KEY = re.compile(
    r"private-\w+|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<![A-Za-z0-9%])"
    r"(?!(?:[A-Z]?[a-z]*|[a-z]*(?:[A-Z][a-z]{2,})+)[0-9]{0,9}(?![A-Za-z0-9]))[A-Za-z0-9]{8,}"
)
# Not `sessionId` and its like, which are as often a cinema's screening.
SESSION_NAME = r"(?:jsessionid|phpsessid|aspsessionid\w*|cfid|cftoken)"
SESSION_IN_PATH = re.compile(rf";{SESSION_NAME}=[^/?#]*|/\(S\(\w+\)\)", re.I)


def resolve(href: str, base: str = "") -> str | None:
    """Return the absolute web address that a link leads to, or None if it leads to none."""
    try:
        url = urljoin(base, href.strip())
        origin(url)
        return url if len(canonical(url).encode()) <= MAX_ADDRESS_BYTES and "\0" not in url else None
    except ValueError:
        return None


@lru_cache(maxsize=64)
def origin(url: str) -> str:
    """Return scheme://host:port. Raises ValueError unless `url` is an absolute web address."""
    parts = urlsplit(url)
    if parts.scheme not in DEFAULT_PORTS or not parts.hostname:
        raise ValueError("it does not start with http:// or https:// and a host")
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
    return f"{parts.scheme}://{host}:{parts.port or DEFAULT_PORTS[parts.scheme]}"


def host(url: str) -> str:
    """Name the server whose rate is shared: the same for its http and https addresses."""
    return origin(url).partition("://")[2].removesuffix(":80").removesuffix(":443")


@lru_cache(maxsize=64)
def canonical(url: str) -> str:
    """Drop what changes no page: tracking, the order of parameters, and a fragment that is no route."""
    url = SESSION_IN_PATH.sub("", url)
    cleaned = url_query_cleaner(url, TRACKING.findall(url), remove=True, unique=False, keep_fragments=True)
    return canonicalize_url(cleaned, keep_fragments=urlsplit(url).fragment.startswith(("/", "!")))


def comparable(url: str) -> str:
    """Return the form in which an address can be compared with those of fetch rows, which are masked."""
    return mask(canonical(url))


def feed_label(feed_url: str) -> str:
    """Return what stands for the address of an entry that has no page. A feed's path may be its key."""
    parts = urlsplit(feed_url)
    return f"{FEED}{parts.scheme}://{parts.netloc.rpartition('@')[2]}/" if parts.netloc else mask(feed_url)


def base_of(url: str) -> str:
    """Return the address against which a document's relative links are resolved."""
    return url.removeprefix(FEED)


def without_paths(text: str) -> str:
    """Cut every address in a text down to its origin."""
    return PATH_OF_AN_ADDRESS.sub(rf"\1/{MASK}", text)


def without_keys(text: str) -> str:
    """Do so only for the addresses of which a part looks like a key."""
    return PATH_OF_AN_ADDRESS.sub(
        lambda found: f"{found[1]}/{MASK}" if KEY.search(found[0], len(found[1])) else found[0], text
    )


def up_to_key(url: str) -> str | None:
    """Return an address up to the end of the last part of its path that looks like a key, if one does."""
    parts = urlsplit(url)
    ends = [found.end() for found in KEY.finditer(parts.path)]
    return f"{parts.scheme}://{parts.netloc}{parts.path[: ends[-1]]}" if ends else None
