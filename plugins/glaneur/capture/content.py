"""What goes into a capture, and what comes out, whatever the format."""

from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict


@dataclass(frozen=True)
class Raw:
    """A blob and its address. `locator` picks one entry where the blob is a feed."""

    body: bytes
    url: str
    content_type: str | None = None
    locator: str | None = None


class Capture(BaseModel):
    """A document's main content. It is stored as JSON, and is all that a reader gets of the document."""

    model_config = ConfigDict(frozen=True)

    url: str
    title: str = ""
    text: str = ""
    images: list[str] = []
    structured: list[dict[str, Any]] = []
