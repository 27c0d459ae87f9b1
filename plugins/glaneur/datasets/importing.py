"""The types through which a dataset reads a file for `glaneur import`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from glaneur.capture.content import Raw
from glaneur.extract.reading import Context
from glaneur.messages import Message

if TYPE_CHECKING:
    from glaneur.acquire.listed import Entry


@dataclass(frozen=True)
class Conventions:
    """How a file writes what could be read two ways. None leaves it to the file to show."""

    date_order: Literal["dmy", "mdy"] | None = None
    last_day: Literal["included", "excluded"] | None = None


@dataclass(frozen=True)
class Problem:
    line: int
    message: Message
    source: str = ""
    key: str = ""


@dataclass
class Contents:
    content_type: str
    """Kept with the blob. It holds all that capturing one entry needs to know about the whole file."""
    entries: dict[str, list["Entry"]] = field(default_factory=dict)
    """By the source that they name, or under "" if they name none."""
    origins: dict[str, tuple[int, str]] = field(default_factory=dict)
    """By locator, each entry's line and the id that the file gives it, which may be empty or repeated."""
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


Importer = Callable[[Raw, Context, Conventions], Contents]
