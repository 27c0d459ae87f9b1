"""Scores how much links look like those of documents, by their card, address and place on the page."""

import re
from collections import Counter
from collections.abc import Mapping
from datetime import date
from functools import cache
from statistics import fmean
from urllib.parse import unquote, urlsplit

from lxml.html import HtmlElement

from glaneur.acquire.cards import SHOWN, shown_text
from glaneur.acquire.page import Page
from glaneur.capture.fragment import extent
from glaneur.capture.words import fold, tidy
from glaneur.extract.dates import find_dates
from glaneur.extract.times import find_times

LONGEST_CARD = 3000
LINKS_OF_A_CARD = 3
NAVIGATION_ADDRESS = re.compile(
    r"[/?&=_-](?:categor\w+|kategorie|tags?|genres?|themes?|types?|authors?|auteur|venues?|lieux?|locations?|"
    r"organi[sz]\w+|book(?:ing)?s?|basket|checkout|search|filter|artiste?s?|taxonomy|annuaire)(?:[/=[]|$)"
    r"|[/=](?:19|20)\d\d(?:[/-]\d\d?){1,2}/?(?:index\.html)?$|^[^?]*\?(?:day|date|month|year|jour|mois)="
)
NEWS = re.compile(
    r"(?:news|actualit|/actus?\b|blog|/articles?\b|/posts?\b|presse?\b|aktuell|stories|/shop).*/."
)
SAYS_NEWS = re.compile(r"(?:\w+\W+){0,2}(?:actualites?|actus?|news|blog|articles|aktuelles|noticias)\W*")
SAYS_PAST = re.compile(r"(?:\w+\W+){0,2}(?:passee?s|archives?|(?:past|vergangene)(?: \w+)?)\W*")
MENU = re.compile(r"(?:^|[\s_-])(?:menu|nav|navbar|navigation|breadcrumbs?|dropdown)(?:$|[\s_-])")
FOOTER = re.compile(r"(?:^|[\s_-])footer(?:$|[\s_-])")
ASIDE = re.compile(r"(?:^|\s)(?:sidebar|widget-area)(?:$|\s)|related|similar|recommend|\balso|aussi")
BUYING = re.compile(
    r"\W*(?:buy|book\b|get tickets?|tickets?|billet|reserv|achet|karten|register|rsvp|s'inscri)"
)


def host_of(url: str) -> str:
    return urlsplit(url).netloc.removeprefix("www.")


