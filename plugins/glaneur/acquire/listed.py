"""What a connector yields."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from glaneur.acquire import addresses
from glaneur.errors import ConnectorError
from glaneur.store.masking import mask, storable


@dataclass(frozen=True)
class Link:
    """A document to fetch. Its `key` is the source's own id, or else its canonical address."""

    url: str
    key: str = ""
    format: str = "html"
    content_hash: str | None = field(default=None, compare=False, repr=False)
    """Changes when what the listing says of the document does."""
    declared: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)
    """Fields that the listing states and the document does not, such as when it was published."""

    def __post_init__(self) -> None:
        if addresses.resolve(self.url) is None:
            raise ConnectorError(f"A Link needs an absolute http(s) address, not {mask(self.url)[:200]!r}.")
        object.__setattr__(
            self, "key", checked_key(self.key) if self.key != "" else addresses.canonical(self.url)
        )


@dataclass(frozen=True)
class Entry:
    """A document that is one part of a blob that is already fetched. `Page.entries` makes these."""

    url: str
    key: str
    format: str
    fetch_id: int
    locator: str
    content_hash: str
    provisional: bool = False
    """Whether its key gives way to that of a known document which it resembles."""


def checked_key(key: object) -> str:
    text = storable(str(key)) if isinstance(key, str | int) else ""
    if not 0 < len(text.encode()) <= addresses.MAX_ADDRESS_BYTES:
        raise ConnectorError(f"A key must be a short text or a whole number, not {repr(key)[:80]}.")
    return text
