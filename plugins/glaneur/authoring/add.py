"""Finds how to list the documents at an address, by trying plans until one works, for `glaneur add`."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from glaneur.acquire.cards import shown_text
from glaneur.acquire.connector import Connector
from glaneur.acquire.discovery import connector_file, load_connector
from glaneur.acquire.listed import Entry, Link
from glaneur.acquire.page import Page
from glaneur.acquire.site import Site
from glaneur.acquire.symptoms import describe_page, symptom
from glaneur.authoring.sample import Sample, take_sample
from glaneur.authoring.survey import feeds, pagination
from glaneur.authoring.survey.page_plans import in_browser, lone_plans, own_plans
from glaneur.authoring.survey.plan import Call, Plan
from glaneur.authoring.trial import Trial
from glaneur.capture.content import Raw
from glaneur.capture.ical import parse_calendar
from glaneur.capture.words import squeeze
from glaneur.datasets.definition import Dataset
from glaneur.errors import BrowserError, GlaneurError, InputError

PAGES_SAMPLED = 10
FEED_COVERAGE = 0.8
NAMED_BY_CALENDAR = 0.3
FEWEST_CHARACTERS = 200
NO_VOCABULARY = "(?!)"


class UnsureError(GlaneurError):
    """No plan worked well enough for a connector to be written."""


@dataclass(frozen=True)
class Proposal:
    """A plan, the connector's source, and what that connector found."""

    plan: Plan
    source: str
    sample: Sample


def name_for(url: str) -> str:
    """Return a site's default name, made from the host alone: a path may hold a feed's key."""
    host = (urlsplit(url).hostname or "").removeprefix("www.")
    name = re.sub(r"\W+", "_", host if host[-1:].isdigit() else host.rpartition(".")[0] or host)
    return name if name[:1].isalpha() else f"site_{name}"


def write_connector(file: Path, source: str) -> None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("x", encoding="utf-8") as stream:
            stream.write(source)
    except OSError as error:
        raise InputError(f"Cannot write {file}: {error.strerror}.") from None