class PageSignals:
    """Answers questions about the elements of one page. A card is the block around a link."""

    def __init__(self, page: Page, vocabulary: str, today: date) -> None:
        self.page, self.vocabulary, self._today = page, vocabulary, today
        self.language = page.html.get("lang", "").lower()[:2]
        titles = page.select("h1")
        self._whole = {
            *page.select("html, body, main"),
            *(titles[0].iterancestors() if len(titles) == 1 else ()),
        }
        self.text = cache(shown_text)
        self._dated, self._region = cache(self._is_dated), cache(self._region_of)
        self.is_past = cache(self._is_past)
        blocks = [part for heading in page.select("h2, h3") for part in self._news_or_past_under(heading)]
        self.news_or_past = {inner for block in (*blocks, *self._past_tabs()) for inner in block.iter()}
        """All that is in the blocks that are headed as the site's news, or as what is past."""

    def in_site_frame(self, element: HtmlElement) -> bool:
        """Return whether an element is in the site's menus, header or footer."""
        return any(self._region(up) == "frame" for up in element.iterancestors())

    def outside_content(self, element: HtmlElement) -> bool:
        """Return whether an element is outside what the page is about."""
        return element in self.news_or_past or any(map(self._region, (element, *element.iterancestors())))

    def dated_beyond(self, card: HtmlElement) -> bool:
        """Return whether the page's own text gives a date outside a card."""
        inside, words = set(card.iter()), []
        for text in self.page.html.xpath(SHOWN):
            holder = text.getparent().getparent() if text.is_tail else text.getparent()
            if holder is not None and holder not in inside and not self.outside_content(holder):
                words.append(text)
        return bool(find_dates(tidy(" ".join(words)), self.language))

    def may_be_card(self, element: HtmlElement) -> bool:
        """Return whether an element is small enough to be a card, and not half the page."""
        return element not in self._whole and len(self.text(element)) < LONGEST_CARD

    def named(self, links: Mapping[str, HtmlElement]) -> tuple[float, float]:
        """Return the share of the links whose address uses the dataset's words, and whose markup does."""
        markups = (
            " ".join(up.get("class", "") for up in (one, *one.iterancestors())[:5] if up.tag != "body")
            for one in links.values()
        )
        return fmean(self.uses_words(_local(url)) for url in links), fmean(map(self.uses_words, markups))

    def uses_words(self, text: str) -> bool:
        """Return whether a text holds a word of the dataset's vocabulary."""
        return bool(re.search(self.vocabulary, fold(text)))

    def quality(self, links: Mapping[str, HtmlElement], cards: list[HtmlElement]) -> float:
        """Return a mark from 0 to 1 for a group's links, one for each address."""
        texts = [self.text(card)[:LONGEST_CARD] or " ".join(card.xpath(".//img/@alt")) for card in cards]
        in_address, in_markup = self.named(links)
        pictured = fmean(
            bool(card.xpath("descendant-or-self::*[self::img or self::h2 or self::h3 or self::h4]"))
            for card in cards
        )
        worded = fmean(min(len(re.findall(r"[^\W\d]{2,}", text)) / 3, 1) ** 2 for text in texts)
        varied = len({re.sub(r"[\d\W]+", "", text) for text in texts}) / len(texts)
        quality = (
            0.45 * fmean(map(self.date_score, cards)) + 0.2 * in_address + 0.1 * in_markup + 0.25 * pictured
        )
        quality *= (0.4 + 0.6 * worded) * (0.6 + 0.4 * varied)
        # The cards of one list are built alike.
        builds = Counter((card.tag, len(list(card.iterancestors()))) for card in cards)
        quality *= 0.5 + 0.5 * sum(count for count in builds.values() if count > 1) / len(cards)
        for cost, found in (
            (0.85, map(self.in_site_frame, links.values())),
            (0.5, (any(self._region(up) == "aside" for up in one.iterancestors()) for one in links.values())),
            (0.6, (self._is_navigation(url, one) for url, one in links.items())),
            (0.5, (bool(NEWS.search(_local(url))) for url in links)),
            (0.6, (one in self.news_or_past for one in links.values())),
            (0.45, (host_of(url) != host_of(self.page.url) for url in links)),
            (0.3, (bool(BUYING.match(fold(self.text(one)))) for one in links.values())),
        ):
            quality *= 1 - cost * fmean(found)
        return quality

    def _is_navigation(self, url: str, link: HtmlElement) -> bool:
        """Return whether a link leads to a category, a venue, a day or the like.

        A festival's shows may be at /artiste/…, but then the link is the whole dated card.
        """
        is_card = link.xpath(".//h2 | .//h3 | .//h4") and self._dated(link)
        return bool(NAVIGATION_ADDRESS.search(_local(url))) and not is_card

    def _past_tabs(self) -> list[HtmlElement]:
        tabs = self.page.select('a[href^="#"], [aria-controls]')
        names = {
            tab.get("aria-controls") or tab.get("href", "")[1:]
            for tab in tabs
            if SAYS_PAST.fullmatch(fold(self.text(tab)))
        }
        return [pane for pane in self.page.select("[id]") if pane.get("id") in names]

    def _news_or_past_under(self, heading: HtmlElement) -> list[HtmlElement]:
        words = fold(self.text(heading))
        is_news = SAYS_NEWS.fullmatch(words) and not self.uses_words(words)
        # "Les nuits passées" may be the title of a show.
        is_past = SAYS_PAST.fullmatch(words) and not heading.xpath(".//a | ancestor::a")
        if not (is_news or is_past):
            return []
        # A heading is often wrapped, alone or with a link to all the news.
        for holder in (heading, *heading.iterancestors()):
            if holder in self._whole or len(holder.xpath(".//h2[not(.//a)]")) > 1:
                break
            if sum(len(list(part.iter("a"))) for part in extent(holder)) > 1:
                return list(extent(holder))
        return []

    def _is_menu(self, element: HtmlElement, marks: str) -> bool:
        """Return whether an element is a menu: little but undated links. Some themes call any list one."""
        if not MENU.search(marks):
            return False
        links = list(element.iter("a"))
        bare = 2 * sum(len(self.text(link)) for link in links) >= len(self.text(element))
        return bare and 2 * sum(map(self._dated, links)) <= len(links)

    def date_score(self, card: HtmlElement) -> float:
        """Return 1 for a card with a date, less for a date beside it or only an hour, and else 0."""
        if self._dated(card):
            return 1
        # A flat list gives the date beside the link. One that is grouped by day gives only the hour.
        parent = card.getparent()
        beside = (card.getnext(), card.getprevious(), None if parent is None else parent.getprevious())
        if any(one is not None and one.find(".//a") is None and self._dated(one) for one in beside):
            return 0.8
        return 0.6 * bool(find_times(self.text(card)[:LONGEST_CARD]))

    def _is_past(self, card: HtmlElement) -> bool:
        """Return whether all of a card's dates are past. One with no year never is."""
        ends = [one.until or one for one in find_dates(self.text(card)[:LONGEST_CARD], self.language)]
        today = self._today.timetuple()[:3]
        return bool(ends) and all(end.year and (end.year, end.month, end.day) < today for end in ends)

    def _is_dated(self, element: HtmlElement) -> bool:
        words = f"{self.text(element)[:LONGEST_CARD]} {element.tail or ''}"
        return element.find(".//time[@datetime]") is not None or bool(find_dates(words, self.language))

    def _region_of(self, element: HtmlElement) -> str | None:
        marks = f"{element.get('class', '')} {element.get('id', '')}".lower()
        if element.tag == "nav":
            return "frame"
        if element.tag in ("header", "footer") or FOOTER.search(marks) or self._is_menu(element, marks):
            # A card may have a header or a footer of its own.
            own = len(element.findall(".//a")) <= LINKS_OF_A_CARD or element.xpath("ancestor::article")
            region = None if own else "frame"
        else:
            region = "aside" if element.tag == "aside" or ASIDE.search(marks) else None
        # A wrapper of the whole page is often named for the menu or the sidebar that it makes room for.
        return (
            None
            if region
            and (
                element.tag in ("body", "html") or element.xpath(".//main | .//h1[not(.//a or ancestor::a)]")
            )
            else region
        )


def _local(url: str) -> str:
    return fold(unquote(urlsplit(url)._replace(scheme="", netloc="").geturl()))
