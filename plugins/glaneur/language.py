"""The gettext catalogue, from which pages, alerts, digests and reports take their French."""

import io
from functools import cache
from gettext import GNUTranslations, NullTranslations
from pathlib import Path

LOCALES = {"en": "en_GB", "fr": "fr_FR"}
FRENCH = Path(__file__).with_name("fr.po")


def _(text: str) -> str:
    """Mark a text for the catalogue. It is translated where it is shown."""
    return text


@cache
def translations(language: str) -> NullTranslations:
    if language == "en":
        return NullTranslations()
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    compiled = io.BytesIO()
    with FRENCH.open("rb") as source:
        write_mo(compiled, read_po(source))
    return GNUTranslations(io.BytesIO(compiled.getvalue()))
