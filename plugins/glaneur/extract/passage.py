"""The lines of a page that speak of one thing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Self

from glaneur.capture.words import locate, occurrences
from glaneur.extract.amounts import Amount
from glaneur.extract.dates import WrittenDate
from glaneur.extract.lines import between
from glaneur.extract.page_text import PageText
from glaneur.extract.times import WrittenTime

MOST_OCCURRENCES = 12
FURTHER_ROWS = 100


@dataclass(frozen=True)
class Passage:
    page: PageText
    rows: range
    heading_row: int

    @classmethod
    def whole(cls, page: PageText) -> Self:
        return cls(page, range(len(page.lines)), page.heading_row)

    @property
    def is_whole(self) -> bool:
        return len(self.rows) == len(self.page.lines)

    @property
    def start(self) -> int:
        return self.page.offset(self.rows.start)

    @property
    def end(self) -> int:
        return self.page.offset(self.rows.stop)

    @property
    def heading(self) -> str:
        return self.page.capture.heading if self.is_whole else self.page.lines[self.heading_row]

    @cached_property
    def dates(self) -> Sequence[WrittenDate]:
        return between(self.page.dates, self.start, self.end)

    @cached_property
    def times(self) -> Sequence[WrittenTime]:
        return between(self.page.times, self.start, self.end)

    @cached_property
    def amounts(self) -> Sequence[Amount]:
        return between(self.page.amounts, self.start, self.end)

    @property
    def onwards(self) -> "Passage":
        """These lines and the next few dozen, where an event's later dates may stand."""
        stop = min(self.rows.stop + FURTHER_ROWS, len(self.page.lines))
        return Passage(self.page, range(self.rows.start, stop), self.heading_row)

    def locate(self, quote: str) -> str | None:
        """Return the page's spelling of a quote, looked for in these lines first."""
        return locate(quote, self.page.text[self.start : self.end]) or self.page.locate(quote)

    def spans(self, quote: str) -> Iterator[tuple[int, int]]:
        """Yield the first places where a quote stands, as offsets in the page."""
        found = occurrences(quote, self.page.folded, self.start, self.end)
        return (one.span() for one in islice(found, MOST_OCCURRENCES))
