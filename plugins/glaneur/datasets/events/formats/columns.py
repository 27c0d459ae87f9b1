"""Which field a column holds, by the names that people give it in English, French and German."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from glaneur.capture.words import fold, tidy

# For each field, the best name first. A name is its words, less those of FILLER, with nothing between.
ENGLISH = {
    "id": "id uid identifier uuid guid ref reference recordid",
    "source": "source",
    "url": "url canonicalurl link permalink website webpage page urlpage",
    "title": "title name summary subject event",
    "start": "start startdatetime startdate datestart starts begin begins begindate dtstart firstdatebegin "
    "datetime date dates when day from",
    "start_time": "starttime timestart begintime time times",
    "end": "end enddatetime enddate dateend ends dtend lastdateend until to",
    "end_time": "endtime timeend",
    "timezone": "timezone tz tzid",
    "opening_hours": "openinghours hours",
    "status": "status",
    "venue": "venue venuename locationname addressname placename location place where",
    "address": "address streetaddress street addressstreet venueaddress locationaddress address1 address2",
    "postcode": "postcode postalcode zip zipcode locationpostalcode addresszipcode",
    "city": "city town locationcity addresscity venuecity",
    "latitude": "latitude lat googlemaplatitude",
    "longitude": "longitude lon lng long googlemaplongitude",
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
    "title": "titre nom intitule libelle evenement manifestation spectacle titel veranstaltung",
    "start": "datedebut debut dateheuredebut dateheure dateshoraires quand jour du datum beginn startdatum "
    "periode datesaffichagehoraires",
    "start_time": "heuredebut horairedebut heure heures horaire horaires uhrzeit",
    "end": "datefin fin dateheurefin au ende enddatum",
    "end_time": "heurefin horairefin",
    "timezone": "fuseau fuseauhoraire zeitzone",
    "opening_hours": "horairesouverture offnungszeiten",
    "status": "statut etat",
    "venue": "lieu lieunom nomlieu salle ou veranstaltungsort ort",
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
SUBJECT = frozenset(("event", "evenement", "manifestation", "spectacle"))
NAMES = {field: f"{names} {OTHER.get(field, '')}".split() for field, names in ENGLISH.items()}
NOT_ENGLISH = frozenset(" ".join(OTHER.values()).split())


def plain_name(heading: str) -> str:
    """ "Date de début (JJ/MM/AAAA)" is "datedebut"."""
    words = re.findall(r"[a-z\d]+", re.sub(r"\(.*?\)|\[.*?]", "", fold(tidy(heading))))
    telling = [word for word in words if word not in FILLER]
    return "".join([word for word in telling if word not in SUBJECT] or telling or words)


@lru_cache(maxsize=4096)
def columns_of(headings: tuple[str, ...]) -> dict[str, list[str]]:
    """Return the headings that hold each field, the best first."""
    by_name = {plain_name(heading): heading for heading in reversed(headings)}
    found = {field: [by_name[name] for name in names if name in by_name] for field, names in NAMES.items()}
    found["description"] = [heading for heading in found["description"] if [heading] != found["title"][:1]]
    return {field: held for field, held in found.items() if held}


def by_field(row: Mapping[str, Any]) -> dict[str, Any]:
    filled = tuple(heading for heading, value in row.items() if value is not None and value != "")
    columns = columns_of(filled)
    values = {field: row[headings[0]] for field, headings in columns.items()}
    # Beside a column of dates, one called "Start" or "Début" holds the hour.
    if len(columns.get("start", ())) > 1:
        cells = [row[heading] for heading in columns["start"]]
        clock = next((cell for cell in cells if CLOCK.fullmatch(str(cell))), None)
        day = next((cell for cell in cells if not CLOCK.fullmatch(str(cell))), cells[0])
        values = {"start_time": clock} | values | {"start": day}
    return values


def is_header(cells: Iterable[str]) -> bool:
    return {"title", "start"} <= columns_of(tuple(cells)).keys()


def in_another_language(headings: Iterable[str]) -> bool:
    return any(plain_name(heading) in NOT_ENGLISH for heading in headings)
