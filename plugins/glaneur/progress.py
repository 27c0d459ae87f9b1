"""How long work tells whoever is watching how far it has got."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Is given a label, how much is done, and the total."""


def no_progress(label: str, done: int, total: int) -> None:
    """Tell nobody."""
