"""Group a text's tokens into clauses, each of which may be one rule about one thing."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from glaneur.extract.page_text import PageText
from glaneur.extract.rule_tokens import Token, sentences

DAYS = ("weekday", "run")
EXCEPTING = ("but", "closed")
OPENERS = (*DAYS, *EXCEPTING, "term")


@dataclass
class Clause:
    tokens: list[Token]
    sentence: range
    """The offsets from the start of its first sentence to where it ends in that one."""


def clauses(page: PageText, start: int, end: int) -> list[Clause]:
    """Return the clauses that name days or exceptions, each with the lines that only continue it."""
    found: list[Clause] = []
    follows = False
    for sentence in filter(None, sentences(page, start, end)):
        if follows and _only_continues(sentence):
            found[-1].tokens += [Token("stop", sentence[0].start, sentence[0].start), *sentence]
        elif follows := any(one.kind in OPENERS for one in sentence) or _is_a_season(sentence):
            found += [Clause(one, range(sentence[0].start, one[-1].end)) for one in _divided(sentence)]
    return found


def _is_a_season(sentence: list[Token]) -> bool:
    """Return whether a sentence says at which time of the year something holds."""
    kinds = {one.kind for one in sentence}
    is_named = bool(kinds & {"school_holidays", "season"}) and not kinds & {"word", "date", "time"}
    return is_named or any(one.kind == "month" and len(one.numbers) > 1 for one in sentence)


def _only_continues(sentence: list[Token]) -> bool:
    kinds = [one.kind for one in sentence]
    if "word" in kinds:
        return False
    ranged = any(one.date and one.date.until for one in sentence)
    return "date" not in kinds or ranged or kinds[0] in (*EXCEPTING, "since", "until")


def _divided(sentence: list[Token]) -> Iterator[list[Token]]:
    """Start a new clause where other words bring in other days: "du mardi au samedi, visite le jeudi"."""
    cuts, has_days, words_from = [0], False, None
    for index, token in enumerate(sentence):
        if token.kind == "word" and has_days and words_from is None:
            words_from = index
        elif token.kind in (*EXCEPTING, "time"):
            words_from = None
        elif token.kind in DAYS:
            cuts += [words_from] if words_from else []
            has_days, words_from = True, None
    return (sentence[first:last] for first, last in pairwise([*cuts, len(sentence)]))
