"""The texts inside a JSON value."""

from collections.abc import Callable
from typing import Any


def edit_texts(value: Any, edit: Callable[[str], str]) -> Any:
    """Return a copy in which every text but the keys has been through `edit`."""
    if isinstance(value, str):
        return edit(value)
    if isinstance(value, list):
        return [edit_texts(inner, edit) for inner in value]
    if isinstance(value, dict):
        return {name: edit_texts(inner, edit) for name, inner in value.items()}
    return value
