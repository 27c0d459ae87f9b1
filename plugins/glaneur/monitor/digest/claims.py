"""Decides which of the model's claims may be shown."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from glaneur.monitor.digest.activity import Activity
from glaneur.monitor.digest.findings import Finding, totals_of
from glaneur.monitor.digest.prompt import Claim, Exhibit, Report
from glaneur.monitor.digest.tone import unfit

MOST = {"summary": 2, "observations": 3}
COPIED_WORDS = 14
CITE = re.compile(r"\b(?:run|log|alert) \d+\b")
ADDRESS = re.compile(r"\w+://\S+|\b[0-9a-f]{12,}\b")
NUMBER = re.compile(r"\d{1,3}(?:[,\u00a0\u202f]\d{3})+\b|\d+(?:[.,]\d+)?(?:\s?%)?")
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
    """Why each claim was dropped. Its text is not kept, since it may be an attack."""

    @property
    def passes(self) -> bool:
        """Return whether to show the kept claims. A model that is mostly wrong is not believed."""
        return len(self.kept) >= max(1, len(self.dropped))


def check(report: Report, exhibits: Sequence[Exhibit], night: Sequence[Activity], language: str) -> Checked:
    checked, totals = Checked(), vars(totals_of(night))
    known = {activity.site.lower() for activity in night if activity.site}
    for part, claims in report:
        for claim in claims[: MOST.get(part, 2 * len(exhibits))]:
            claim = claim.model_copy(update={"text": " ".join(claim.text.split())})
            cited = [exhibit for exhibit in exhibits if exhibit.cites & set(claim.cites)]
            given = " ; ".join(texts([*(one.shown for one in cited), totals if part == "summary" else {}]))
            faults = [*unfounded(claim, cited, known, given), *unfit(claim.text, language)]
            if part in ("errors", "warnings") and any(one.finding.section != part for one in cited):
                faults.append("section")
            if faults:
                checked.dropped.append(faults[0])
            else:
                checked.kept.append(Kept(part, claim, [exhibit.finding for exhibit in cited]))
    return checked


def unfounded(claim: Claim, cited: Sequence[Exhibit], known: set[str], given: str) -> Iterator[str]:
    """Yield each way in which the claim goes beyond `given`, which is what the model saw of its findings."""
    cites = {cite for exhibit in cited for cite in exhibit.cites}
    if not claim.cites or not {*claim.cites, *CITE.findall(claim.text)} <= cites:
        yield "citation"
    sites = {site for exhibit in cited for site in exhibit.shown["sites"]}
    strangers = known.intersection(re.findall(r"[\w-]+", claim.text.lower())) - set(map(str.lower, sites))
    unclaimed = any(one.shown["sites"] and not set(one.shown["sites"]) & set(claim.sites) for one in cited)
    if not set(claim.sites) <= sites or strangers or unclaimed:
        yield "site"
    if any(name.lower() not in f"{given} glaneur".lower() for name in NAME.findall(claim.text)):
        yield "name"
    if not figures(claim.text, sites) <= figures(given, sites):
        yield "figure"
    # A site's sentence must not come out as the digest's own.
    if passages(claim.text) & passages(given):
        yield "copy"


def texts(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from texts(inner)
    elif value is not None:
        yield str(value)


def figures(text: str, sites: set[str]) -> set[str]:
    """Return a text's numbers, in digits or words, but for those in a citation, address or site's name."""
    text = re.sub(r"[\w-]+", lambda word: "" if word[0] in sites else word[0], ADDRESS.sub("", text))
    text = CITE.sub("", text.lower())
    words = (NUMBER_WORDS.get(word, word) for word in re.findall(r"[^\W\d]+", text))
    spelled = {word for word in words if word.isdigit() or LARGE_NUMBER.fullmatch(word)}
    return spelled | {re.sub(r"\s|,(?=\d{3})", "", one).replace(",", ".") for one in NUMBER.findall(text)}


def passages(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.lower())
    return {tuple(words[at : at + COPIED_WORDS]) for at in range(len(words) - COPIED_WORDS + 1)}
