"""Which of a page's dates is its event's own."""

import re

from glaneur.capture.words import fold
from glaneur.datasets.events import hours, notices
from glaneur.extract.dates import WrittenDate
from glaneur.extract.page import Page, between

CONVINCING = 2.0
CROWD = 10
NO_EVENT = re.compile(
    r"^\W*(?:(?:l'|notre |our |all |upcoming |past |tous les |les |nos )?"
    r"(?:agenda|calend\w+|programm\w*|evenements|events|veranstaltungen|termine|"
    r"spielplan|what's on|actualites|news|archives?)(?: \d{4}(?:.\d+)?)?$|fermeture|closure|horaires|"
    r"opening hours|offnungszeiten|offre d'emploi|recrutement)"
)
LEAD = r"(?:\W|\b(?:le|du|on|am|the|from|vom|s)\b){0,12}$"
LABEL = re.compile(
    r"(?:\bdates?|\bdata|quand|\bwhen|\bwann|datum|termine?|\bstart|debut|lieu|takes? place|be held|"
    rf"rendez-vous|tiendra|deroulera){LEAD}"
)
ONWARDS = re.compile(rf"(?:a partir|a compter|as of|effective|\bab dem){LEAD}")
NOT_ITS_DAY = re.compile(
    r"(?:jusqu'au|avant|before|\bby|until|\bbis(?: zum)?|deadline|limite|cloture|depuis|since|\bseit|\bnee?|"
    r"\bborn|\bsorti le|date de sortie|released?|paru|en vente|on sale|vorverkauf|presale|\bend(?: date)?|"
    r"\bfin|\bende|initialement(?: prevue?)?|originally|(?:verlegt|verschoben) vom|(?:moved|rescheduled|"
    rf"postponed) from|(?:inscriptions?|reservations?|registration|billetterie)[^.\n\d]{{0,25}}(?:des|partir|"
    rf"opens?)){LEAD}"
)
OCCASION = re.compile(
    r"\b(?:concert|konzert|spectacle|show|expo|exhibit|ausstellung|atelier|workshop|festival|fete|fair|"
    r"party|soiree|conferen|talk|vortrag|lesung|visite|tour|balade|sortie|stage|class|meeting|reunion|"
    r"assemblee|projection|screening|rencontre|debat|table ronde|evenement|event|veranstaltung|journee|"
    r"week-end|edition|tournoi|course|match|marche|salon|rendez-vous|lieu|venue|ticket|billet|reserv|inscri|"
    r"regist|entree|eintritt|admission|join us|venez|invit|chante|joue|perform)"
)


def own_date(page: Page) -> WrittenDate | None:
    """Return the date that best looks like the event's, if any is convincing."""
    best = max(page.dates, key=lambda written: score(page, written), default=None)
    if not best or NO_EVENT.search(fold(page.capture.heading)):
        return None
    # Among many dates, as in a list or an archive, one must stand out more.
    crowded = len({(one.day, one.month) for one in page.dates}) > CROWD
    if score(page, best) < CONVINCING + 2 * crowded or (
        crowded and page.capture.heading == page.capture.site_name
    ):
        return None
    # A week of opening hours is no event.
    if len(page.times) > CROWD and sum(bool(one.until) for one in page.times) > 4 * len(page.dates):
        return None
    # A date with no time, in a sentence, may be that of anything.
    plain = not (page.times or stands_alone(page, best) or page.row(best.start) == page.heading_row)
    return None if plain and not OCCASION.search(page.folded) else best


def score(page: Page, written: WrittenDate) -> float:
    day, before, row = page.day(written), page.before(written.start), page.row(written.start)
    if not day or page.is_stamp(written) or NOT_ITS_DAY.search(before):
        return 0
    distance = abs(row - page.heading_row)
    timed = bool(hours.beside(page, written))
    bare = written.year and written.weekday is None and not written.until and not timed
    age = (page.context.fetched_at.date() - day).days
    return (
        1.5
        + 2.5 / (1 + distance / 6)
        + 1.5 * timed
        + 0.7 * (written.weekday is not None)
        + 1.2 * bool(LABEL.search(before))
        + 1.0 * stands_alone(page, written)
        + 1.0 * (distance == 0)
        + 5.0 * notices.announces_new_day(before)
        - 1.2 * (age > 0)
        - 1.8 * bool(ONWARDS.search(before))
        - 1.0 * bool(page.posted_on and not written.until and (page.posted_on - day).days > 1)
        - 3.0 * (age > 15 * 365)
        # A bare past date is more often the day of a post than that of an event.
        - 2.0 * bool(bare and age >= 0 and distance and not LABEL.search(before))
        - 2.0 * bool(day == page.posted_on and bare)
    )


def stands_alone(page: Page, written: WrittenDate) -> bool:
    """Say whether a date's line holds little else than dates and times."""
    start, end = page.offset(page.row(written.start)), page.offset(page.row(written.end - 1) + 1)
    if end - start > 200:
        return False
    spans = {(one.start, one.end) for found in (page.dates, page.times) for one in between(found, start, end)}
    return end - start - sum(last - first for first, last in spans) < 30
