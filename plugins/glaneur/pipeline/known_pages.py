"""A site's known pages, and the indexes in which a page at a new address is looked up."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from psycopg.rows import DictRow

from glaneur.acquire.sketch import Sketch, tail
from glaneur.acquire.stamps import changed_stamps, pattern

RAREST_WORDS = 2


@dataclass(frozen=True)
class KnownPage:
    id: int
    address: str
    url: str
    landing: str | None
    first_url: str
    """The one that is published, which keeps its old stamps."""
    declared: Mapping[str, str]
    gone: bool
    absences: int
    upcoming: bool | None
    has_records: bool
    sha256: str | None
    sketch: Sketch | None

    @classmethod
    def of(cls, row: DictRow) -> Self:
        content, title = row.pop("content"), row.pop("title")
        return cls(**row, sketch=Sketch.of(content, title) if content else None)

    def may_be(self, page: Sketch) -> bool:
        """Return whether nothing speaks against it. A file or a JSON document has no name to go by."""
        return not (self.sketch and self.sketch.name and page.name) or self.is_like(page)

    def is_like(self, page: Sketch) -> bool:
        return self.sha256 == page.text or bool(self.sketch and self.sketch.is_about_the_same(page))

    def restamped_in(self, places: Collection[str]) -> bool:
        """Return whether these parts of its address have changed before."""
        return set(places) <= set(changed_stamps(self.first_url, self.url) or ())


class KnownPages:
    def __init__(self, pages: Iterable[KnownPage]) -> None:
        self._by_text: dict[str, list[KnownPage]] = defaultdict(list)
        self._by_tail: dict[str, list[KnownPage]] = defaultdict(list)
        self._by_word: dict[str, list[KnownPage]] = defaultdict(list)
        self._pages = list(pages)
        self._patterns: dict[frozenset[str], Counter[str]] = {}
        for page in self._pages:
            self._by_tail[tail(page.address)].append(page)
            self._by_text[page.sha256 or ""].append(page)
            if page.sketch:
                self._by_text[page.sketch.text].append(page)
                for word in {*page.sketch.name, page.sketch.description} - {""}:
                    self._by_word[word].append(page)

    def __bool__(self) -> bool:
        return bool(self._pages)

    def tell_apart(self, known: KnownPage, places: Collection[str]) -> bool:
        """Return whether these parts of its address are all that another page differs by, as with an id."""
        if (key := frozenset(places)) not in self._patterns:
            self._patterns[key] = Counter(pattern(page.address, key) for page in self._pages)
        return self._patterns[key][pattern(known.address, key)] > 1

    def __iter__(self) -> Iterator[KnownPage]:
        return iter(self._pages)

    def saying(self, page: Sketch) -> Sequence[KnownPage]:
        return self._by_text.get(page.text, ()) if page.text else ()

    def ending_like(self, address: str) -> Sequence[KnownPage]:
        return self._by_tail.get(tail(address), ())

    def alone_ends_like(self, known: KnownPage, address: str) -> bool:
        """Return whether an address has this page's slug, which no other page has."""
        return [one.id for one in self.ending_like(address)[:2]] == [known.id]

    def like(self, page: Sketch) -> list[KnownPage]:
        """Return those of which this may be a later state. Only its rarest words are looked up."""
        holders = (self._by_word.get(word) for word in sorted({*page.name, page.description}))
        rarest = sorted(filter(None, holders), key=len)[:RAREST_WORDS]
        return [
            known
            for known in {one.id: one for some in rarest for one in some}.values()
            if known.is_like(page)
        ]
