"""Maps a table's columns to fields, by the names that people give them in English, French and German."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from glaneur.capture.rows import SHEET
from glaneur.capture.words import fold, tidy

# For each field, the best name first. A name is its words, less those of FILLER, with nothing between.
ENGLISH = {
    "id": "id uid identifier uuid guid ref reference recordid",
    "source": "source",
    "url": "url canonicalurl link permalink website webpage page urlpage",
    "title": "title event name summary subject",
    "start": "start startdatetime startdate datestart starts begin begins begindate dtstart firstdatebegin "
    "datetime date dates when day from",
    "start_time": "starttime timestart begintime time times",
    "end": "end enddatetime enddate dateend ends dtend lastdateend until to",
    "end_time": "endtime timeend",
    "timezone": "timezone tz tzid",
    "opening_hours": "openinghours hours",
    "status": "status eventstatus visibility poststatus publicationstatus publishstatus",
    "cancelled": "cancelled canceled iscancelled iscanceled",
    "postponed": "postponed ispostponed",
    "sold_out": "soldout issoldout",
    "published": "published ispublished publish visible isvisible ispublic",
    "withheld": "draft isdraft private isprivate deleted isdeleted hidden",
    "venue": "venue venuename locationname addressname placename location place where",
    "address": "address streetaddress street addressstreet venueaddress locationaddress address1 address2 "
    "locationaddressstreetaddress",
    "postcode": "postcode postalcode zip zipcode locationpostalcode addresszipcode locationaddresspostalcode",
    "city": "city town locationcity addresscity venuecity locationaddressaddresslocality",
    "latitude": "latitude lat googlemaplatitude locationgeolatitude",
    "longitude": "longitude lon lng long googlemaplongitude locationgeolongitude",
    "coordinates": "coordinates geopoint geopoint2d geo latlon locationcoordinates gps",
    "price_min": "pricemin minprice",
    "price_max": "pricemax maxprice",
    "price_text": "pricetext price prices cost pricedetail admission fee conditions",
    "currency": "currency",
    "is_free": "isfree free",
    "booking_url": "bookingurl ticketurl ticketsurl tickets booking bookinglink ticketlink accesslink",
    "booking_contact": "bookingcontact contact phone contactphone email",
    "category": "category categories type genre",
    "audience": "audience",
    "description": "description shortdescription leadtext longdescription details summary",
    "image": "image imageurl photo picture coverurl",
    "image_credit": "imagecredit imagecredits photocredit covercredit",
}
OTHER = {
    "id": "identifiant",
    "url": "lien siteweb siteinternet lienweb webseite",
    "title": "titre intitule evenement manifestation spectacle nom libelle animation activite objet "
    "designation titel veranstaltung",
    "start": "datedebut debut dateheuredebut dateheure dateshoraires quand jour du datum beginn startdatum "
    "periode datesaffichagehoraires",
    "start_time": "heuredebut horairedebut heure heures horaire horaires heurerdv uhrzeit",
    "end": "datefin fin dateheurefin au ende enddatum",
    "end_time": "heurefin horairefin",
    "timezone": "fuseau fuseauhoraire zeitzone",
    "opening_hours": "horairesouverture offnungszeiten",
    "status": "statut etat visibilite statutpublication etatpublication sichtbarkeit",
    "postponed": "reporte reportee verschoben",
    "sold_out": "complet ausverkauft",
    "published": "publie publiee publier apublier publication veroffentlicht",
    "withheld": "brouillon prive privee supprime supprimee masque entwurf privat geloscht",
    "cancelled": "annule annulee annulation abgesagt",
    "venue": "lieu lieunom nomlieu salle emplacement ou veranstaltungsort ort",
    "address": "adresse adresselieu lieuadresse rue lieuadresse2 lieuadresse1 adresse1 adresse2",
    "postcode": "codepostal cp plz",
    "city": "ville commune localite stadt",
    "coordinates": "coordonnees coordonneesgeographiques geolocalisation",
    "price_min": "prixmin tarifmin prixminimum tarifminimum",
    "price_max": "prixmax tarifmax prixmaximum tarifmaximum",
    "price_text": "tarif tarifs prix tarifnormal pleintarif tarifplein detailprix preis eintritt",
    "currency": "devise monnaie",
    "is_free": "gratuit gratuite kostenlos",
    "booking_url": "billetterie lienbilletterie lienreservation urlreservation reservationsiteinternet "
    "reservation",
    "booking_contact": "reservationtelephone reservationemail telephone courriel",
    "category": "categorie theme rubrique kategorie",
    "audience": "public",
    "description": "descriptif descriptifcourt descriptioncourte chapeau resume descriptiflong "
    "descriptionlongue presentation beschreibung",
    "image": "urlimage visuel affiche illustration bild",
    "image_credit": "creditimage creditphoto creditsphoto",
}
CLOCK = re.compile(r"\d\d?(?:[:.]\d\d){0,2} ?(?:h ?\d*|uhr|[ap]\.?m\.?)?", re.I)
FILLER = frozenset(("de", "du", "d", "la", "l", "le", "et", "of", "the", "and", "at", "fr", "en"))
SUBJECT = frozenset(("event", "evenement", "manifestation", "spectacle", "animation", "activite"))
NAMES = {field: f"{names} {OTHER.get(field, '')}".split() for field, names in ENGLISH.items()}
NOT_ENGLISH = frozenset(" ".join(OTHER.values()).split())
KNOWN = frozenset(name for names in NAMES.values() for name in names)
PARTS_OF_A_DAY = (("mois", "month", "monat"), ("annee", "year", "jahr"))


@lru_cache(maxsize=4096)
def plain_name(heading: str) -> str:
    """Reduce a heading to the form in which names are listed.

    "Date de début (JJ/MM/AAAA)" is "datedebut", "Lieux" is "lieu", and so is "Lieu / Salle".
    """
    whole = re.sub(r"\(.*?\)|\[.*?]", "", fold(tidy(heading)))
    singular = re.sub(r"\B(?<!place)[sx]\b", "", whole)  # "Places" are seats.
    names = [_joined(whole), _joined(singular), _joined(whole.partition("/")[0])]
    return next((name for name in names if name in KNOWN), names[0])


def _joined(name: str) -> str:
    words = re.findall(r"[a-z\d]+", name)
    telling = [word for word in words if word not in FILLER]
    return "".join([word for word in telling if word not in SUBJECT] or telling or words)


@lru_cache(maxsize=4096)
def columns_of(headings: tuple[str, ...]) -> dict[str, list[str]]:
    """Return the headings that hold each field, the best first."""
    found = {
        field: [heading for name in names for heading in headings if plain_name(heading) == name]
        for field, names in NAMES.items()
    }
    found["description"] = [heading for heading in found["description"] if [heading] != found["title"][:1]]
    return {field: held for field, held in found.items() if held}


def by_field(row: Mapping[str, Any]) -> dict[str, Any]:
    row = dict(_flattened(row))
    filled = tuple(heading for heading, value in row.items() if value is not None and value != "")
    columns = columns_of(filled)
    values = {field: row[headings[0]] for field, headings in columns.items()}
    # "Statut" and "Visibilité" each have their say.
    for field in ("status", "withheld"):
        if len(columns.get(field, ())) > 1:
            values[field] = [row[heading] for heading in columns[field]]
    if SHEET in row:
        values["sheet"] = row[SHEET]
    # Beside a column of dates, one called "Start" or "Début" holds the hour.
    for field in ("start", "end"):
        if len(cells := [row[heading] for heading in columns.get(field, ())]) > 1:
            clock = next((cell for cell in cells if CLOCK.fullmatch(str(cell))), None)
            day = next((cell for cell in cells if not CLOCK.fullmatch(str(cell))), cells[0])
            values = {f"{field}_time": clock} | values | {field: day}
    if re.fullmatch(r"\D*\d\d?(?:er)?", str(values.get("start"))):
        parts = [str(row[one]) for names in PARTS_OF_A_DAY for one in filled if plain_name(one) in names]
        values["start"] = ("." if "".join(parts).isdigit() else " ").join([str(values["start"]), *parts])
    return values


def _flattened(row: Mapping[str, Any], depth: int = 2) -> Iterator[tuple[str, Any]]:
    """Yield a row's cells, with nested ones such as {"location": {"city": …}} named "location city"."""
    for heading, value in row.items():
        if not isinstance(value, dict):
            yield heading, value
        elif value.keys() == {"lat", "lon"}:
            yield heading, f"{value['lat']}, {value['lon']}"
        elif depth:
            yield from ((f"{heading} {name}", inner) for name, inner in _flattened(value, depth - 1))


def is_header(cells: Iterable[str]) -> bool:
    return {"title", "start"} <= columns_of(tuple(cells)).keys()


def in_another_language(headings: Iterable[str]) -> bool:
    return any(plain_name(heading) in NOT_ENGLISH for heading in headings)
