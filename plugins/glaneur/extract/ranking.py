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
CLEAR_LEAD = 1.5
SETTLED = 4.5
"""By this much may the favourite outscore a capable model's answer, before that is a doubt."""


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
    # A lesser model overlooks far more than it invents.
    weight /= 4 if vote.value is None and weight < DECIDES else 1
    lead = max(one.score for one in (vote, *filter(agrees, ranked))) + weight - favourite.score
    return Choice((vote if lead > 0 else favourite).value, disputed=-min(CLEAR_LEAD, weight) < lead < min(max(CLEAR_LEAD, weight - SETTLED), weight))


def nearness(rows: float) -> float:
    """Return 1 for the same line, a half at four lines away, and so on."""
    return 1 / (1 + abs(rows) / 4)
