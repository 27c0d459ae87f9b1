"""The ways of writing one town's name. The table holds these keys, so a change here calls for a new build."""

import re
import unicodedata

from glaneur.capture.words import fold

LETTERS = str.maketrans({"œ": "oe", "æ": "ae", "ß": "ss"})
ABBREVIATIONS = {"st": "saint", "ste": "sainte", "sts": "saints", "stes": "saintes"}
ARTICLES = ("le", "la", "les", "l")
CONTRACTIONS = {"au": "le", "du": "le", "aux": "les", "des": "les"}
WORD = re.compile(r"[^\W_]+")
OVER = re.compile(r"(?:\bs)?/")
ARTICLE_LAST = re.compile(rf"(?:\(|, ?)({'|'.join(ARTICLES)})'?(?:\)|$)")
DISTRICT = re.compile(r"\bcedex\b|(?<=[ -])(?:\d|[ivx]{1,5}(?:e|er|eme)(?: arr|$))|[(,]")


def name_words(name: str) -> list[str]:
    """Return the words of a name, folded and written in full."""
    plain = fold(unicodedata.normalize("NFC", name))
    if not plain.isascii():
        plain = plain.translate(LETTERS)
    return [ABBREVIATIONS.get(word, word) for word in WORD.findall(OVER.sub(" sur ", plain))]


def town_key(name: str) -> str:
    """Spell "ST AVERTIN" like "Saint-Avertin"."""
    return "".join(name_words(name))


def bare_name(name: str) -> str:
    """Return a folded name with its article first, and without "Cedex", "11e", "(37)" or ", France"."""
    folded = fold(unicodedata.normalize("NFC", " ".join(name.split())))
    article = ARTICLE_LAST.search(folded)
    bare = DISTRICT.split(folded, maxsplit=1)[0]
    return f"{article[1]} {bare}" if article else bare


def spellings(name: str) -> list[list[str]]:
    """Return the words of each name that this may stand for: "s/" is "sur" or "sous"."""
    meanings = [name, OVER.sub(" sous ", name.lower())] if "/" in name else [name]
    return [name_words(meaning) for meaning in meanings]
