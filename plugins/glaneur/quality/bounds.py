"""What a run must reach to pass its checks, from the site's own history. Users tune nothing."""

from collections.abc import Sequence
from itertools import pairwise
from math import ceil, log
from statistics import median

ENOUGH = 5
"""With fewer documents than this, chance explains any figure."""
CHANGED_ALIKE = 3
"""As many known documents changing in the same way are no coincidence."""
WEEK = 7
BY_CHANCE = 1e-5
YEAR = 365


def fewest_listed(past_sizes: Sequence[int], upcoming: int = 0, lost_paging: bool = False) -> int:
    """Return the smallest listing that passes.

    A listing may shrink to half its usual size, a small one by any amount, and a steady one by less.
    """
    usual = max(median(past_sizes[:WEEK]), upcoming) if past_sizes else 0
    floors = [usual / 2 if usual >= 2 * ENOUGH else int(upcoming >= CHANGED_ALIKE)]
    floors.append(min(upcoming - ENOUGH + 1, ceil(upcoming / 2)))
    if all(newer >= older - max(2, older / 10) for newer, older in pairwise(past_sizes)):
        if len(past_sizes) >= WEEK:
            floors.append(upcoming - max(ENOUGH - 1, upcoming / 4))
        if lost_paging and past_sizes:
            floors.append(upcoming - 2 if upcoming else past_sizes[0] - max(ENOUGH - 1, past_sizes[0] / 4))
    return int(max(floors))


def changed_alike(changed: int, unchanged: float) -> bool:
    """Return whether enough documents changed in the same way to suggest a fault.

    A fault touches every page. An editor touches some, and the others are seen as they were.
    """
    return changed >= CHANGED_ALIKE and changed > unchanged


def lowest_share(
    usual_share: float, past_documents: int, documents: int, lost: int = 0, unchanged: int = 0
) -> float:
    """Return the share of documents that must give a value: a third of the usual, or 0 if too few tell.

    `lost` is how many known documents gave it and no longer do, against those seen `unchanged`.
    """
    if past_documents < ENOUGH:
        return 0
    if usual_share >= 0.9:
        telling = documents >= ENOUGH
    else:
        known = usual_share >= 0.7 and past_documents >= 4 * ENOUGH
        telling = known and documents >= 2 * ceil(log(BY_CHANCE) / log(1 - usual_share))
    return usual_share / 3 if telling or changed_alike(lost, unchanged * usual_share) else 0


def plausible_days(usual: Sequence[int], vouched: Sequence[int] = ()) -> tuple[int, int] | None:
    """Return the range of days from the fetch in which a date is plausible, or None without a history.

    It runs from a year before the site's usual dates to two after, since a season is announced at once.
    """
    if len(usual) < ENOUGH:
        return None
    ordered, tenth = sorted(usual), len(usual) // 10
    return min([ordered[tenth], *vouched]) - YEAR, max([ordered[-1 - tenth], *vouched]) + 2 * YEAR
