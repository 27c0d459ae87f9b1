"""Locates the folders that ship with Glaneur, in a wheel and in a checkout alike."""

from pathlib import Path
from typing import Literal

PACKAGE = Path(__file__).resolve().parent


def bundled(folder: Literal["dags", "dbt_project", "expectations"]) -> Path:
    """Return a shipped folder. It is read-only: nothing may write there."""
    in_wheel = PACKAGE / "_bundled" / folder
    return in_wheel if in_wheel.is_dir() else PACKAGE.parents[1] / folder
