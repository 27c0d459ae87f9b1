"""Revises the rules' draft with a model's checked quotes. Code parses each of them."""

import re
from collections.abc import Mapping

from glaneur.capture.words import fold, squeeze
from glaneur.datasets.events import home, hours, places, presentation, prices, schedule
from glaneur.datasets.events.addresses import TOWN, find_address
from glaneur.datasets.events.draft import Draft
from glaneur.datasets.events.own_date import score
from glaneur.datasets.events.place_names import KIND, LISTED, LOCATIVE, name_in
from glaneur.extract.page_text import PageText
from glaneur.extract.quotes import VERDICT, Answer, Stated
from glaneur.extract.reading import flag
from glaneur.language import _

FIELDS = {"date": "start_date", "time": "start_time", "price": "price_min"}


def revise(page: PageText, draft: Draft, answer: Answer, trusted: frozenset[str]) -> None:
    """Apply a model's answer to the draft.

    A trusted model overrules code, and its null erases code's guesses. Any other only fills gaps.
    """
    quotes = {name: quote for name, quote in answer.quotes.items() if name in trusted}
    erased = (answer.absent & trusted) - draft.sure
    if words := presentation.without_schedule(page, " ".join(quotes.get("title", "").split())):
        draft.title = Stated(words, quotes["title"])
    if "date" in quotes and "date" not in draft.sure and (draft.sittings or VERDICT in trusted):
        _redate(page, draft, quotes["date"])
    if len({one["start_date"].value for one in draft.sittings}) == 1 and "time" not in draft.sure:
        _retime(page, draft, quotes.get("time", ""), "time" in erased)
    _relocate(page, draft, quotes, erased)
    if "price" in quotes or "price" in erased:
        _reprice(page, draft, quotes.get("price", ""))
    draft.doubts += [
        flag(FIELDS.get(name, name), _("the model's quote is not in the page"))
        for name in sorted(trusted - {VERDICT} - answer.absent - answer.quotes.keys())
    ]
    if not trusted:
        _fill_place(page, draft, answer.quotes)


def _redate(page: PageText, draft: Draft, quote: str) -> None:
    """Read the quoted day where it stands in the page, which may add its year, its times and its series."""
    for quoted in page.dates_in(quote)[:1]:
        same_day = (one for one in page.dates if (one.day, one.month) == (quoted.day, quoted.month))
        same = [one for one in same_day if quoted.year in (None, one.year) and not page.is_stamp(one)]
        if same:
            best = max(same, key=lambda one: (bool(one.until) == bool(quoted.until), score(page, one)))
            known = any(one["start_date"].value == str(page.day(best)) for one in draft.sittings)
            if not known or (best.until and len(draft.sittings) == 1):
                draft.sittings = schedule.sittings(page, best) or draft.sittings


def _retime(page: PageText, draft: Draft, quote: str, erased: bool) -> None:
    sitting = draft.sittings[0]
    untimed = {name: one for name, one in sitting.items() if not name.endswith("_time")}
    quoted = page.excerpt(quote)
    if times := hours.starts(quoted, quoted.times):
        # "6:00" quoted from "6:00-9:00 PM" means what it means in the page.
        start = page.text.find(quote) + times[0].start if quote in page.text else -1
        in_page = next((one for one in page.times if one.start == start), None)
        timing = schedule.timing(page.text, in_page) if in_page else schedule.timing(quote, times[0])
        if "start_time" not in sitting or sitting["start_time"].value != timing["start_time"].value:
            draft.sittings = [untimed | timing]
    elif erased:
        draft.sittings = [untimed]


def _relocate(page: PageText, draft: Draft, quotes: dict[str, str], erased: frozenset[str]) -> None:
    known = draft.place.get("venue")
    name = _venue_in(" ".join(quotes.get("venue", "").split()), known)
    if name and not (known and known.source == "structured"):
        same = known and (squeeze(name) in squeeze(known.value) or squeeze(known.value) in squeeze(name))
        draft.place = (draft.place if same or not known else {}) | places.around(page, name)
    elif "venue" in erased:
        draft.place.pop("venue", None)
    if quote := quotes.get("city"):
        town = re.search(TOWN, quote)
        city = find_address(quote).get("city") or (Stated(town[0], quote) if town else None)
        draft.place |= {"city": city} if city else {}


def _venue_in(quote: str, known: Stated | None) -> str | None:
    """Return the venue's name in a quote.

    A quote may hold more than the name: "à la Grange Rouge", or the whole address.
    """
    if known and quote.find(known.value) > len(known.value) / 2:
        return str(known.value)
    introduced = LOCATIVE.search(quote) if quote[:1].islower() and not KIND.match(fold(quote)) else None
    introduced = introduced or (LISTED.search(quote) if quote[:1].islower() else None)
    return introduced["name"] if introduced else name_in(quote)


def _reprice(page: PageText, draft: Draft, quote: str) -> None:
    marked = any(one.source == "structured" for one in draft.price.values())
    draft.price = prices.from_quote(page, quote) or (draft.price if marked else {})


def _fill_place(page: PageText, draft: Draft, quotes: Mapping[str, str]) -> None:
    """Take an unproven model's word only where code has none, and the page's own wording bears it out."""
    known = home.completed(page, draft.place)
    name = name_in(quotes.get("venue", "").partition("\n")[0])
    is_named = name and len(name.split()) > 1 and name[0].isupper() and KIND.search(fold(name))
    if name and is_named and "venue" not in known and squeeze(name) not in squeeze(page.capture.title):
        draft.place = places.around(page, name) | draft.place
    town = quotes.get("city", "")
    # After "à", or in an address. A comma alone also leads to each name of a line-up.
    lead = r"(?:\bà|\d[^\n]{0,80},)"
    introduced = re.search(rf"{lead} {re.escape(town)}(?:[,.]|$| [|(])", page.capture.whole, re.M)
    if introduced and "city" not in known and re.fullmatch(TOWN, town) and not KIND.search(fold(town)):
        draft.place.setdefault("city", Stated(town, town))
