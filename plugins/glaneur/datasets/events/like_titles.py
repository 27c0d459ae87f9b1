"""Says whether a source has corrected a title, or given another."""

import re
from functools import lru_cache

from rapidfuzz import fuzz

from glaneur.capture.words import fold

CLOSE = 85


@lru_cache(maxsize=4096)
def are_alike(title: str, other: str) -> bool:
    """Return whether one title may be the other, corrected or completed. "Act 1" is not "Act 2"."""
    numbers = [set(re.findall(r"\d+", one)) for one in (title, other)]
    if numbers[0] - numbers[1] and numbers[1] - numbers[0]:
        return False
    words = [" ".join(re.findall(r"[^\W_]+", fold(one))) for one in (title, other)]
    return title == other or fuzz.token_set_ratio(*words) >= CLOSE
