"""Compare text regardless of case, accents and layout."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

from glaneur.capture.memo import Memo

UNSTORABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\ud800-\uf8ff\ufeff\ufffe\uffff]")
PLAIN = {"’": "'", "‘": "'", "–": "-", "—": "-", "‑": "-", "−": "-"}
NOT_ASCII = re.compile(r"[^\0-\x7f]")
ASCII_SIGNS = bytes(code for code in range(128) if not chr(code).isalnum())
SIGNS = re.compile(r"[\W_]+")

_FOLDS = Memo(lambda letter: PLAIN.get(letter) or unicodedata.normalize("NFKD", letter)[0].lower()[0])


def tidy(text: str) -> str:
    """Return one line that JSONB can hold, without control characters or the glyphs of icon fonts."""
    text = text.strip()
    if not text.isprintable() or "  " in text:
        text = " ".join(UNSTORABLE.sub("", text).split())
    return unicodedata.normalize("NFC", text)


def fold(text: str) -> str:
    """Drop case and accents, one character for one, so that a match's offsets hold in the original."""
    return (text if text.isascii() else NOT_ASCII.sub(lambda found: _FOLDS[found[0]], text)).lower()


def squeeze(text: str) -> str:
    """Fold, and keep only letters and digits."""
    words = fold(text).encode(errors="ignore").translate(None, ASCII_SIGNS).decode()
    return words if words.isalnum() else SIGNS.sub("", words)


def is_same_name(one: str, other: str, share: float = 0) -> bool:
    """Return whether the shorter of two names is inside the longer, and makes at least this share of it."""
    short, long = sorted((squeeze(one), squeeze(other)), key=len)
    return short in long and len(short) >= share * len(long)


def occurrences(quote: str, folded: str, start: int = 0, end: int | None = None) -> Iterator[re.Match[str]]:
    """Yield each place where a folded text holds a quote, in whole words: "5 €" is not in "2,5 €"."""
    tokens = re.findall(r"\d+|[^\W\d_]+|[$€£¥₹]", fold(tidy(quote)))
    if not tokens:
        return iter(())
    before = r"(?<!\d)(?<!\d[.,:])" if tokens[0].isdecimal() else r"(?<![^\W\d_])" * tokens[0].isalpha()
    after = r"(?!\d)" if tokens[-1].isdecimal() else r"(?![^\W\d_])" * tokens[-1].isalpha()
    gaps = [r"[\W_]{1,8}" if (a + b).isdecimal() else r"[\W_]{0,8}" for a, b in pairwise(tokens)]
    pattern = "".join(re.escape(token) + gap for token, gap in zip(tokens, [*gaps, ""], strict=True))
    return re.compile(before + pattern + after).finditer(folded, start, len(folded) if end is None else end)


def locate(quote: str, text: str) -> str | None:
    """Return the text's own spelling of a quote."""
    if not (found := next(occurrences(quote, fold(text)), None)):
        return None
    return tidy(quote) if tidy(quote) in text else text[found.start() : found.end()]