@dataclass
class Survey:
    """The search for a connector for one address."""

    trial: Trial
    url: str
    name: str
    dataset: Dataset
    options: Mapping[str, object] = field(default_factory=dict)
    rejections: list[str] = field(default_factory=list)
    """Why each plan that was tried was given up."""
    in_frame: bool = False

    def __post_init__(self) -> None:
        # A connector's first request may go to a private address. Here a page may have chosen it.
        given = self.trial
        self.trial = Trial(lambda request: given.download(request)[0], given.interval)
        self._site = Site(self.trial.interval, self.trial.download)
        self._words = self.dataset.vocabulary or NO_VOCABULARY

    def propose(self) -> Proposal:
        """Return the first proposal that works, or raise with the reason why each was rejected."""
        if proposal := next(self._proposals(), None):
            return proposal
        reasons = (
            " ".join(dict.fromkeys(self.rejections))
            or f"It shows no list of {self.dataset.name}, and no feed."
        )
        raise UnsureError(
            f"Not sure how to list {self.url}, so nothing was written. {reasons} "
            "Give the address of the list itself, or write the connector by hand."
        )

    def _proposals(self) -> Iterator[Proposal]:
        """Yield the proposals that work, the most reliable kind first."""
        plan = feeds.by_address(self.url, self._site)
        if plan or (plan := feeds.by_content(self._site.get(self.url), self.url, self._words)):
            yield from filter(None, [self._verify(plan)])
            return
        page = self._site.get(self.url)
        plans = self._page_plans(page)
        yield from self._feed_proposals(page, plans)
        yield from self._list_proposals(page, plans, rendered=False)
        shown = self._rendered(page)
        if shown is not page:
            yield from self._list_proposals(shown, self._page_plans(shown), rendered=True)
        yield from self._frame_proposals(shown)
        # Last, since a page may feature one thing above a list that a script or a frame brings.
        lone = lone_plans(page, self.url, self._words, self.trial.interval.end.date())
        yield from self._list_proposals(page, list(lone), rendered=False)
        if found := symptom(shown.html.findtext(".//title") or "", shown_text(shown.html)):
            self.rejections.append(str(describe_page(found)))

    def _rendered(self, page: Page) -> Page:
        """Return the page as a browser shows it, or the same page if it has no script or no browser runs."""
        try:
            return self._site.get(self.url, browser=True) if page.select("script") else page
        except BrowserError as error:
            self.rejections.append(f"Its scripts may fill it in. {error}")
            return page

    def _frame_proposals(self, page: Page) -> Iterator[Proposal]:
        """Yield proposals for the page's frames, unless the page is that of a single document.

        The page of one event may frame the box office's whole programme.
        """
        urls = [] if self.in_frame else feeds.frames(page)
        for url in urls if urls and not self._is_single_document() else ():
            try:
                yield from replace(self, url=url, rejections=[], in_frame=True)._proposals()
                self.rejections.append(f"Its frame, {url}, shows no list.")
            except GlaneurError as error:
                self.rejections.append(f"The list may be in its frame, {url}. {error}")

    def _page_plans(self, page: Page) -> list[Plan]:
        return list(own_plans(page, self.url, self._words, self.trial.interval.end.date()))

    def _feed_proposals(self, page: Page, plans: list[Plan]) -> Iterator[Proposal]:
        """Yield a proposal for each feed that holds what the page shows, not one item or the site's news."""
        listed = next((plan for plan in plans if plan.take.function == "page.links"), None)
        shown: set[str] = set()
        if listed:
            found = page.links(str(listed.take.arguments[0]), match=str(listed.take.options.get("match", "")))
            shown = {link.key for link in found}
        paged = bool(listed and listed.pages and listed.pages.function != "site.get")
        alone = not (listed and listed.sure)
        for plan in feeds.by_markup(page, alone, paged):
            proposal = self._verify(plan, covering=shown, quietly=not plan.options)
            if proposal and (alone or not self._is_another_calendar(proposal.sample, page, len(shown))):
                yield proposal

    def _is_another_calendar(self, sample: Sample, page: Page, shown: int) -> bool:
        """Return whether too few of a calendar's titles are on the page, as with a town's bin days."""
        first = sample.things[0]
        if not (isinstance(first, Entry) and first.format == "ical"):
            return False
        feed, words = self.trial.responses[first.fetch_id], squeeze(shown_text(page.html))
        titles = {squeeze(one.text("SUMMARY")) for one in parse_calendar(Raw(feed.body, feed.url))}
        return sum(words.count(title) for title in titles if title) < shown * NAMED_BY_CALENDAR

    def _list_proposals(self, page: Page, plans: list[Plan], rendered: bool) -> Iterator[Proposal]:
        """Yield a proposal for each plan that works on the page's own list."""
        for plan in plans:
            if not plan.dominant and self._is_single_document():
                self.rejections.append(f"It reads as one of the {self.dataset.name}, and not as their list.")
                return
            # A link to next month may be only a filter of a list that is whole already.
            ways = [plan]
            if plan.pages and plan.pages.function == "site.months":
                ways.append(replace(plan, paging=pagination.UNPAGED, pages=Call("site.get", (self.url,))))
            verified = [
                (one, way) for way in ways if (one := self._verify(in_browser(way) if rendered else way))
            ]
            if verified:
                best = max(
                    verified, key=lambda pair: (len(pair[0].sample.things), not pair[0].sample.failure)
                )
                yield self._with_more_items(*best, page, rendered)

    def _is_single_document(self) -> bool:
        return bool(self.trial.read(Link(self.url), Connector(lambda site: (), 1), self.dataset).records)

    def _with_load_more_request(self, proposal: Proposal, page: Page) -> Proposal | None:
        """Return a proposal that sends the request behind "load more", if that finds more and ends."""
        if not (found := pagination.more_call(page, self.url)):
            return None
        second, call = found
        with suppress(GlaneurError):
            if pointer := pagination.markup_pointer(self._site.get(second).json):
                call = replace(call, options={**call.options, "html": pointer})
        more = self._try_plan(replace(proposal.plan, paging=pagination.NUMBERED, pages=call))
        gains = len(more.sample.things) > len(proposal.sample.things)
        return more if gains and not more.sample.failure else None

    def _with_more_items(self, proposal: Proposal, plan: Plan, page: Page, rendered: bool) -> Proposal:
        """Return a proposal that also requests, clicks or scrolls for more, or the same if none helps."""
        if not (plan.pages and plan.pages.function == "site.get"):
            return proposal
        if not rendered and (called := self._with_load_more_request(proposal, page)):
            return called
        button = pagination.more_button(page, self._words)
        endless = rendered or page.select('[class*="infinite"], [id*="infinite"]')
        if button or endless:
            moved = in_browser(plan, click=button) if button else in_browser(plan, scroll=True)
            try:
                more = self._try_plan(replace(moved, options=proposal.plan.options))
            except BrowserError as error:
                failure = BrowserError(f"It may show more in a browser. {error}")
                return replace(proposal, sample=replace(proposal.sample, failure=failure))
            if len(more.sample.things) > len(proposal.sample.things):
                return more
        return proposal

    def _verify(self, plan: Plan, covering: set[str] | None = None, quietly: bool = False) -> Proposal | None:
        """Try a plan, and return its proposal unless it is rejected. `quietly` keeps no reason."""
        proposal = self._try_plan(plan)
        if plan.pages and self._needs_browser(proposal.sample):
            with suppress(BrowserError):
                proposal = self._try_plan(replace(plan, options={**plan.options, "browser": True}))
        rejection = self._reason_to_reject(plan, proposal.sample, covering)
        self.rejections += [rejection] if rejection and not quietly else []
        return None if rejection else proposal

    def _reason_to_reject(self, plan: Plan, sample: Sample, covering: set[str] | None) -> str | None:
        """Return why a sample does not bear its plan out, or None. A feed must hold most of `covering`."""
        if not sample.things:
            return str(sample.failure or "It lists nothing.")
        read, tried = sum(one.record is not None for one in sample.previews), len(sample.previews)
        linked = isinstance(sample.things[0], Link)
        # Sure links stand even if their pages are out of reach for now.
        if read < (int(not linked) if plan.sure else tried // 2 + 1):
            cause = next(filter(None, (one.error or one.discarded for one in sample.previews)), "")
            return f"Of the first {tried} things that it lists, {read} read as {self.dataset.name}. {cause}"
        if covering is None:
            return None
        own = [one for one in sample.things if not (covering and linked) or one.key in covering]
        return "Its feed holds too little." if len(own) < max(2, len(covering) * FEED_COVERAGE) else None

    def _needs_browser(self, sample: Sample) -> bool:
        """Return whether the documents are pages that only their scripts fill in."""
        first = next(iter(sample.things), None)
        if not (isinstance(first, Link) and all(one.discarded for one in sample.previews)):
            return False
        page = self._site.get(first)
        return bool(page.select("script")) and len(shown_text(page.html)) < FEWEST_CHARACTERS

    def _try_plan(self, plan: Plan) -> Proposal:
        """Load and run the very source that would be written for a plan."""
        source = plan.source(self.name, self.options)
        with TemporaryDirectory() as folder:
            write_connector(connector_file(Path(folder), self.name), source)
            connector = load_connector(Path(folder), self.name)
        return Proposal(plan, source, take_sample(self.trial, connector, self.dataset, PAGES_SAMPLED))
