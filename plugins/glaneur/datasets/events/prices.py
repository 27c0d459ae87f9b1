"""Scores what may be the price of entry. "Free" counts only where it is said of everyone's entry."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from glaneur.capture.structured import listed
from glaneur.datasets.events.ballot import Ballot
from glaneur.datasets.events.context_words import leading, pattern
from glaneur.datasets.events.schema_org import Thing, stated, text_of
from glaneur.extract.amounts import Amount
from glaneur.extract.page_text import PageText
from glaneur.extract.passage import FURTHER_ROWS, Passage
from glaneur.extract.quotes import Stated
from glaneur.extract.ranking import UNSTATED, Candidate
from glaneur.language import _

Price = dict[str, Stated]
DEAREST = 5000
FOR_SOME = -3.5
YEAR = re.compile(r" 20\d\d\b")
FREE_IN_A_QUOTE = ("price.free", "price.free_alone", "price.offered")
FREE = pattern("price.free", "price.free_alone")


def price(passage: Passage, event: Thing, several_sittings: bool, ballot: Ballot) -> Price:
    """Return the price fields. The text wins over structured data, which may still name the dollar."""
    page, offered = passage.page, from_offers(event)
    options = [
        *_paid(passage, several_sittings),
        *_free(passage),
        *([Candidate(offered, 0.9)] if offered else []),
    ]
    vote = None
    if ballot.entry and ballot.hears("price_min"):
        vote = _quoted(passage, ballot.entry.price, ballot) if ballot.entry.price else UNSTATED
        vote = None if vote is UNSTATED and offered else vote

    def agree(own: Price, quoted: Price) -> bool:
        # A lesser model often quotes only the first of several prices.
        is_whole = ballot.decides("price_min") or quoted["price_min"].value < quoted["price_max"].value
        highest = own["price_min" if is_whole else "price_max"]
        return bool(own["price_min"].value <= quoted["price_min"].value <= highest.value)

    chosen = ballot.choose("price_min", options, vote, agree) or {}
    if not chosen and not ballot.hears("price_min") and any(one.score > -4 for one in options):
        ballot.doubt("price_min", _("the page speaks of prices, and none is clearly that of entry"))
    same = chosen and "currency" in offered and chosen["price_min"].value == offered["price_min"].value
    unnamed = same and not ("currency" in chosen and chosen["currency"].value)
    return chosen | {"currency": offered["currency"]} if unnamed and page.amounts else chosen


def _score(page: PageText, amount: Amount) -> float:
    before, after = page.before(amount.start, 80), page.after(amount.end)
    if amount.value > DEAREST:
        return -9
    is_other = (
        leading("price.of_other_things").search(YEAR.sub("", before))
        or pattern("price.of_books").search(before[-40:])
        or before.rstrip().endswith("+")
    )
    is_followed = pattern("price.other_things_after").match(after.lstrip())
    is_labelled = pattern("price.labels", "price.entry").search(FREE.sub("", f"{before} {after}"))
    in_a_box = len(page.lines[page.row(amount.start)]) < 60
    return (
        -1.5
        + 3.5 * bool(is_labelled)
        + (1.0 if is_labelled else 2.5) * in_a_box
        - 6 * bool(is_other or is_followed)
    )


def _paid(passage: Passage, several_sittings: bool) -> Iterator[Candidate[Price]]:
    """Yield the first list of prices, which is the page's own. Those far below are of something else."""
    page = passage.page
    scores = {one: _score(page, one) for one in passage.amounts}
    amounts = [one for one in scores if scores[one] > 0]
    timed = {page.row(one.start) for one in passage.times}
    if several_sittings and len(timed - {page.row(one.start) for one in amounts}) > len(timed) / 2:
        # A price on a few rows of a timetable is an offer for those sittings alone.
        amounts = [one for one in amounts if page.row(one.start) not in timed]
    rows = [page.row(one.start) for one in amounts]
    amounts = amounts[: next((i for i, pair in enumerate(pairwise(rows), 1) if pair[1] - pair[0] > 4), None)]
    if amounts:
        # Among the sums of a budget, only one with a label is a price.
        is_a_budget = sum(one.value > DEAREST for one in scores) > 2
        best = max(scores[one] for one in amounts) - 1.5 * is_a_budget
        yield Candidate(_priced(page.text, amounts) | _free_tier(page, amounts[0]), best)
    elif scores:
        doubtful = max(scores, key=scores.__getitem__)
        yield Candidate(_priced(page.text, [doubtful]), min(scores[doubtful], -1))


def _free(passage: Passage) -> Iterator[Candidate[Price]]:
    page = passage.page
    is_paying = pattern("price.paying").search(page.folded, passage.start, passage.end)
    for word in FREE.finditer(page.folded, passage.start, passage.end):
        if word.start() - passage.start < 20_000:
            quote = page.text[word.start() : word.end()]
            yield Candidate(_gratis(quote), _free_score(page, *word.span()) - 3 * bool(is_paying))


