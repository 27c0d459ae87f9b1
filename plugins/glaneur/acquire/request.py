"""An HTTP request, and what a browser should do on its page."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class BrowserActions:
    """What a browser does on a page before it is kept."""

    wait: str | None = None
    """The selector of something to wait for."""
    click: str | None = None
    """The selector of a button to click for as long as it is there."""
    scroll: bool = False
    """Whether to scroll down for as long as the page grows."""


@dataclass(frozen=True)
class Request:
    url: str
    method: str = "GET"
    body: bytes | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    render: bool = False
    """Whether the answer is the page as a browser shows it."""
    actions: BrowserActions = BrowserActions()
