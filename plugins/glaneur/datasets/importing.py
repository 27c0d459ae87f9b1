"""The types through which a dataset reads a file for `glaneur import`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import TYPE_CHECKING, Literal

from glaneur.capture.content import Raw
from glaneur.capture.rows import SHEET_LINES
from glaneur.extract.reading import Context, Fields
from glaneur.messages import Message

if TYPE_CHECKING:
    from glaneur.acquire.listed import Entry
    from glaneur.store.entries import EarlierImport, KnownEntry

Absent = Literal["withdraw", "keep"]
NAMED = 5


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


@dataclass(frozen=True)
class Update:
    """The entries that a file has for one site, and what earlier imports left of that site."""

    entries: Sequence["Entry"]
    context: Context
    today: date
    has_unreadable_rows: bool
    absent: Absent | None
    """What a person says of the documents that the file lacks. None leaves it to the file to show."""
    known: Sequence["KnownEntry"]
    imports: Sequence["EarlierImport"]
    """The newest first."""
    records: Callable[[Sequence[int], Sequence[str]], Iterable[tuple[int, Sequence[Fields]]]]
    """Gives some fields of the last records of some documents, by their ids."""


@dataclass(frozen=True)
class Plan:
    entries: Sequence["Entry"]
    """Those to list, each under its document's key."""
    withdrawn: Sequence[int] = ()
    """The ids of the documents that are to go."""
    notes: Sequence[str] = ()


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
    withheld: dict[str, str] = field(default_factory=dict)
    """By locator, the titles of the entries that are drafts, are private or have been deleted."""
    sheets: Sequence[str] = ()
    plan: Callable[[Update], Plan] | None = None
    """What finds each entry's document, where keys alone do not."""

    def where(self, line: int) -> int | str:
        """Return a line as a person looks for it: with its sheet, if the file has several."""
        sheet, number = divmod(line, SHEET_LINES)
        return f"{number} of sheet {self.sheets[sheet]!r}" if len(self.sheets) > 1 else line


def some(things: Sequence[object]) -> str:
    """Name the first few things, and count the others."""
    rest = f" and {len(things) - NAMED} more" if len(things) > NAMED else ""
    return ", ".join(map(str, things[:NAMED])) + rest


Importer = Callable[[Raw, Context, Conventions], Contents]
