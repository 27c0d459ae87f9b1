"""The words that readers and dbt know, from one file for each language."""

import re
import tomllib
from collections import defaultdict
from functools import cache
from pathlib import Path

from glaneur.capture.words import fold

LANGUAGES = ("fr", "en", "de", "es")


@cache
def _lists() -> dict[str, dict[str, list[str]]]:
    """Return the words as written by list, such as "price.free", then by language."""
    lists: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for file in sorted(Path(__file__).parent.glob("*.toml")):
        for table, entries in tomllib.loads(file.read_text(encoding="utf-8")).items():
            for name, listed in entries.items():
                lists[f"{table}.{name}"][file.stem] = listed
    return dict(lists)


def words(name: str, language: str | None = None) -> list[str]:
    """Return a list's words and phrases, folded, in one language or in all."""
    by_language = _lists()[name]
    chosen = [by_language.get(language, [])] if language else by_language.values()
    return list(dict.fromkeys(fold(word) for listed in chosen for word in listed))


def lists_in(table: str) -> dict[str, list[str]]:
    """Return each list of a table, in all languages and with its accents."""
    return {
        name.removeprefix(f"{table}."): [word for listed in by_language.values() for word in listed]
        for name, by_language in _lists().items()
        if name.startswith(f"{table}.")
    }


def any_word(*names: str, language: str | None = None) -> str:
    """Return a pattern for the whole words of these lists in folded text.

    In a list, "*" stands for the rest of a word, and a space also for a hyphen.
    """
    listed = sorted(
        {word for name in names for word in words(name, language)}, key=lambda one: (-len(one), one)
    )
    return f"(?:{'|'.join(map(_pattern, listed)) or '(?!)'})"


def _pattern(word: str) -> str:
    body = re.escape(word).replace(r"\*", r"\w*").replace(r"\ ", "[ -]")
    return r"\b" * word[0].isalnum() + body + r"\b" * (word[-1].isalnum() or word[-1] == "*")
