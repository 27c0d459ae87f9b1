"""Chooses, among a page's dates, that of its event."""

import re

from glaneur.capture.words import fold
from glaneur.datasets.events import hours, notices
from glaneur.extract.date_names import calendar
from glaneur.extract.dates import WrittenDate
from glaneur.extract.page_text import PageText, between

CONVINCING = 2.0
CROWD = 10
NO_EVENT = re.compile(
    r"^\W*(?:(?:l'|notre |our |all |upcoming |past |tous les |les |nos )?"
    r"(?:agenda|calend\w+|program\w*|evenements|events|veranstaltungen|termine|"
    r"spielplan|what's on|actualites|news|archives?)(?: \d{4}(?:.\d+)?)?$|fermeture|closure|"
    r"(?:nouveaux )?horaires|arretes? (?:de|du|munic|prefec)|menus? (?:de la cantine|du restaurant scolaire)|"
    r"ramassage des (?:sapins|encombrants|ordures)|greve(?: ?:| du \d)|"
    r"opening hours|offnungszeiten|offres? (?:d'emploi|de stage)|recrutement|appel (?:d'offre|a projet|"
    r"a candidature)|call for|stellenangebot|compte.rendu|proces.verbal|retour (?:sur|en images)|replay\b|"
    r"(?:video|livre|podcast|photos?)s?(?:\]| ?:)|(?:categor(?:ie|y)|kategorie|tag|etiquette|archives?) ?:|"
    r"mentions legales|inscriptions? (?:scolaire|sur les listes)|enquete publique|recensement|"
    r"collecte des|coupure d|travaux\b)|\b(?:h/f|f/h|m/w/d)\b"
)
DISRUPTION = re.compile(
    r"(?:\bser(?:a|ont) (?:ferme|barre|interdit|coupe|interrompu|perturbe)|vigilance (?:orange|rouge|jaune))"
    r"[^.,;]*$"
)
REPORTED = re.compile(
    r"\b(?:s'est|se sont) (?:deroule|tenu|reuni|retrouve|rassemble)|\b(?:a|ont) eu lieu|\btook place"
)
LEAD = r"(?:\W|\b(?:le|du|on|am|the|from|vom|s)\b){0,12}$"
LABEL = re.compile(
    r"(?:\bdates?|\bdata|quand|\bwhen|\bwann|datum|termine?|\bstart|debut|lieu|takes? place|be held|"
    rf"rendez-vous|tiendra|deroulera){LEAD}"
)
PREVIEW = re.compile(rf"(?:vernissage|inauguration|opening reception|eroffnung){LEAD}")
ONWARDS = re.compile(rf"(?:a partir|a compter|as of|effective|\bab dem){LEAD}")
NOT_ITS_DAY = re.compile(
    r"(?:jusqu'au|avant|before|\bby|until|\bbis(?: zum)?|deadline|limite|cloture|depuis|since|\bseit|\bnee?|"
    r"\bborn|\bsorti le|date de sortie|released?|paru|en vente|on sale|vorverkauf|presale|\bend(?: date)?|"
    r"\bfin|\bende|initialement(?: prevue?)?|originally|(?:verlegt|verschoben) vom|(?:moved|rescheduled|"
    rf"postponed) from|(?:inscriptions?|reservations?|registration|billetterie)[^.\n\d]{{0,25}}(?:des|partir|"
    rf"opens?)|(?:date limite|deadline|cloture des)[^.\n\d]{{0,50}}){LEAD}"
)
OCCASION = re.compile(
    r"\b(?:concert|konzert|spectacle|show|expo|exhibit|ausstellung|atelier|workshop|festival|fete|fair|"
    r"party|soiree|conferen|talk|vortrag|lesung|visite|tour|balade|sortie|stage|class|meeting|reunion|"
    r"assemblee|projection|screening|rencontre|debat|table ronde|evenement|event|veranstaltung|journee|"
    r"week-end|edition|tournoi|course|match|marche|salon|rendez-vous|lieu|venue|ticket|billet|reserv|inscri|"
    r"regist|entree|eintritt|admission|join us|venez|invit|chante|joue|perform)"
)


def is_no_event(page: PageText) -> bool:
    """Say whether the heading is that of a listing, a report or a notice."""
    heading = fold(page.capture.heading)
    month = re.fullmatch(r"(\w+) \d{4}", heading)
    days = [line for line in page.capture.subheadings if page.dates_in(line)]
    is_a_diary = len(days) > 2 and any(page.row(one.start) == page.heading_row for one in page.dates[:3])
    is_a_diary = is_a_diary and stands_alone(page, page.dates[0])
    return bool(NO_EVENT.search(heading) or (month and month[1] in calendar().months) or is_a_diary)


def own_date(page: PageText) -> WrittenDate | None:
    """Return the date that best looks like the event's, if any is convincing."""
    best = max(page.dates, key=lambda written: score(page, written), default=None)
    if not best or is_no_event(page):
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


def score(page: PageText, written: WrittenDate) -> float:
    day, before, row = page.day(written), page.before(written.start), page.row(written.start)
    if not day or page.is_stamp(written) or NOT_ITS_DAY.search(before) or DISRUPTION.search(before):
        return 0
    # A sentence in the past tense reports on an event, and does not announce it.
    if REPORTED.search(before.rpartition(". ")[2] + page.after(written.end).partition(". ")[0]):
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
        - 2.5 * bool(PREVIEW.search(before) and any(one.until for one in page.dates[:CROWD]))
        - 1.8 * bool(ONWARDS.search(before))
        - 1.0 * bool(page.posted_on and not written.until and (page.posted_on - day).days > 1)
        - 3.0 * (age > 15 * 365)
        # A bare past date is more often the day of a post than that of an event.
        - 2.0 * bool(bare and age >= 0 and distance and not LABEL.search(before))
        - 2.0 * bool(day == page.posted_on and bare)
    )


def stands_alone(page: PageText, written: WrittenDate) -> bool:
    """Say whether a date's line holds little else than dates and times."""
    start, end = page.offset(page.row(written.start)), page.offset(page.row(written.end - 1) + 1)
    if end - start > 200:
        return False
    spans = {(one.start, one.end) for found in (page.dates, page.times) for one in between(found, start, end)}
    return end - start - sum(last - first for first, last in spans) < 30
