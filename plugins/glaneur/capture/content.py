"""What goes into a capture, and what comes out, whatever the format."""

from dataclasses import dataclass
from operator import not_
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

# Left out of the JSON when empty, so that a capture stored before the field existed keeps its hash.
IF_SET = Field(exclude_if=not_)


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
    """What a model is shown: the body and the footer, abridged."""
    images: list[str] = []
    """The likeliest illustration first."""
    structured: list[dict[str, Any]] = []
    heading: str = ""
    subheadings: dict[str, int] = {}
    """The headings in the main content that lead to no other page, each with its depth."""
    site_name: str = ""
    language: str = ""
    published: str = ""
    """The day on which the page says that it was posted, as YYYY-MM-DD."""
    body: str = ""
    """The main content, whole, one block a line."""
    footer: str = ""
    """The lines around the main content that give an address or a copyright."""
    surroundings: Annotated[list[str], IF_SET] = []
    """The phrases around the main content that may say where the site is. They hold no figure."""
    places: list[str] = []
    """The words of the main content that its markup calls a place."""
    links: dict[str, str] = {}
    """The main content's addresses, each with its words."""
    position: Annotated[tuple[float, float] | None, IF_SET] = None
    """The latitude and longitude of the one place to which the main content's map or words point."""
    position_evidence: Annotated[str, IF_SET] = ""
    """The words, attributes or part of an address that state the position."""
    poster: Annotated[str, IF_SET] = ""
    """The address of the picture that is the page's only content. `with_poster` reads it."""
    scanned: Annotated[bool, IF_SET] = False
    """Whether some of the text was read from a picture, and so may hold wrong letters or digits."""

    @property
    def shown(self) -> str:
        return f"{self.title}\n{self.text}".strip()

    @property
    def whole(self) -> str:
        """All the text that a quote may come from."""
        return "\n".join(
            (self.body or self.text, self.title, self.site_name, self.footer, *self.surroundings)
        )
