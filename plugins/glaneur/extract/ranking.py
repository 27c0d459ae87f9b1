"""Chooses among the candidates that code proposes, with a model's vote, and says when that was close.

A score is roughly the log of the odds that a candidate is right, against the page not stating the field.
"""

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")

# What a model's vote adds to a score, by how it did on that field in its exam.
IGNORED, ADVISES, LEADS, DECIDES = 0.0, 1.5, 2.5, 7.0
NARROW, CLEAR_LEAD = 1.0, 1.5
LIKELY = 1.5


@dataclass(frozen=True)
class Candidate(Generic[Value]):
    value: Value | None
    score: float


UNSTATED: Candidate[Any] = Candidate(None, 0)


@dataclass(frozen=True)
class Choice(Generic[Value]):
    value: Value | None
    disputed: bool = False
    """Whether code and the model disagree, and neither clearly wins."""


def choose(
    candidates: Iterable[Candidate[Value]],
    vote: Candidate[Value] | None = None,
    weight: float = IGNORED,
    same: Callable[[Value, Value], bool] = operator.eq,
) -> Choice[Value]:
    """Return the best candidate. `vote` is the model's checked answer, scored like any other."""
    ranked = [UNSTATED, *candidates]
    favourite = max(ranked, key=lambda one: one.score)
    if vote is None or not weight:
        return Choice(favourite.value)

    def agrees(one: Candidate[Value]) -> bool:
        if one.value is None or vote.value is None:
            return one.value is vote.value
        return same(one.value, vote.value)

    if agrees(favourite):
        return Choice(vote.value if weight >= DECIDES else favourite.value)
    if vote.value is None and weight < DECIDES:
        # A lesser model overlooks far more than it invents, so its silence only tips a near tie.
        return Choice(favourite.value if favourite.score > weight / 4 else None)
    backing = max(one.score for one in (vote, *filter(agrees, ranked)))
    lead = backing + weight - favourite.score
    if lead <= 0:
        return Choice(favourite.value, disputed=lead > -NARROW or weight >= DECIDES)
    # The stronger the beaten favourite, the larger the lead that settles it.
    needed = NARROW if favourite.score < LIKELY else CLEAR_LEAD + (weight >= DECIDES)
    return Choice(vote.value, disputed=lead <= needed)


def nearness(rows: float) -> float:
    """Return 1 for the same line, a half at four lines away, and so on."""
    return 1 / (1 + abs(rows) / 4)


def total(*signs: tuple[float, object]) -> float:
    """Add up the weights of the signs that hold."""
    return sum(weight for weight, holds in signs if holds)