def _free_score(page: PageText, start: int, end: int) -> float:
    text = page.folded
    before = re.split(r"[.!;\n]", text[max(start - 40, 0) : start])[-1]
    after = re.split(r"[.!;\n]", text[end : end + 40])[0]
    first, _comma, rest = after.partition(", ")
    after = after if pattern("price.restricting").match(rest) else first
    clause = pattern("price.for_all").sub("", re.sub(r" \w+ 1?\d ans\b$", "", f"{before} {after}"))
    if pattern("price.for_some").search(clause):
        return FOR_SOME
    of_entry = pattern("price.entry").search(f"{page.before(start, 25)} {text[start:end]} {after[:20]}")
    is_apart = not re.search(r"\w ?$", before) and not re.match(r" ?\w", after)
    return 2.5 if of_entry else 0.8 if is_apart or pattern("price.free").match(text, start) else -3


def _quoted(passage: Passage, quote: str, ballot: Ballot) -> Candidate[Price] | None:
    """Check a model's price: each of its amounts, or its word for "free", must be the page's."""
    page, excerpt = passage.page, passage.page.excerpt(quote)
    values = {one.value for one in excerpt.amounts if _score(excerpt, one) > -3}
    word = pattern(*FREE_IN_A_QUOTE).search(excerpt.folded)
    if not values and not word and ballot.decides("price_min"):
        values = {one.value for one in excerpt.amounts}
    for scope in (passage, Passage(page, range(passage.rows.start)[:FURTHER_ROWS], 0), passage.onwards):
        if values and values <= {one.value for one in scope.amounts}:
            scored = sorted(scope.amounts, key=lambda one: _score(page, one))
            amounts = sorted(
                {one.value: one for one in scored if one.value in values}.values(), key=lambda one: one.start
            )
            found = _priced(page.text, amounts) | _free_tier(page, amounts[0])
            return Candidate(found, max(_score(page, one) for one in amounts))
        if not values and word:
            mentions = [*scope.spans(word[0])]
            if best := max(mentions, key=lambda span: _free_score(page, *span), default=None):
                score = _free_score(page, *best)
                # A restriction is a check that no model overrules.
                return Candidate(_gratis(page.text[best[0] : best[1]]), score) if score > FOR_SOME else None
    if values or word or not passage.locate(quote):
        ballot.misquoted("price_min")
        return None
    return UNSTATED


def from_quote(page: PageText, quote: str) -> Price:
    """Read a cell or field that holds only a price."""
    cell = page.excerpt(quote)
    if amounts := [one for one in cell.amounts if _score(cell, one) > -3]:
        return _priced(quote, amounts)
    words = pattern(*FREE_IN_A_QUOTE, "price.free_in_a_cell").finditer(cell.folded)
    return _gratis(quote) if any(_free_score(cell, *word.span()) > FOR_SOME for word in words) else {}


def from_offers(event: Thing) -> Price:
    """Return the price fields that an event's schema.org offers state.

    A price of zero is often a template's default, so it needs the page's word or the explicit flag.
    """
    offers = [offer for offer in listed(event.get("offers")) if isinstance(offer, dict)]
    values = []
    for written in (
        text_of(offer.get(key)) for offer in offers for key in ("price", "lowPrice", "highPrice")
    ):
        with suppress(ValueError):
            values.append(float(written.replace(",", ".")))
    values = [value for value in values if 0 < value <= DEAREST]
    if not values:
        flagged = str(event.get("isAccessibleForFree")).lower() == "true"
        return _gratis("isAccessibleForFree", stated) if flagged else {}
    found = {
        "price_min": stated(min(values)),
        "price_max": stated(max(values)),
        "is_free": stated(False, min(values)),
    }
    currency = text_of(offers, "priceCurrency").upper()
    return found | ({"currency": stated(currency)} if re.fullmatch("[A-Z]{3}", currency) else {})


def _free_tier(page: PageText, first: Amount) -> Price:
    """Return a lowest price of zero where a range starts with "free", as in "Free - $20"."""
    start = page.offset(page.row(first.start))
    word = FREE.match(page.folded, start)
    is_a_range = word and re.fullmatch(r" ?(?:-|to|a) ?", page.folded[word.end() : first.start])
    return {"price_min": Stated(0.0, page.text[start : first.end])} if is_a_range else {}


def _gratis(quote: str, state: Callable[[object, str], Stated] = Stated) -> Price:
    return {"price_min": state(0.0, quote), "price_max": state(0.0, quote), "is_free": state(True, quote)}


def _priced(text: str, amounts: Sequence[Amount]) -> Price:
    paid = [one for one in amounts if one.value] or amounts
    low, high = (pick(paid, key=lambda one: one.value) for pick in (min, max))
    quote = text[low.start : low.end]
    passage = text[text.rfind("\n", 0, amounts[0].start) + 1 : f"{text}\n".find("\n", amounts[-1].end)]
    passage = passage if len(passage) <= 300 else quote
    return {
        "price_min": Stated(low.value, quote),
        "price_max": Stated(high.value, text[high.start : high.end]),
        "currency": Stated(low.currency, quote),
        "is_free": Stated(high.value == 0, quote),
        "price_text": Stated(" ".join(passage.split()), passage),
    }
