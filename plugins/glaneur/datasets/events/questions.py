"""What a model is asked about a page, and the examples that a small one is shown first."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from glaneur.extract.quotes import Each, OneOf, Questionnaire, Questions

AN_EVENT = "invitation"
KINDS = (AN_EVENT, "list", "report", "notice", "application", "description")
SITTING = {
    "date": "day and month, range of days, or rule such as every Monday",
    "time": "when it starts (doors only if nothing else)",
}
CHANGE: Questions = {"status": OneOf(("cancelled", "postponed", "sold_out")), "words": "that say so"}
EVENT: Questions = {
    "title": "its name",
    "sittings": Each("all", SITTING),
    "venue": "name of the place, no street; the site's own if held there",
    "town": "the venue's",
    "price": "all entry prices, or the words that say it is free for all",
    "changes": Each("if certain", CHANGE, rare=True),
}


def _event(title: str, sittings: dict[str, str | None], *others: str | None, **change: str) -> dict[str, Any]:
    listed = [{"date": day, "time": time} for day, time in sittings.items()]
    return dict(zip(EVENT, (title, listed, *others, [change] if change else []), strict=True))


def _example(page: str, kind: str, *events: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    return page.replace("¶", "\n"), {"kind": kind, "events": list(events)}


EXAMPLES = (
    _example(
        "Brumes et cuivres - Les Amis du Val¶Brumes et cuivres¶lundi 2 février 2026 par Lou¶Après son succès "
        "à Nantes, la fanfare joue samedi 14 mars à la Grange Rouge, 4 rue Haute à Vouvray.¶Portes à 19h45, "
        "concert à 20h30.¶Entrée 9 €, réduit 6 €. Soupe 3 €.¶Les Amis du Val, 2 quai Neuf, 37000 Tours",
        AN_EVENT,
        _event(
            "Brumes et cuivres", {"samedi 14 mars": "20h30"}, "Grange Rouge", "Vouvray", "9 €, réduit 6 €"
        ),
    ),
    _example(
        "Résidence d'écriture | Ville de Loches¶Résidence d'écriture¶Les candidatures sont reçues en mairie "
        "du 4 au 22 mai 2026, de 9h à 12h. Bourse de 900 €.",
        "application",
    ),
    _example(
        "The Lantern¶Paper Moons¶with Ida Marsh¶Fri, May 8¶7:00 pm¶Sat, May 9¶2:30 pm¶First seen at the "
        "Harbour Playhouse in Leith. Free parking.¶© The Lantern, 12 Mill Road, Kendal LA9 4AB",
        AN_EVENT,
        _event(
            "Paper Moons", {"Fri, May 8": "7:00 pm", "Sat, May 9": "2:30 pm"}, "The Lantern", "Kendal", None
        ),
    ),
    _example(
        "Un beau succès pour le carnaval - Comité des fêtes¶Un beau succès pour le carnaval¶12 mars 2025¶"
        "Dimanche 9 mars, 300 enfants ont défilé dès 15h place du Marché. Merci aux bénévoles !",
        "report",
    ),
    _example(
        "Agenda - Réseau des Passeurs¶Séminaire¶Fils et trames : tisser le paysage¶Du 3 au 5 juin 2025¶"
        "Une historienne présente son enquête. Inscription avant le 20 mai.¶Lieu¶"
        "Atelier 17¶8 boulevard Carnot¶21000 Dijon¶Entrée libre",
        AN_EVENT,
        _event(
            "Fils et trames : tisser le paysage",
            {"Du 3 au 5 juin 2025": None},
            "Atelier 17",
            "Dijon",
            "Entrée libre",
        ),
    ),
    _example(
        "Ce mois-ci | Observatoire des haies¶OCTOBRE¶Mardi 7 : Compter les oiseaux, en ligne, 18h - 19h¶"
        "Samedi 18 : Taille des trognes, parc du Moulin (sortie annulée)",
        AN_EVENT,
        _event("Compter les oiseaux", {"Mardi 7 octobre": "18h - 19h"}, None, None, None),
        _event(
            "Taille des trognes",
            {"Samedi 18 octobre": None},
            "parc du Moulin",
            None,
            None,
            status="cancelled",
            words="sortie annulée",
        ),
    ),
)

QUESTIONS = Questionnaire(
    None,
    {
        "kind": OneOf(
            KINDS,
            "invitation (to one or more events, upcoming or past), list (of other pages), report "
            "(on what happened), notice (works, closure), application (call, job) or description (of a "
            "place, person or work)",
        ),
        "events": Each("its own, no teasers; one for each place, price or status", EVENT),
    },
    EXAMPLES,
)


# A small model is readier to see an event when the question follows the page, so its "no" is checked so.
SECOND_QUESTION = (
    "What is the purpose of this page: invitation (to attend an event), report (on what has happened), "
    "notice (works, closure, rules), application (call, job) or presentation (of a place, person, work)?"
)


class Purpose(BaseModel):
    model_config = ConfigDict(extra="forbid")

    purpose: Literal["invitation", "report", "notice", "application", "presentation"]
