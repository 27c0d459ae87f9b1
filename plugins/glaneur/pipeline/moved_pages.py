"""Decides which document a fetched page is: the one that was asked for, another, or none."""

import hashlib
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from glaneur.acquire import stamps
from glaneur.acquire.addresses import canonical, host
from glaneur.acquire.request import Request
from glaneur.acquire.response import Response
from glaneur.acquire.sketch import Sketch, names_another_day, tail
from glaneur.errors import FetchError, MissingError, WaitError
from glaneur.messages import Message
from glaneur.pipeline.job import Job
from glaneur.pipeline.job.outcomes import NO_ERROR
from glaneur.pipeline.known_pages import KnownPage, KnownPages
from glaneur.pipeline.restamped import content_of_answer, fetch_to_keep
from glaneur.store import readings
from glaneur.store.documents import Document, addresses
from glaneur.store.documents.moves import Move
from glaneur.store.masking import as_json

GENERAL_MOVE = 3
ALIAS_CHECK = timedelta(days=7)


class Answer(NamedTuple):
    landing: str
    sketch: Sketch


class MovedPages:
    """Serves one run's fetches. Unless it `may_merge`, it changes nothing and asks for nothing."""

    def __init__(self, job: Job, ask: Callable[[Request], Response], may_merge: bool) -> None:
        self._job, self._ask, self._may_merge = job, ask, may_merge
        self._answers: dict[int, Answer | None] = {}
        self.moves: list[tuple[str, str]] = []
        """The old and the new address of each document that has moved."""

    @cached_property
    def listed(self) -> set[int]:
        return addresses.listed_ids(self._job.run)

    @cached_property
    def _listed_before(self) -> set[int]:
        return addresses.previously_listed_ids(self._job.run)

    @cached_property
    def _known(self) -> KnownPages:
        return KnownPages(map(KnownPage.of, addresses.recent_pages(self._job.run) if self._may_merge else ()))

    def settle(self, document: Document, response: Response, fetch_id: int) -> Move | None:
        """Return the document's move, or None if it has given its address to the document that it is."""
        landing = canonical(response.url)
        columns = {"fetch_id": fetch_id, "landing": landing, "is_alias": False}
        if document.capture_id and readings.known_parts(self._job.db, [document.id]):
            if landing != canonical(document.link):
                self._refuse_another_page(document, response, landing)
            return Move("fetched", columns)
        if not (same := self._same_as(document, response, landing)):
            return Move("fetched", columns)
        in_use = same.id in self.listed and addresses.can_be_fetched(self._job.db, same.id)
        if self._may_merge and not in_use and self._merge(same, document, response, fetch_id):
            return None
        # Both are listed. The second is looked at now and then, since a copy may become a page of its own.
        reason = as_json(Message("same_page", "It is the same page as {url}.", url=same.url))
        alias = {
            "is_alias": True,
            "landing": same.landing or landing,
            "due_at": datetime.now(UTC) + ALIAS_CHECK,
        }
        discarded = {"discarded_reason": reason, "discarded_by": "fetch"}
        return Move("discarded", columns | NO_ERROR | alias | discarded, {"discarded": 1})

    def _refuse_another_page(self, document: Document, response: Response, landing: str) -> None:
        """Raise if a page that has records was taken down, and now redirects to something else."""
        others = [one for one in self._at(landing, document) if not one.gone]
        if landing == document.landing and not others:
            return
        if not (row := addresses.page_numbered(self._job.run, document.id)):
            return
        own, page = KnownPage.of(row), self._sketch(document, response)
        has_moved = self._may_have_moved(own, landing, page)
        for other in others:
            # A waiting room is nobody's page. Of two documents that share a page, the first there stays.
            came_first = other.address == landing or landing != document.landing or other.id < document.id
            if (other.has_records and came_first and other.may_be(page)) or (
                other.address == landing and not has_moved
            ):
                raise _leads_to_another(document, other.url)
        if landing != document.landing and not (own.sketch and own.sketch.text == page.text):
            for other in self._known.saying(page) if has_moved else self._known.like(page):
                if other.id != own.id and other.has_records and not other.gone:
                    raise _leads_to_another(document, other.url)
            if not has_moved and self._may_merge and document.id not in self.listed:
                raise _leads_to_another(document, response.url)

    def _may_have_moved(self, known: KnownPage, address: str, page: Sketch) -> bool:
        return known.may_be(page) or page.is_hidden or self._known.alone_ends_like(known, address)

    def _same_as(self, document: Document, response: Response, landing: str) -> KnownPage | None:
        """Return the known page that a document with no records is, if any."""
        there = self._at(landing, document)
        if not (there or self._known):
            return None
        page = self._sketch(document, response)
        # Many links may end at one waiting room, but that is not itself listed.
        is_listed = landing == canonical(document.link)
        there = [
            one
            for one in there
            if one.landing
            and (
                one.address == landing
                or (self._may_have_moved(one, landing, page) if is_listed else one.may_be(page))
            )
        ]
        there.sort(key=lambda one: (not one.has_records, one.gone))
        if there and there[0].has_records:
            return there[0]
        return next(self._copies(document, page, landing), None) or next(iter(there), None)

    def _copies(self, document: Document, page: Sketch, landing: str) -> Iterator[KnownPage]:
        """Yield the known pages that say the same, then those whose old address shows a move."""
        address, today = canonical(document.link), datetime.now(UTC).date()

        def may_be(one: KnownPage) -> bool:
            return (
                one.id != document.id
                and (one.id not in self.listed or (one.has_records and not page.is_hidden))
                and one.declared == document.declared
                and not names_another_day(one.address, address, today + timedelta(days=1))
            )

        def rank(one: KnownPage) -> tuple[bool, ...]:
            return one.id in self.listed, not one.has_records, tail(one.address) != tail(address), one.gone

        yield from sorted(filter(may_be, self._known.saying(page)), key=rank)
        suspects = [
            one
            for one in self._known.ending_like(address)
            if one.may_be(page) or self._known.alone_ends_like(one, address)
        ]
        suspects += self._just_left if page.is_hidden else filter(self._has_just_left, self._known.like(page))
        for one in sorted(filter(may_be, suspects), key=rank):
            if one.has_records and self._has_moved(one, document, Answer(landing, page)):
                yield one

    @cached_property
    def _just_left(self) -> list[KnownPage]:
        return list(filter(self._has_just_left, self._known))

    def _has_just_left(self, page: KnownPage) -> bool:
        was_listed = page.id in self._listed_before or page.absences > 0
        return was_listed and not page.gone and page.id not in self.listed

    def _has_moved(self, known: KnownPage, document: Document, new: Answer) -> bool:
        """Ask the old address. Where it is dead, an upcoming page of the same name and slug has moved."""
        is_like = bool(known.upcoming) and (known.is_like(new.sketch) or new.sketch.is_hidden)
        changes = stamps.changed_stamps(known.address, document.link)
        if changes and is_like and self._are_stamps(known, changes):
            return True
        if known.id not in self._answers:
            self._answers[known.id] = self._answer_at(known.url, document)
        same_slug = tail(known.address) == tail(canonical(document.link))
        if new.sketch.is_hidden:
            same_slug = self._known.alone_ends_like(known, canonical(document.link))
        if old := self._answers[known.id]:
            if new.sketch.is_hidden:
                return same_slug or old.landing == canonical(document.link)
            return old.landing == new.landing or old.sketch.text == new.sketch.text != ""
        return is_like and (same_slug or self._is_alone_in_a_general_move(known, new.sketch))

    def _is_alone_in_a_general_move(self, known: KnownPage, page: Sketch) -> bool:
        """Return whether most pages have just left the listing, and only this one of them is like `page`."""
        is_general = len(self._just_left) >= max(GENERAL_MOVE, len(self._listed_before) / 2)
        return is_general and [one.id for one in self._known.like(page) if one.id not in self.listed] == [
            known.id
        ]

    def _are_stamps(self, known: KnownPage, changes: stamps.Changes) -> bool:
        # Another number may be the id of a page that was posted again, until it changes a second time.
        likely = stamps.are_telling(changes, datetime.now(UTC)) or known.restamped_in(changes)
        return likely and not self._known.tell_apart(known, changes)

    def _answer_at(self, url: str, document: Document) -> Answer | None:
        try:
            response = self._ask(
                Request(url, render=self._job.connector.browser and document.format == "html")
            )
        except FetchError as error:
            if isinstance(error, WaitError) and host(url) == host(document.link):
                raise
            return None
        return Answer(canonical(response.url), self._sketch(document, response))

    def _merge(self, known: KnownPage, document: Document, response: Response, fetch_id: int) -> bool:
        job, address = self._job, canonical(document.link)
        changes = stamps.changed_stamps(known.address, address)
        if changes:
            fetch_id = fetch_to_keep(job, known.id, document.format, response, changes) or fetch_id
        if not addresses.take_address(
            job.run,
            known.id,
            document,
            landing=canonical(response.url),
            fetch_id=fetch_id,
            restamped=bool(changes),
            stamps=sorted(changes) if changes and self._are_stamps(known, changes) else None,
        ):
            return False
        self.listed.add(known.id)
        self.moves.append((known.url, document.link))
        return True

    def _at(self, landing: str, besides: Document) -> list[KnownPage]:
        return [
            KnownPage.of(row) for row in addresses.pages_at(self._job.run, landing) if row["id"] != besides.id
        ]

    def _sketch(self, document: Document, response: Response) -> Sketch:
        content = content_of_answer(self._job, document.format, response)
        return Sketch.of(content) if content else Sketch(hashlib.sha256(response.body).hexdigest())


def _leads_to_another(document: Document, target: str) -> MissingError:
    return MissingError(
        Message(
            "redirected_to_another",
            "{url} now leads to the same page as {target}.",
            url=document.url,
            target=target,
        )
    )
