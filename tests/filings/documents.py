"""Invented filings, written as each regulator writes them."""

from dataclasses import dataclass, replace
from datetime import date
from xml.sax.saxutils import escape

from babel.dates import format_date

ISIN, LEI = "FR0000000010", "969500INVENTED000092"


@dataclass(frozen=True)
class Trade:
    day: date
    quantity: str = "100"
    price: str = "10.5"
    buys: bool = True


@dataclass(frozen=True)
class Filing:
    number: int
    published: date
    trades: tuple[Trade, ...]
    owners: tuple[str, ...] = ("Camille Exemple",)
    issuer: str = "Brisanne Industries"
    amends_on: date | None = None
    note: str = ""
    status: str = "Aktuell"

    def amended(self, number, published, *trades, note=""):
        return replace(
            self, number=number, published=published, trades=trades, amends_on=self.published, note=note
        )

    @property
    def clock(self):
        return f"{8 + self.number // 3600 % 12:02}:{self.number // 60 % 60:02}:{self.number % 60:02}"

    @property
    def accession(self):
        return f"0000000001-26-{self.number:06}"

    @property
    def numero(self):
        return f"2026DD{self.number:07}"


def sec_xml(filing):
    owners = "".join(
        f"<reportingOwner><reportingOwnerId><rptOwnerCik>{sum(map(ord, name))}</rptOwnerCik>"
        f"<rptOwnerName>{escape(name)}</rptOwnerName></reportingOwnerId>"
        "<reportingOwnerRelationship><isDirector>1</isDirector></reportingOwnerRelationship></reportingOwner>"
        for name in filing.owners
    )
    rows = "".join(
        "<nonDerivativeTransaction><securityTitle><value>Common Stock</value></securityTitle>"
        f"<transactionDate><value>{one.day}</value></transactionDate>"
        f"<transactionCoding><transactionCode>{'SP'[one.buys]}</transactionCode></transactionCoding>"
        f"<transactionAmounts><transactionShares><value>{one.quantity}</value></transactionShares>"
        f"<transactionPricePerShare><value>{one.price}</value></transactionPricePerShare>"
        f"<transactionAcquiredDisposedCode><value>{'A' if one.buys else 'D'}</value>"
        "</transactionAcquiredDisposedCode></transactionAmounts></nonDerivativeTransaction>"
        for one in filing.trades
    )
    return (
        f'<?xml version="1.0"?>\n<ownershipDocument>'
        f"<documentType>4{'/A' * bool(filing.amends_on)}</documentType>"
        f"<dateOfOriginalSubmission>{filing.amends_on or ''}</dateOfOriginalSubmission>"
        f"<issuer><issuerCik>{sum(map(ord, filing.issuer))}</issuerCik>"
        f"<issuerName>{escape(filing.issuer)}</issuerName></issuer>{owners}"
        f"<nonDerivativeTable>{rows}</nonDerivativeTable><remarks>{escape(filing.note)}</remarks>"
        "</ownershipDocument>"
    )


def sec_submission(filing):
    return (
        f"<SEC-DOCUMENT>{filing.accession}.txt\n<SEC-HEADER>\n"
        f"<ACCEPTANCE-DATETIME>{filing.published:%Y%m%d}{filing.clock.replace(':', '')}\n"
        f"ACCESSION NUMBER:\t\t{filing.accession}\n"
        f"FILED AS OF DATE:\t\t{filing.published:%Y%m%d}\n</SEC-HEADER>\n"
        f"<DOCUMENT>\n<TEXT>\n<XML>\n{sec_xml(filing)}\n</XML>\n</TEXT>\n</DOCUMENT>\n</SEC-DOCUMENT>"
    )


def amf_lines(filing):
    lines = [
        filing.numero,
        f"{ISIN} - DD{filing.number}",
        format_date(filing.published, "long", "fr"),
        "NOM /FONCTION DE LA PERSONNE EXERCANT DES RESPONSABILITES DIRIGEANTES OU DE LA",
        "PERSONNE ETROITEMENT LIEE :",
        f"{filing.owners[0]}, Directrice générale",
        "NOTIFICATION INITIALE / MODIFICATION:",
        (filing.note or "Modification") if filing.amends_on else "Notification initiale",
        "COORDONNEES DE L’EMETTEUR",
        f"NOM : {filing.issuer}",
        f"LEI : {LEI}",
    ]
    for number, one in enumerate(filing.trades, 1):
        lines += [
            f"DETAIL DE LA TRANSACTION {number}",
            f"DATE DE LA TRANSACTION : {format_date(one.day, 'long', 'fr')}",
            f"NATURE DE LA TRANSACTION : {'Acquisition' if one.buys else 'Cession'}",
            "DESCRIPTION DE L’INSTRUMENT FINANCIER : Action",
            "INFORMATION DETAILLEE PAR OPERATION",
            f"PRIX UNITAIRE : {one.price} Euro",
            f"VOLUME : {one.quantity}",
            "INFORMATIONS AGREGEES",
            f"PRIX : {one.price} Euro",
            f"VOLUME : {one.quantity}",
        ]
    return [*lines, "COMMENTAIRES :"]


FI_HEADER = (
    "Publiceringsdatum;Emittent;LEI-kod;Anmälningsskyldig;Person i ledande ställning;Befattning;Närstående;"
    "Korrigering;Beskrivning av korrigering;Är förstagångsrapportering;Är kopplad till aktieprogram;Karaktär;"
    "Instrumenttyp;Instrumentnamn;ISIN;Transaktionsdatum;Volym;Volymsenhet;Pris;Valuta;Handelsplats;Status;"
)


def fi_rows(filing):
    amends = "Ja" * bool(filing.amends_on)
    return [
        f"{filing.published} {filing.clock};{filing.issuer};{LEI};{filing.owners[0]};{filing.owners[0]};VD;;"
        f"{amends};{filing.note};{'' if amends else 'Ja'};;"
        f"{'Förvärv' if one.buys else 'Avyttring'};Aktie;B;{ISIN};"
        f"{one.day} 00:00:00;{one.quantity.replace('.', ',')};Antal;{one.price.replace('.', ',')};SEK;"
        f"NASDAQ STOCKHOLM AB;{filing.status};"
        for one in filing.trades
    ]


def fi_export(rows):
    return "".join(f"{row}\r\n" for row in (FI_HEADER, *rows)).encode("utf-16-le")
