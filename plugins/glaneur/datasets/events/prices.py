"""Finds the price of entry. "Free" counts only where it is said of everyone's entry."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import pairwise

from glaneur.capture.structured import listed
from glaneur.datasets.events.schema_org import Thing, stated, text_of
from glaneur.extract.amounts import Amount
from glaneur.extract.page_text import PageText
from glaneur.extract.quotes import Stated

DEAREST = 5000
ENTRY = (
    r"(?:entree|acces|participation|admission|entry|entrance|eintritt|teilnahme|tarifs?|prix|price|cost|"
    r"tickets?|event|concert|spectacle|visite|animation|atelier|evenement|exposition|conference)"
)
FREE = re.compile(
    rf"\b{ENTRY}s?(?: ?:| est| is| are| ist| sera)?(?: \w+ et)?(?: always)? "
    r"(?:gratuite?s?|free|frei|kostenlos|kostenfrei)\b"
    r"|\b(?:entree|acces)(?: est)? libre\b|\blibre (?:acces|et gratuit)|\bfreie[rm] eintritt|"
    r"\bgratuit(?:e|s|es|ement|a)?\b|\bkosten(?:los|frei)\b"
    r"|\bfree(?:,? \w+)? (?:drop.in|admission|entry|entrance|event|festival|concert|"
    r"of charge|to attend|and open)\b"
    r"|\bis (?:a )?free\b(?! (?:to|from|of))|(?:^|(?<=[|·•] ))(?:free|gratis)\b(?= ?[!.|·•(,-]|$)",
    re.M,
)
PAYING = re.compile(r"\b(?:entree|acces)(?: est| ?:)? payante?\b")
SAYS_FREE = re.compile(r"\b(?:free|frei|gratuit|gratis|libre|kosten(?:los|frei)|no (?:charge|cost))")
ONLY_FOR_SOME = re.compile(
    r"\b(?:moins de|under|unter|enfants?|children|kids|kinder|adherents?|members?|membres|mitglieder|"
    r"abonnes|etudiants?|students?|"
    r"parking|parken|navette|shuttle|wi-?fi|vestiaire|appel|livraison|shipping|boissons?|drinks?|"
    r"accompagn\w+|begleit\w+|carers?|"
    r"newsletter|premier dimanche|first \w+day|pas|not|nicht)\b|\d ?ans\b|\bpour les\b(?! visiteurs)"
    r"|\b(?:transport|garderie|stationnement|covoiturage|numero|telecharg\w+|sur presentation|avec le pass)\b"
)
FROM_AN_AGE = re.compile(r"\b(?:des|a partir de) 1?\d ans\b")
GOODS_AT = re.compile(rf"\b(?!{ENTRY}|seance)[a-z]+s a $")
PRICED = re.compile(
    r"tarif|prix|price|preis|preu|cost|ticket|billet|entr[ey]|eintritt|admission|\bfee\b|participation|"
    r"\bpaf\b|plein|reduit|adult|\bplaces?\b|vvk|\bak\b|abendkasse|vorverkauf|prevente|advance|\bdoor|pers|"
    r"inscription|registration|tuition|\bab\b|non.(?:adherent|membre|member)|pour les autres"
)
NOT_AN_ENTRY = re.compile(
    r"(?:\+|plus|zzgl\.?|frais de \w+|gebuhr\w*|fee of|save|economisez|reduction de|supplement|parking|"
    r"adhesion|cotisation|membership|\bdons?|donat\w+|raised?|budget|prize|gagnez|valeur|worth|repas|menu|"
    r"emplacement|garderobe|vestiaire|acompte|arrhes|caution|deposit|bons? d'achat|lots?|subvention|"
    r"exposants?|hebergement|assiettes?|crepes?|boissons?|buvette|sandwichs?|consigne)\b"
    r"(?: annuelle| 20\d\d)?\W{0,3}(?:de |of )?$|\+ ?$|(?:\bed\.|\beditions |\bisbn|\d pages)[^.€]{0,30}$"
)
NOT_AN_ENTRY_AFTER = re.compile(
    r" ?(?:off\b|de (?:frais|reduction)|(?:booking|service|transaction) (?:fee|charge)|gebuhr|discount|"
    r"for (?:the )?full series|(?:le|par|/) ?(?:metre|ml\b|stand|emplacement)|de (?:lots|caution)|d'acompte|"
    r"d'aides?|de (?:prime|subvention)|a gagner)"
)


def from_text(page: PageText, several_sittings: bool) -> dict[str, Stated]:
    # Among the sums of a budget, only one with a label is a price.
    is_a_budget = sum(one.value > DEAREST for one in page.amounts) > 2
    amounts = [one for one in page.amounts if _is_entry(page, one, boxes_count=not is_a_budget)]
    timed = {page.row(one.start) for one in page.times}
    if several_sittings and len(timed - {page.row(one.start) for one in amounts}) > len(timed) / 2:
        # A price on a few rows of a timetable is an offer for those sittings alone.
        amounts = [one for one in amounts if page.row(one.start) not in timed]
    free = next(filter(_is_for_all, FREE.finditer(page.folded)), None)
    free = None if PAYING.search(page.folded) else free
    # Where entry is free, a bare amount is the price of something else.
    if free and re.search(ENTRY, free[0]):
        named = (one for one in amounts if not page.before(one.start).endswith("au prix de "))
        amounts = amounts if any(_is_labelled(page, one) for one in named) else []
    if amounts:
        # The first list of prices is the page's own. Those far below are of something else.
        gaps = (
            i
            for i, pair in enumerate(pairwise(amounts), 1)
            if page.row(pair[1].start) - page.row(pair[0].start) > 4
        )
        return _priced(page.text, amounts[: next(gaps, None)]) | _free_tier(page, amounts[0])
    return _gratis(page.text[free.start() : free.end()]) if free else {}


def from_quote(page: PageText, quote: str) -> dict[str, Stated]:
    quoted = page.excerpt(quote)
    if amounts := [one for one in quoted.amounts if not _is_extra(quoted, one)]:
        return _priced(quote, amounts)
    # The words that restrict "free" to a few may lie just outside the quote.
    mentions = re.finditer(re.escape(quoted.folded), page.folded)
    for_all = any(_is_for_all(mention) for mention in mentions) and not ONLY_FOR_SOME.search(
        quoted.folded.partition(",")[0]
    )
    return _gratis(quote) if for_all and SAYS_FREE.search(quoted.folded) else {}


def from_offers(event: Thing) -> dict[str, Stated]:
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


def _is_extra(page: PageText, amount: Amount) -> bool:
    said = NOT_AN_ENTRY.search(page.before(amount.start)) or NOT_AN_ENTRY_AFTER.match(page.after(amount.end))
    return amount.value > DEAREST or bool(said)


def _is_labelled(page: PageText, amount: Amount) -> bool:
    return bool(PRICED.search(FREE.sub("", f"{page.before(amount.start, 80)} {page.after(amount.end)}")))


def _is_entry(page: PageText, amount: Amount, boxes_count: bool) -> bool:
    in_a_box = boxes_count and len(page.lines[page.row(amount.start)]) < 60
    in_a_box = in_a_box and not GOODS_AT.search(page.before(amount.start))
    return (in_a_box or _is_labelled(page, amount)) and not _is_extra(page, amount)


def _is_for_all(mention: re.Match[str]) -> bool:
    text, (start, end) = mention.string, mention.span()
    before = re.split(r"[.!;\n]", text[max(start - 40, 0) : start])[-1]
    after = re.split(r"[.!;\n]|, (?!pour|for|fur|sauf|jusqu|only|nur)", text[end : end + 40])[0]
    return not ONLY_FOR_SOME.search(FROM_AN_AGE.sub("", f"{before} {after}"))


def _free_tier(page: PageText, first: Amount) -> dict[str, Stated]:
    """Return a lowest price of zero where a range starts with "free".

    In "Free - $20", the lowest price is nothing and the event is not free.
    """
    tier = re.compile(r"^(?:free|gratuit) ?(?:-|to|a) ?$", re.M).search(
        page.folded, page.offset(page.row(first.start)), first.start
    )
    return {"price_min": Stated(0.0, page.text[tier.start() : first.end])} if tier else {}


def _gratis(quote: str, state: Callable[[object, str], Stated] = Stated) -> dict[str, Stated]:
    return {"price_min": state(0.0, quote), "price_max": state(0.0, quote), "is_free": state(True, quote)}


def _priced(text: str, amounts: Sequence[Amount]) -> dict[str, Stated]:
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
