"""The places that messages go to, as Apprise addresses. An address is a secret, and is never shown."""

import hashlib
import logging
import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from urllib.parse import unquote

from glaneur.settings import Settings
from glaneur.store.masking import MASK, mask

if TYPE_CHECKING:
    from apprise import NotifyBase

SCHEME = r"[a-zA-Z][a-zA-Z0-9+]{1,15}(?=://)"
TIMEOUT_SECONDS = 120
UNKNOWN_ADDRESS = "Apprise does not know this kind of address, or a part of it is missing."
LEVELS = {"alert": "failure", "reminder": "warning", "recovery": "success"}

# What Apprise logs can quote an address. It is taken from each result instead, and masked.
logging.getLogger("apprise").propagate = False
logging.getLogger("apprise").setLevel(logging.DEBUG)


@dataclass(frozen=True)
class Channel:
    url: str = field(repr=False)
    position: int

    @property
    def key(self) -> str:
        return hashlib.sha256(self.url.encode()).hexdigest()

    @property
    def name(self) -> str:
        """Not even the host is named: for Slack it is a token, and for ntfy the topic."""
        scheme = re.match(SCHEME, self.url)
        return f"channel {self.position} ({scheme[0].lower() if scheme else 'unknown'})"

    def service(self) -> "NotifyBase | None":
        from apprise import Apprise, AppriseAsset

        asset = AppriseAsset(app_id="Glaneur", app_desc="Glaneur", image_url_mask="", image_url_logo="")
        return Apprise.instantiate(self.url, asset=asset)

    def send(self, topic: str, subject: str, text: str, html: str | None) -> str | None:
        """Return why the message was not taken, or None if it was."""
        from apprise import Apprise, NotifyBase, OverflowMode

        if (service := self.service()) is None:
            return UNKNOWN_ADDRESS
        if service.body_maxlen < NotifyBase.body_maxlen and service.overflow_mode == OverflowMode.UPSTREAM:
            service.overflow_mode = OverflowMode.SPLIT
        body, body_format = (html, "html") if html and service.resolve_format() == "html" else (text, "text")
        result = Apprise(service).notify(
            body,
            subject,
            LEVELS.get(topic, "info"),
            body_format,
            timeout=TIMEOUT_SECONDS,
            log_level=logging.DEBUG,
        )
        # Whether the connection or the password was refused is only said among the debugging lines.
        entries = list(result.logs())
        warnings = [entry.message for entry in entries if entry.level in ("WARNING", "ERROR")]
        causes = [
            entry.message.partition(": ")[2]
            for entry in entries
            if entry.message.startswith("Socket Exception")
        ]
        said = ": ".join([*warnings[:1], *causes[:1]]) or "The message was not taken"
        return None if result else f"{self.without_secrets(said).rstrip('.')}."

    def without_secrets(self, text: str) -> str:
        """Any part of the address may be the secret one."""
        parts = re.split(r"[/:@?&=#,]", self.url.partition("://")[2])
        for part in sorted({*parts, *map(unquote, parts)} - {""}, key=len, reverse=True):
            text = re.sub(rf"(?<!\w){re.escape(part)}(?!\w)", MASK, text)
        return " ".join(mask(text).split())[:300]


def configured_channels(settings: Settings) -> list[Channel]:
    """Addresses are separated by spaces or commas, either of which may also stand inside one."""
    written = settings.alert_urls.get_secret_value() if settings.alert_urls else ""
    urls = (url.strip(" \t\r\n,;") for url in re.split(rf"[\s,;](?={SCHEME})", written))
    return [Channel(url, position) for position, url in enumerate(dict.fromkeys(filter(None, urls)), 1)]
