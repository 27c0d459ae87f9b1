"""The ways in which a place is named in a sentence."""

import re

from glaneur.capture.heading import SEPARATOR
from glaneur.capture.words import fold
from glaneur.datasets.events.addresses import BARE_STREET, CAPITAL, STREET, TOWN

KINDS = (
    "theatre|theater|salle|musee|museum|mediatheque|bibliotheque|bibliothek|library|eglise|church|"
    "cathedrale?|chapelle|chapel|abbaye|"
    "chateau|cinema|kino|opera|auditorium|conservatoire|gymnase|stade|stadium|arena|halle?|palais|palace|"
    "centre|center|espace|maison|"
    "mairie|galerie|gallery|jardins?|gardens?|parc|park|cafe|club|studio|zenith|mjc|foyer|librairie|"
    "universite|university|"
    "amphitheatre|pavill?i?on|ballroom|lounge|tavern|pub|brewery|hotel|playhouse|institute?|forum|cite|"
    "domaine|ferme|residence|market|campus|amphi|office de tourisme|bar|ecole|lycee|college|faculte|"
    "restaurant|auberge|brasserie|guinguette|peniche|moulin|manoir|temple|basilique|collegiale|prieure|cloitre|"
    "complexe|dojo|piscine|hippodrome|casino|arenes|ludotheque|chapiteau|halles"
)
KIND = re.compile(
    rf"\b(?:{KINDS})\b|\w(?:halle|haus|theater|saal|kirche|palast|buhne|museum|zentrum|garten|stadion)\b"
)
OUTDOORS = re.compile(
    r"(?:place|parvis|esplanade|square|port|plage|scene|bords?|berges|lac|etang|foret|cour) d(?:[eu]s? |')"
)
EMOJI = "[\u2300-\u27bf\U0001f300-\U0001faff]"
PARTICLE = r"(?:de la|de l['’]|de|du|des|d['’]|of|for|the|la|le|aux?|der|&)"
NAME = rf"[{CAPITAL}][\w'’-]*(?: (?:{PARTICLE} ?)?[{CAPITAL}][\w'’-]*){{0,5}}"
NAMED_KIND = (
    rf"(?i:{KINDS.replace('e', '[eéè]').replace('a', '[aâ]')}) (?:(?:{PARTICLE} ?)?[a-zà-ÿ]{{4,}} )?"
    rf"(?:{PARTICLE} ?)?"
)
LISTED = re.compile(rf"(?:, | [-–|•·/] |📍 ?| du | de la )(?=[{CAPITAL}])(?P<name>{NAMED_KIND}{NAME})")
LOCATIVE = re.compile(
    r"\b(?P<lead>(?i:au|à la|(?:à|en) l['’]|à|(?:dans|devant) l[ea'’]|at the|at|im|ins|in der|in den|"
    rf"in the)) ?(?<=[ '’])(?P<name>(?:{NAMED_KIND})?{NAME})"
)
COMMON_PLACE = re.compile(
    r"(?i:\b(?:(?:à la|au|dans la|en) |(?<=[h\d])(?:,| [-–|•·]) |(?:à|en|dans) l['’]))(?P<name>(?i:salle "
    r"(?:des fêtes|polyvalente|communale|municipale|du conseil)|médiathèque|bibliothèque|mairie|foyer rural|"
    rf"centre culturel|gymnase|église)(?: municipale?)?(?: (?:de |d['’]){TOWN})?)"
)
IN_PASSING = re.compile(rf"(?:\dh\d*,?| de la| du) (?P<name>(?:{NAMED_KIND}|place (?:{PARTICLE} ?)?){NAME})")
TOWN_LABEL = re.compile(rf"^(?i:ville|commune|localité|city|town|stadt)(?: ?: |\n)(?P<city>{TOWN})$", re.M)
IN_TOWN = re.compile(rf",? (?:à|in) (?P<city>{TOWN})|(?:, | [-–] | \()(?P<listed>{TOWN})(?=$|[,)\n]| \()")
AT_TOWN = re.compile(rf"(?<=\s)(?:à|A(?= [A-Z]{{3}})) (?P<city>{TOWN})(?=$|[,.!)]| [-–(\d]| le )")
MUNICIPAL = re.compile(
    r"(?i:mairie|hôtel de ville|thèque|des fêtes|polyvalente|municipale?|culturel|des sports?|rural|"
    rf"communale|MJC) (?:de |d['’])(?P<city>{TOWN})$"
)


def name_in(line: str) -> str | None:
    """Return the name that starts a line such as "Salle Ravel, 3 rue Haute", if it can be a place's."""
    line = re.sub(r"^(?i:au |à la |à l['’]|à |at )(?=.* )", "", line)
    street = STREET.search(fold(line)) or BARE_STREET.search(line)
    name = SEPARATOR.split(line[: street.start()] if street and street.start() else line)[0]
    name = re.split(rf", | \(| \d{{5}}\b| ?{EMOJI}|(?<=\w{{4}}) à (?={TOWN}$)", name)[0].strip(" ,-–:@")
    is_name = (
        2 < len(name) <= 70
        and len(name.split()) <= 9
        and not re.search(r"[?!:]\S|\w@\w|[?!€$]|\d[:h]\d|https?\b", name)
    )
    return name if is_name and re.search(r"[^\W\d]{3}", name) else None
