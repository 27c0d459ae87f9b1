"""The list of categories, which users can replace, and the one that a page announces."""

import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

from glaneur.capture.decoding import decode
from glaneur.capture.words import fold
from glaneur.errors import CaptureError, InputError
from glaneur.extract.quotes import Stated
from glaneur.messages import Message

Categories = Mapping[str, Sequence[str]]

EXAMPLE = 'concert = ["concert", "récital"]'


def load_categories(file: Path) -> dict[str, list[str]]:
    try:
        listed = tomllib.loads(decode(file.read_bytes()))
    except OSError as error:
        raise InputError(
            Message(
                "categories_unreadable",
                "GLANEUR_CATEGORIES: cannot read {file}: {cause}.",
                file=file,
                cause=error.strerror,
            )
        ) from None
    except (CaptureError, tomllib.TOMLDecodeError) as error:
        raise InputError(
            Message(
                "categories_not_toml",
                "GLANEUR_CATEGORIES: {file} is not TOML: {cause}. Write lines such as {example}.",
                file=file,
                cause=str(error).rstrip("."),
                example='"jeune public" = ["conte", "éveil"]',
            )
        ) from None
    if not listed:
        raise InputError(
            Message(
                "categories_empty",
                "GLANEUR_CATEGORIES: {file} has no category. Write lines such as {example}.",
                file=file,
                example=EXAMPLE,
            )
        )
    for name, words in listed.items():
        if not isinstance(words, list) or not all(isinstance(one, str) and _pattern(one) for one in words):
            raise InputError(
                Message(
                    "category_without_words",
                    "GLANEUR_CATEGORIES: in {file}, give {name} a list of words: {example}.",
                    file=file,
                    name=name,
                    example=EXAMPLE,
                )
            )
    return listed


@cache
def built_in() -> Categories:
    return load_categories(Path(__file__).with_suffix(".toml"))


def announced(categories: Categories, texts: Iterable[str]) -> Stated | None:
    """Return the category of the first word that has one, in the first text that holds such a word."""
    patterns = {
        name: re.compile(rf"\b(?:{'|'.join(map(_pattern, words))})\b")
        for name, words in categories.items()
        if words
    }
    for text in texts:
        found = [(name, match) for name, pattern in patterns.items() if (match := pattern.search(fold(text)))]
        if found:
            name, match = min(found, key=lambda one: (one[1].start(), -one[1].end()))
            return Stated(name, text[match.start() : match.end()])
    return None


def _pattern(words: str) -> str:
    return r"[ '-]".join(f"{word}[sx]?" for word in re.findall(r"\w+", fold(words)))
