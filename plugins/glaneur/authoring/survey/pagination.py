"""Finds how a listing is paged: by a next link, by number, by month, or by a button."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from urllib.parse import urlsplit

from lxml.html import HtmlElement

from glaneur.acquire.addresses import canonical, origin, resolve
from glaneur.acquire.cards import shown_text
from glaneur.acquire.page import Page
from glaneur.authoring.survey import selectors
from glaneur.authoring.survey.plan import Call
from glaneur.capture.words import fold

NEXT = r"next|suivante?s?|weiter|nachste|siguiente|seguent|successiv[ao]|volgende|later"
SAYS_NEXT = re.compile(
    rf"\W*(?:(?:go to |aller a la |page |pagina |seite |mois |evenements |resultats |spectacles |zur )*"
    rf"(?:{NEXT})(?: page| seite| events| month| monat| posts| entries| veranstaltungen)?\W*|[›»>→⟩❯]\W?)"
)
SAYS_MORE = re.compile(
    r"\W*(?:(?:load|show|view|see) more|more (?:events|results|shows)|(?:voir|afficher|charger|en voir) "
    r"(?:plus|la suite|davantage)|plus d\W?e? ?(?:evenements|resultats|spectacles|dates|concerts)|"
    r"(?:mehr|weitere)(?: \w+)? (?:laden|anzeigen))\b"
)
NUMBER = re.compile(
    r"(?:[/?&_[-]|%5B)(?:(?:current)?pa?ge?d?|pagina|seite|pno|p|offset|(?:limit)?start|from|debut\w*)"
    r"(?:%5D|])?[/=_-]?(\d+)\b",
    re.I,
)
TWO = re.compile(r"[=/](2)(?=/?$|&)")
PAGER = re.compile(r"pagin|pager|page-?(?:num|nav|link|item)", re.I)
BARE_WORDS = "(//div | //span)[not(*)][not(ancestor::a or ancestor::button)]"
LOADS_MORE = re.compile(r"load[_-]?more", re.I)
# A blog calls its second page that of the earlier posts.
SAYS_BACK = re.compile(r"prev|(?<!entrees )(?<!articles )preced|zuruck|vorherige|\bpast\b|passes|archiv")
ADDRESS = re.compile(r"https?://|[/?]")
EXPIRING = re.compile(r"nonce|token|csrf|sess", re.I)
UNPAGED, MONTHLY, NUMBERED = "on one page", "month by month", "on numbered pages"
CURRENT = (".current", ".active", ".is-active", ".selected", "[aria-current]", ".on", "strong")


def paging(page: Page, documents: set[str], url: str, today: date) -> tuple[Call, str]:
    """Return the call that gives the listing's pages, and words for it."""
    targets = {
        element: target
        for element, target in page.targets(page.select("a[href], link[rel~=next]")).items()
        if origin(target) == origin(page.url)
        and canonical(target) not in (*documents, canonical(page.url))
        and not SAYS_BACK.search(fold(f"{shown_text(element)} {element.get('aria-label', '')}"))
    }
    here = int(own[1]) if (own := NUMBER.search(page.url)) else 0
    numbers = {
        element: int(found[1])
        for element, target in targets.items()
        if (found := NUMBER.search(target)) and int(found[1]) > here and _continues(page.url, target)
    }
    if not here and not numbers:
        numbers = {one: 2 for one, target in targets.items() if _is_second_page(one, target, page)}
    # Page 1 is this one, unless the site counts from 0 and shows it as "2".
    second = [one for one, number in numbers.items() if number > 1 or "2" in shown_text(one)]
    counted = min(second, key=numbers.__getitem__, default=None)
    said = sorted(filter(_says_next, targets), key=lambda one: (one not in numbers, one.tag != "a"))
    lead = said[0] if said and (said[0] in numbers or counted is None) else counted
    leads = [one for one in targets if not shown_text(one).isdigit()] if lead is None else [lead]
    months = (_monthly(targets[one], today) for one in leads)
    if lead not in numbers and (template := next(filter(None, months), None)):
        return Call("site.months", (template,)), MONTHLY
    if lead is None:
        return Call("site.get", (url,)), UNPAGED
    target = targets[lead]
    leading = [one for one in targets if canonical(targets[one]) == canonical(target)]
    for selector in _next_selectors(sorted(leading, key=lambda one: one.tag != "a")):
        found_first = next(iter(page.targets(page.select(selector)).values()), "")
        if found_first and canonical(found_first) == canonical(target):
            return Call("site.pages", (url,), {"next": selector}), "paged by a link to the next page"
    call = _numbered(target, url, here)
    return (call, NUMBERED) if call else (Call("site.get", (url,)), UNPAGED)


def more_call(page: Page, url: str) -> tuple[str, Call] | None:
    """Return the numbered address that a "load more" control keeps in its markup, and the call for it."""
    for element in page.html.xpath("//*[@*[starts-with(name(), 'data-') or name() = 'hx-get']]"):
        for name, value in element.items():
            target = ADDRESS.match(value) and not EXPIRING.search(value) and resolve(value, page.url)
            if not target or origin(target) != origin(page.url) or name == "href":
                continue
            marks = f"{name} {element.get('class')} {element.get('id')}"
            says = "next" in name or LOADS_MORE.search(marks) or SAYS_MORE.match(fold(shown_text(element)))
            if says and (call := _numbered(target, url, 0)):
                return target, call
    return None


