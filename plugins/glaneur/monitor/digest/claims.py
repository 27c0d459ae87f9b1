"""Decides which of the model's claims may be shown."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from glaneur.monitor.digest.findings import Finding, Totals
from glaneur.monitor.digest.prompt import Claim, Exhibit, Report
from glaneur.monitor.digest.tone import unfit

MOST = {"summary": 2, "observations": 3}
CITE = re.compile(r"\b(?:run|log|alert) \d+\b")
ADDRESS = re.compile(r"\w+://\S+|\b[0-9a-f]{12,}\b")
NUMBER = re.compile(r"\d{1,3}(?:[, \u00a0\u202f]\d{3})+\b|\d+(?:[.,]\d+)?(?:\s?%)?")
COUNTED = (
    "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen",
    "deux trois quatre cinq six sept huit - dix onze douze treize quatorze quinze seize",
)
NUMBER_WORDS = {word: str(value) for words in COUNTED for value, word in enumerate(words.split(), 2)}
LARGE_NUMBER = re.compile(
    r"\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|(?:dozen|hundred|thousand|million)s?"
    r"|vingt|trente|quarante|cinquante|soixante|mille|(?:cent|dizaine|douzaine|centaine|millier)s?"
)
NAME = re.compile(r"\b\w+_\w+|\b\w[\w-]+\.[a-z]{2,}\b|(?<=[\w,] )[A-ZÀ-Þ][a-zà-ÿ]\w*")


@dataclass(frozen=True)
class Kept:
    part: str
    claim: Claim
    findings: list[Finding]


@dataclass
class Checked:
    kept: list[Kept] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    """Why each claim was. Its text is not kept, since it may be an attack."""

    @property
    def passes(self) -> bool:
        """A model that is wrong more often than right is not believed on the rest."""
        return len(self.kept) >= max(1, len(self.dropped))


def check(report: Report, exhibits: Sequence[Exhibit], totals: Totals, language: str) -> Checked:
    checked = Checked()
    for part, claims in report:
        for claim in claims[: MOST.get(part, 2 * len(exhibits))]:
            claim = claim.model_copy(update={"text": " ".join(claim.text.split())})
            cited = [exhibit for exhibit in exhibits if exhibit.cites & set(claim.cites)]
            given = [*(exhibit.shown for exhibit in cited), vars(totals) if part == "summary" else {}]
            faults = (
                *unfounded(claim, cited, exhibits, " ; ".join(texts(given))),
                *unfit(claim.text, language),
            )
            if part in ("errors", "warnings") and any(one.finding.section != part for one in cited):
                faults += ("section",)
            if faults:
                checked.dropped.append(faults[0])
            else:
                checked.kept.append(Kept(part, claim, [exhibit.finding for exhibit in cited]))
    return checked


def unfounded(
    claim: Claim, cited: Sequence[Exhibit], everything: Sequence[Exhibit], given: str
) -> Iterator[str]:
    cites = {cite for exhibit in cited for cite in exhibit.cites}
    if not claim.cites or not {*claim.cites, *CITE.findall(claim.text)} <= cites:
        yield "citation"
    sites = {site for exhibit in cited for site in exhibit.shown["sites"]}
    others = {site for exhibit in everything for site in exhibit.shown["sites"]} - sites
    words = set(re.findall(r"[\w-]+", claim.text))
    unclaimed = any(one.shown["sites"] and not set(one.shown["sites"]) & set(claim.sites) for one in cited)
    if not set(claim.sites) <= sites or words & others or unclaimed:
        yield "site"
    if any(name.lower() not in f"{given} glaneur".lower() for name in NAME.findall(claim.text)):
        yield "name"
    if not figures(claim.text, sites) <= figures(given, sites):
        yield "figure"


def texts(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from texts(inner)
    elif value is not None:
        yield str(value)


def figures(text: str, sites: set[str]) -> set[str]:
    """The digits in a citation, an address or a site's name are not figures."""
    text = re.sub(r"[\w-]+", lambda word: "" if word[0] in sites else word[0], ADDRESS.sub("", text))
    text = CITE.sub("", text).lower()
    words = (NUMBER_WORDS.get(word, word) for word in re.findall(r"[^\W\d]+", text))
    spelled = {word for word in words if word.isdigit() or LARGE_NUMBER.fullmatch(word)}
    return spelled | {re.sub(r"\s|,(?=\d{3})", "", one).replace(",", ".") for one in NUMBER.findall(text)}
