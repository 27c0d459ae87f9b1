"""Recognises a page that came with status 200 and yet is not the page that was asked for."""

import re
from typing import Literal

from glaneur.messages import Message

Symptom = Literal["blocked", "missing", "blank"]

BLOCKED = re.compile(
    r"just a moment|attention required|access denied|acc[èe]s (refus|interdit)|zugriff verweigert|forbidden"
    r"|captcha|checking your browser|(are|you're|you are) (a )?(human|not a robot)|êtes (un |bien )?humain"
    r"|too many requests|unusual traffic|request (rejected|blocked)|security check|vérification de sécurité"
    r"|(en|under|for|scheduled) maintenance|maintenance (mode|en cours)|wartungs|database connection"
    r"|connexion à la base|(temporarily|service) unavailable|(temporairement|momentanément) indisponible"
    r"|(veuillez|merci de) patienter|file d.attente|salle d.attente virtuelle|waiting room|please wait"
    r"|you are (now )?in (the )?(line|queue)|warteschlange",
    re.IGNORECASE,
)
MISSING = re.compile(
    r"\b404\b|not (be )?found|(no longer|does not|doesn.t) (exist|available)|introuvable|non trouvée?"
    r"|n.existe (pas|plus)|n.est plus disponible|nicht gefunden|existiert nicht",
    re.IGNORECASE,
)
OPENING_CHARACTERS = 400


def describe_page(found: Symptom) -> Message:
    return {
        "blocked": Message("page_blocked", "The page looks like a block or maintenance page."),
        "missing": Message("page_missing", "The page says that it was not found."),
        "blank": Message("page_blank", "The page is blank."),
    }[found]


def symptom(title: str, text: str) -> Symptom | None:
    """Return what is wrong with a page, by its opening words, or None.

    Ask only about a page that gave nothing, since a show can be called "Erreur 404".
    """
    opening = f"{title} {text[:OPENING_CHARACTERS]}"
    if BLOCKED.search(opening):
        return "blocked"
    if MISSING.search(opening):
        return "missing"
    return None if text.strip() else "blank"
