"""What a run must reach to pass its checks, from the site's own history. Users tune nothing."""

from collections.abc import Sequence
from statistics import median

ENOUGH = 5
"""With fewer documents than this, chance explains any figure."""


def fewest_listed(past_sizes: Sequence[int]) -> int:
    """A listing may shrink to half its usual size, and a small one by any amount."""
    usual = median(past_sizes) if past_sizes else 0
    return int(usual / 2) if usual >= 2 * ENOUGH else 0


def lowest_share(usual_share: float, past_documents: int, documents: int) -> float:
    """What a site nearly always gives must be there a third of the time. The rest may come and go."""
    return 1 / 3 if usual_share >= 0.9 and min(past_documents, documents) >= ENOUGH else 0
