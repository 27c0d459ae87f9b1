"""Patterns for the vocabulary's words where they stand around a value, in folded text."""

import re
from functools import cache

from glaneur.extract.vocabulary import any_word


@cache
def pattern(*names: str) -> re.Pattern[str]:
    return re.compile(any_word(*names))


@cache
def leading(*names: str) -> re.Pattern[str]:
    """Match a word of these lists at the end of a text, with only signs and small words after it."""
    return re.compile(rf"{any_word(*names)}(?:\W|{any_word('context.small_words')}){{0,14}}$")


@cache
def label(*names: str) -> re.Pattern[str]:
    """Match a word of these lists at the end of a text, where it is set as a label."""
    return re.compile(rf"(?:^|[.|·•] )\W{{0,3}}{any_word(*names)}(?:\(\w\))?(?: ?[:?]+\s*|\n)$", re.M)
