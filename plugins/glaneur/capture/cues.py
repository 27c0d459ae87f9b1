"""Makes patterns of the words in cues.toml."""

import re
import tomllib
from pathlib import Path

from glaneur.capture.words import fold

_LANGUAGES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def cues(name: str) -> list[str]:
    """Return a list's words in every language, as they are written."""
    return list(dict.fromkeys(word for lists in _LANGUAGES.values() for word in lists[name]))


def any_cue(*names: str) -> str:
    """Return a pattern for the whole words of these lists, in folded text of any language."""
    listed = {fold(word) for name in names for word in cues(name)}
    longest_first = sorted(listed, key=lambda word: (-len(word), word))
    patterns = (re.escape(word).replace(r"\*", r"\w*").replace(r"\ ", "[ -]") for word in longest_first)
    return rf"\b(?:{'|'.join(patterns)})\b"
