"""The digest's own words, in each language."""

import tomllib
from collections.abc import Sequence
from pathlib import Path

from babel import Locale

from glaneur.monitor.digest.findings import Finding, Totals

PHRASES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


class Phrases:
    def __init__(self, language: str) -> None:
        self.language = language
        self._plural = Locale(language).plural_form

    def __call__(self, name: str, /, **values: object) -> str:
        phrase = PHRASES[self.language][name]
        if isinstance(phrase, list):
            phrase = phrase[self._plural(int(str(values["count"]))) != "one"]
        return str(phrase).format(**values)

    def names(self, sites: Sequence[str], most: int) -> str:
        named = ", ".join(sites[:most]) or self("platform")
        return self("n_more", names=named, count=len(sites) - most) if len(sites) > most else named

    def work(self, totals: Totals) -> str:
        counts = {name: self(f"n_{name}", count=count) for name, count in vars(totals).items()}
        return self("work", **counts) + (f" ({counts['running']})" if totals.running else "")

    def verdict(self, finding: Finding) -> str:
        """Say what code concluded, without the sites."""
        signals = ", ".join(self(name, **figures) for name, figures in finding.signals.items())
        kind = finding.activity.kind
        return (
            (f"({self(kind)}) " if kind in ("backfill", "replay") else "")
            + self(finding.label)
            + (f" ({signals})" if signals else "")
        )
