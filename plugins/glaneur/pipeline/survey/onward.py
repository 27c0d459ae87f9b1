"""How a listing leads to the rest of itself."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from lxml.html import HtmlElement

from glaneur.acquire.addresses import canonical, origin
from glaneur.acquire.cards import shown_text
from glaneur.acquire.page import Page
from glaneur.capture.words import fold
from glaneur.pipeline.survey import selectors
from glaneur.pipeline.survey.plan import Call

NEXT = r"next|suivante?s?|weiter|nachste|siguiente|seguent|successiv[ao]|volgende|later"
SAYS_NEXT = re.compile(
    rf"\W*(?:(?:go to |aller a la |page |pagina |seite |mois |evenements |zur )*(?:{NEXT})"
    r"(?: page| seite| events| month| monat| posts| entries| veranstaltungen)?\W*|[›»>→⟩❯]\W?)"
)
SAYS_MORE = re.compile(
    r"\W*(?:(?:load|show|view|see) more|more (?:events|results|shows)|(?:voir|afficher|charger|en voir) "
    r"(?:plus|la suite|davantage)|plus d.(?:evenements|resultats)|"
    r"(?:mehr|weitere)(?: \w+)? (?:laden|anzeigen))\b"
)
NUMBER = re.compile(
    r"(?:[/?&_-](?:(?:current)?pa?ge?d?|pagina|seite|pno|p|offset|start|from|debut_\w+)(?:%5D|])?[/=_-]?)(\d+)\b",
    re.I,
)
MONTH = re.compile(r"(?<!\d)20\d\d([-/]|&\w+=)(0?[1-9]|1[0-2])(?=$|[/&#])(?!/\d)")
SAYS_BACK = re.compile(r"prev|preced|zuruck|vorherige|\bpast\b|passes|archiv")
UNPAGED = "on one page"
CURRENT = (".current", ".active", ".is-active", ".selected", "[aria-current]")


def paging(page: Page, documents: set[str], url: str) -> tuple[Call, str]:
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
    # Page 1 is this one, unless the site counts from 0 and shows it as "2".
    second = [one for one, number in numbers.items() if number > 1 or "2" in shown_text(one)]
    counted = min(second, key=numbers.__getitem__, default=None)
    said = sorted(filter(_says_next, targets), key=lambda one: (one not in numbers, one.tag != "a"))
    lead = said[0] if said and (said[0] in numbers or counted is None) else counted
    if lead is None:
        return Call("site.get", (url,)), UNPAGED
    target = targets[lead]
    if lead not in numbers and (month := MONTH.search(target)):
        place = f"{{year}}{month[1]}{{month{':02' if len(month[2]) == 2 else ''}}}"
        return Call("site.months", (_template(target, month.span(), place),)), "month by month"
    leading = [one for one in targets if canonical(targets[one]) == canonical(target)]
    for selector in _next_selectors(sorted(leading, key=lambda one: one.tag != "a")):
        found_first = next(iter(page.targets(page.select(selector)).values()), "")
        if found_first and canonical(found_first) == canonical(target):
            return Call("site.pages", (url,), {"next": selector}), "paged by a link to the next page"
    if not (number := NUMBER.search(target)):
        return Call("site.get", (url,)), UNPAGED
    start = int(number[1])
    options = {"first": url, "start": start} | ({"step": start - here} if start - here > 2 else {})
    return Call("site.numbered", (_template(target, number.span(1), "{page}"),), options), "on numbered pages"


def more_button(page: Page, vocabulary: str) -> str | None:
    """Return the selector of a "load more" button that only a script answers."""
    buttons = page.select("button, a, [role=button]")
    saying = [one for one in buttons if SAYS_MORE.match(fold(shown_text(one))) and not page.targets([one])]
    if len(saying) != 1:
        return None
    own = [f"#{saying[0].get('id')}"] * bool(selectors.NAME.fullmatch(saying[0].get("id", "")))
    ranked = sorted(
        {*selectors.selectors(saying[0])}, key=lambda one: (selectors.awkwardness(one, vocabulary), one)
    )
    return next((selector for selector in (*own, *ranked[:50]) if page.select(selector) == saying), None)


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
    """Only what will also hold on later pages: not the link's address, nor its number."""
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
            holder = next(
                (name for up in element.iterancestors() for name in selectors.names(up) if "pag" in name), ""
            )
            yield from (f"{holder} {current} + a".strip(), f"{holder} {current} + * a".strip())


def _template(url: str, span: tuple[int, int], place: str) -> str:
    before, after = (part.replace("{", "{{").replace("}", "}}") for part in (url[: span[0]], url[span[1] :]))
    return before + place + after.partition("#")[0]
