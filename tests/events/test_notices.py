"""Notices that an event is cancelled, postponed or sold out, and the words that only look like one."""

from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glaneur.capture.content import Capture
from glaneur.datasets.events import notices
from glaneur.extract.page_text import PageText
from glaneur.extract.reading import Context

WHEN = "Samedi 13 mars 2027 à 14h"
NOTICES = {
    "cancelled": [
        "ANNULÉ",
        "CANCELADO",
        "Annulation du concert",
        "La pianiste étant souffrante, nous sommes au regret d'annuler ce concert.",
        "La sortie n’aura pas lieu.",
        "Le spectacle est annulé, vous pourrez être remboursés si vous le souhaitez.",
        "Faute d'inscriptions suffisantes, l'atelier est annulé.",
        "Die Veranstaltung fällt leider aus. Karten werden erstattet.",
        "We are sorry to say that the show has been called off.",
    ],
    "postponed": ["Concert reporté à une date ultérieure", "Nous sommes contraints de reporter la soirée."],
    "sold_out": ["Complet", "Atelier complet", "La séance est complète.", "SOLD OUT", "Leider ausverkauft"],
}
LOOKALIKES = [
    "Annulé en cas de pluie.",
    "Annulé (en cas de pluie)",
    "En cas de pluie :\nsortie annulée",
    "Reporté au lendemain en cas de mauvais temps.",
    "S'il pleut, la sortie n'aura pas lieu.",
    "L'organisateur se réserve le droit d'annuler la sortie.",
    "Conditions d'annulation",
    "Annulation gratuite jusqu'à la veille",
    "Programme complet",
    "Le programme est complet",
    "L'édition 2020 avait été annulée.",
    "Annulé en 2021, le bal revient",
    "Remplace le concert annulé",
    "Le bal n'est pas annulé !",
    "Le vernissage est annulé.",
    "Concert annulé ?",
    "Bientôt complet",
    "Bei Regen fällt die Führung aus oder wird verschoben.",
    "The walk will be cancelled if it rains.",
    "Early bird tickets sold out",
]


def page_of(*lines):
    capture = Capture(url="", heading="Brumes", body="\n".join(["Brumes", *lines]))
    return PageText(capture, Context(datetime(2027, 1, 4, tzinfo=UTC)))


def status(page, rows=None):
    found = notices.of_the_page(page, rows)
    assert all(one.quote in page.text for one in found.values())
    return found["status"].value if found else None


@pytest.mark.parametrize(("line", "expected"), [(one, name) for name in NOTICES for one in NOTICES[name]])
def test_a_notice_gives_its_status(line, expected):
    page = page_of(WHEN, line)
    assert status(page) == expected
    assert not notices.is_conditional(page, page.offset(2))


@pytest.mark.parametrize("line", LOOKALIKES)
def test_a_condition_a_denial_or_another_subject_is_no_notice(line):
    page = page_of(WHEN, line)
    assert status(page) is None
    assert notices.is_conditional(page, page.offset(len(page.lines) - 1))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Pour des raisons de santé, le concert de ce samedi est malheureusement annulé.", "cancelled"),
        ("Après une tournée sold out dans toute l'Europe, le groupe revient avec un album.", None),
        ("Annulation", None),
    ],
)
def test_far_from_the_title_a_notice_must_be_about_the_event(line, expected):
    assert status(page_of(WHEN, *["Texte"] * 10, line)) == expected


def test_a_notice_holds_only_for_its_own_lines():
    page = page_of("Bal", WHEN, "Annulé", "Loto", WHEN)
    assert (status(page, range(1, 4)), status(page, range(4, 6))) == ("cancelled", None)


def test_a_day_kept_in_case_of_rain_is_no_new_day():
    assert notices.rescheduled(page_of(WHEN, "Reporté au 20 mars."))
    assert not notices.rescheduled(page_of(WHEN, "Reporté au 20 mars en cas de pluie."))


def test_a_condition_beside_a_time_is_no_notice():
    pages = [page_of(f"{WHEN} {words}") for words in ("complet", "(annulé en cas de pluie)")]
    assert [bool(notices.beside(page, page.times[0])) for page in pages] == [True, False]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.sampled_from([one for listed in NOTICES.values() for one in listed if ". " not in one]),
    st.sampled_from(["En cas de pluie, {}", "If it rains: {}", "{} en cas d'orage"]),
)
def test_no_notice_survives_a_condition(line, condition):
    assert status(page_of(WHEN, condition.format(line.rstrip(".")))) is None