def markup_pointer(answer: object) -> str | None:
    """Return the JSON pointer to the links' HTML in the answer to a "load more" call."""
    if isinstance(answer, str):
        return "" if "href=" in answer else None
    members = answer.items() if isinstance(answer, dict) else ()
    found = ((name, markup_pointer(member)) for name, member in members)
    return next((f"/{name}{rest}" for name, rest in found if rest is not None), None)


def more_button(page: Page, vocabulary: str) -> str | None:
    """Return the selector of a "load more" or "next" button that only a script answers."""
    links = page.targets(page.select("a[href]"))
    buttons = [one for one in page.select("button, a, [role=button]") if one not in links]
    kinds = (
        [one for one in buttons if LOADS_MORE.search(f"{one.get('class')} {one.get('id')}")],
        [one for one in buttons if SAYS_MORE.match(fold(shown_text(one)))],
        [one for one in buttons if _pager(one) and _says_next(one)],
        [one for one in page.html.xpath(BARE_WORDS) if SAYS_MORE.fullmatch(fold(shown_text(one)))],
    )
    if not (saying := next((kind for kind in kinds if len(kind) == 1), None)):
        return None
    own = [f"#{saying[0].get('id')}"] * bool(selectors.NAME.fullmatch(saying[0].get("id", "")))
    ranked = sorted(
        {*selectors.selectors(saying[0])}, key=lambda one: (selectors.selector_cost(one, vocabulary), one)
    )
    return next((selector for selector in (*own, *ranked[:50]) if page.select(selector) == saying), None)


def _numbered(target: str, url: str, here: int) -> Call | None:
    if not (number := NUMBER.search(target) or TWO.search(target)):
        return None
    start = int(number[1])
    options = {"first": url, "start": start} | ({"step": start - here} if start - here > 2 else {})
    template = f"{_escaped(target[: number.start(1)])}{{page}}{_escaped(target[number.end(1) :])}"
    return Call("site.numbered", (template,), options)


def _is_second_page(link: HtmlElement, target: str, page: Page) -> bool:
    """Return whether a link that says "2" leads to page 2, and not to a day in a month's grid."""
    return bool(re.fullmatch(r"(?:page )?2", fold(shown_text(link)))) and bool(
        _pager(link) or (TWO.search(target) and not page.html.xpath("//td[normalize-space() = '28']"))
    )


def _pager(element: HtmlElement) -> str:
    """Return a selector of the row of page numbers that an element is in, if any."""
    names = (name for up in list(element.iterancestors())[3::-1] for name in selectors.names(up))
    return next(filter(PAGER.search, names), "")


def _monthly(url: str, today: date) -> str | None:
    """Return the template of an address that names next month, or its first day."""
    coming = today.replace(day=1) + timedelta(days=31)
    year, month, between = coming.year, f"(?P<month>0?{coming.month})", r"(?P<between>[-/]|&[\w%]+=)"
    address = _escaped(url)
    for pattern, place in (
        (f"{year}{between}{month}", "{{year}}{between}{month}"),
        (f"{month}{between}{year}", "{month}{between}{{year}}"),
    ):
        if found := re.search(rf"(?<=[/=]){pattern}(?=(?:-01)?/?(?:$|[?&]))", address):
            figure = "{month}" if len(found["month"]) == 1 else "{month:02}"
            filled = place.format(between=found["between"], month=figure)
            return address[: found.start()] + filled + address[found.end() :]
    return None


def _continues(url: str, target: str) -> bool:
    return urlsplit(target).path.startswith(NUMBER.split(urlsplit(url).path)[0].rpartition("/")[0])


def _says_next(element: HtmlElement) -> bool:
    labels = (shown_text(element), element.get("aria-label", ""), element.get("title", ""))
    return (
        "next" in element.get("rel", "").lower().split()
        or any(
            SAYS_NEXT.fullmatch(fold(label))
            or (SAYS_MORE.match(fold(label)) and NUMBER.search(element.get("href", "")))
            for label in labels
        )
        or (not labels[0] and any(_next_classes(element)))
    )


def _next_classes(element: HtmlElement) -> Iterator[str]:
    for holder, form in ((element, "a.{}"), (element.getparent(), ".{} > a")):
        for name in selectors.classes(holder) if holder is not None else ():
            if re.search(rf"(?:{NEXT}|more)(?:$|[_-]|page|link)", name, re.I):
                yield form.format(name)


def _next_selectors(leading: list[HtmlElement]) -> Iterator[str]:
    """Yield selectors for the next link that also hold on later pages, so without its address or number."""
    yield from ("a[rel~=next]", "link[rel~=next]")
    for element in leading:
        yield from _next_classes(element)
    for element in leading:
        labels = {
            'a[aria-label="{}"]': element.get("aria-label", ""),
            'a[title="{}"]': element.get("title", ""),
            'a:contains("{}")': shown_text(element),
        }
        for form, label in labels.items():
            if re.fullmatch(r'[^\d"\\\n\r\f]{1,40}', label):
                yield form.format(label)
    for current in CURRENT:
        for element in leading:
            if (holder := _pager(element)) or not current.isalpha():
                yield from (f"{holder} {current} + a".strip(), f"{holder} {current} + * a".strip())


def _escaped(url: str) -> str:
    return url.partition("#")[0].replace("{", "{{").replace("}", "}}")
