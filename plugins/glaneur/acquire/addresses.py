"""What makes two addresses the same document, or the same origin."""

from urllib.parse import urljoin, urlsplit

from w3lib.url import canonicalize_url, url_query_cleaner

MAX_ADDRESS_BYTES = 2000
DEFAULT_PORTS = {"http": 80, "https": 443}
TRACKING = (
    *(f"utm_{name}" for name in ("source", "medium", "campaign", "term", "content", "id")),
    *("fbclid", "gclid", "msclkid", "mc_cid", "mc_eid", "_ga", "_gl", "PHPSESSID", "jsessionid"),
)


def resolve(href: str, base: str = "") -> str | None:
    """Return the absolute web address that a link leads to, or None if it leads to none."""
    try:
        url = urljoin(base, href.strip())
        origin(url)
        return url if len(canonical(url).encode()) <= MAX_ADDRESS_BYTES and "\0" not in url else None
    except ValueError:
        return None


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


def canonical(url: str) -> str:
    return canonicalize_url(url_query_cleaner(url, TRACKING, remove=True, unique=False))
