"""Write the vocabulary's words for merging as a dbt macro."""

import json
import re
from collections.abc import Callable

from glaneur.capture.words import fold
from glaneur.extract.vocabulary import lists_in

# The words go into SQL strings, arrays and patterns, none of which gives these a meaning.
PLAIN = re.compile(r"[^\W_](?:[^\W_]|[ =/])*\*?")


def words_macro() -> str:
    """Return the macro `vocabulary(name)`.

    As a file of the project it counts in its fingerprint, and dbt parses it again only when it changes.
    The words are sorted, so that moving one does not rebuild anything.
    """
    lists = _joined("merging", _folded) | _joined("merging_as_written", _in_either_case)
    written = json.dumps(lists, ensure_ascii=False, indent=4, sort_keys=True)
    # Calling a method makes an unknown name an error, and not an empty list.
    return "{% macro vocabulary(name) -%}\n{{ " + written + "[name].strip() }}\n{%- endmacro %}\n"


def _joined(table: str, spell: Callable[[str], str]) -> dict[str, str]:
    return {name: "|".join(sorted(set(map(spell, words)))) for name, words in lists_in(table).items()}


def _folded(word: str) -> str:
    """Spell a word as the SQL function `fold` does."""
    plain = re.sub("['-]", " ", fold(word)).replace("œ", "oe").replace("ß", "ss")
    return re.sub(r"s\b", "", _checked(plain))


def _in_either_case(word: str) -> str:
    """Give both cases of each accented letter, since a database in the C locale knows only those of ASCII."""
    return re.sub("[à-ÿœ]", lambda letter: f"[{letter[0]}{letter[0].upper()}]", _checked(word.lower()))


def _checked(word: str) -> str:
    if not PLAIN.fullmatch(word):
        raise ValueError(f"dbt cannot take the vocabulary's {word!r}. Use letters, digits and spaces.")
    return word
