"""Finds where to book: a link, a telephone number or an e-mail address."""

import re
from itertools import islice

from glaneur.capture.words import fold
from glaneur.datasets.events.schema_org import Thing, addresses, stated
from glaneur.extract.page_text import PageText
from glaneur.extract.quotes import Stated

BOOKING = re.compile(
    r"\b(?:reserv(?:er|ez|e ma|ations?|ieren|e now)|billet|tickets?\b|book\b|booking|inscri|register|rsvp|"
    r"anmeld|karten\b|acheter|pour participer)"
)
NOT_FOR_THE_EVENT = re.compile(r"newsletter|lettre d'info|mailing|conditions|tarifs et|gift|cadeau")
CONTACT = re.compile(
    r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|(?:\+\d\d ?|\b0)\d(?:[ .]?\d\d){4}\b|"
    r"\(?\b\d{3}\)?[ ./-]\d{3}[ .-]\d{4}\b"
)
SPELLED_OUT = re.compile(r"https?://[^\s<>]+[\w/]")
VAGUE = re.compile(r"(?:\w+ )?(?:ici|here|hier|lien|link|en ligne|online)\W*|www\.\S+")
REACH = 80


def address(page: PageText, event: Thing) -> Stated | None:
    """Return an offer's address, a link that says "book", or one that follows such a word."""
    here = page.capture.url
    if offered := [url for url in addresses(page, event.get("offers")) if url != here]:
        return stated(offered[0])
    links = {url: words for url, words in page.capture.links.items() if url.partition("#")[0] != here}
    for url, words in links.items():
        if len(words) < 40 and BOOKING.search(fold(words)) and not NOT_FOR_THE_EVENT.search(fold(words)):
            return Stated(url, words)
    for following in _after_booking_words(page):
        if spelled := SPELLED_OUT.search(following):
            return Stated(spelled[0], spelled[0])
        for url, words in links.items():
            if VAGUE.fullmatch(fold(words)) and re.search(rf"\b{re.escape(words)}", following[:REACH]):
                return Stated(url, words)
    return None


def contact(page: PageText) -> Stated | None:
    for following in _after_booking_words(page):
        if (found := CONTACT.search(following)) and found.start() < REACH:
            return Stated(found[0], found[0])
    return None


def _after_booking_words(page: PageText) -> list[str]:
    """Return the rest of each line that speaks of booking, with the next if this one is only a label."""
    texts = []
    for match in islice(BOOKING.finditer(page.folded), 20):
        row = page.row(match.start())
        is_a_label = len(page.lines[row]) < 40 or page.lines[row].endswith(":")
        if not NOT_FOR_THE_EVENT.search(page.after(match.start())):
            texts.append(page.text[match.end() : page.offset(row + 1 + 2 * is_a_label)][:600])
    return texts
