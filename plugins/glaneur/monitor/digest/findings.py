"""Turns a period's activity into findings: one for each site in trouble, or for sites that fare alike."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from glaneur.monitor.digest.activity import Activity, Line, RunFacts, shape

Section = Literal["errors", "warnings", "observations"]
SECTIONS: tuple[Section, ...] = ("errors", "warnings", "observations")

SERVER_ERROR = re.compile(r"\b(?:HTTP|status|answered) 5\d\d\b|\b5\d\d (?:Internal|Bad Gate|Service|Gateway)")
EMPTY_SELECTOR = re.compile(r"NothingFound|\bExpected \S|selector|(?:found|matched) (?:nothing|none)")
SMALL_SITE = 10
WEIGHTS = {"error": 0, "open": 1, "known": 2, "warning": 3, "resolved": 4}


@dataclass
class Finding:
    """All but `sites` describes the first site, which stands for the others."""

    section: Section
    label: str
    signals: dict[str, dict[str, int]]
    """By name, with their figures."""
    quotes: list[Line]
    activity: Activity
    run: RunFacts | None
    sites: list[str] = field(default_factory=list)
    runs: dict[str, int] = field(default_factory=dict)
    """The run that matters on each site."""


@dataclass(frozen=True)
class Totals:
    sites: int
    runs: int
    running: int
    new: int
    changed: int


def totals_of(night: Sequence[Activity]) -> Totals:
    runs = [run for activity in night for run in activity.runs]
    return Totals(
        sites=len({activity.site for activity in night if activity.runs}),
        runs=len(runs),
        running=sum(run.status == "running" for run in runs),
        new=sum(run.counters.get("new", 0) for run in runs),
        changed=sum(run.counters.get("changed", 0) for run in runs),
    )


def find(night: Sequence[Activity]) -> list[Finding]:
    """Errors come first and, within a section, what concerns the platform, then the most sites."""
    alike: dict[object, Finding] = {}
    for finding in filter(None, map(judge, night)):
        site = finding.activity.site
        own_name = re.compile(rf"\b{re.escape(site or '')}\b" if site else "$^")
        shapes = frozenset(shape(own_name.sub("#", line.text)) for line in finding.quotes)
        scope = site and finding.activity.kind
        first = alike.setdefault((scope, finding.section, finding.label, *finding.signals, shapes), finding)
        if site:
            first.sites.append(site)
        if site and finding.run:
            first.runs[site] = finding.run.id
    return sorted(
        alike.values(), key=lambda one: (SECTIONS.index(one.section), bool(one.sites), -len(one.sites))
    )


def judge(activity: Activity) -> Finding | None:
    ended = [run for run in activity.runs if run.status != "running"]
    last = next(reversed(ended or activity.runs), None)
    lines = list(activity.lines.values())
    levels = {line.level for line in (*lines, *activity.alerts)}
    signals = weak_signals(activity, last) if last and last.status in ("success", "partial") else {}

    def finding(section: Section, label: str, run: RunFacts | None = last) -> Finding:
        said = [shape(line.text) for line in lines]
        alerts = [
            alert
            for alert in activity.alerts
            if not (lines and alert.level == "resolved") and not any(one in shape(alert.text) for one in said)
        ]
        # Few are shown, and the cause of the run that is cited must be among them.
        cited = run.id if run else None
        quotes = sorted(
            (*lines, *alerts), key=lambda line: (WEIGHTS[line.level], cited not in line.runs, -line.count)
        )
        return Finding("errors" if "open" in levels else section, label, signals, quotes, activity, run)

    if last and last.verdict == "held":
        return finding("errors", "held")
    if last and last.status in ("failed", "cancelled"):
        return finding("errors", last.status)
    if len(signals) > 1:
        return finding("warnings", "weak")
    if last and last.status == "partial":
        return finding("warnings", "partial")
    if levels & {"open", "known"}:
        return finding("warnings", "open" if "open" in levels else "known")
    if failed := [run for run in ended if run.status in ("failed", "cancelled")]:
        return finding("warnings", "recovered", failed[-1])
    if lines or signals:
        return finding("warnings", "logged" if lines else "signal")
    if levels:
        return finding("observations", "resolved")
    return finding("observations", "running") if last and activity.runs[-1].status == "running" else None


def weak_signals(activity: Activity, last: RunFacts) -> dict[str, dict[str, int]]:
    """Nothing new is what most nights look like, so it counts only beside another sign."""
    lines, usual = activity.lines.values(), activity.history.listed or 0
    signals: dict[str, dict[str, int]] = {}
    logged = sum(line.count for line in lines if SERVER_ERROR.search(line.text))
    if count := max(logged, sum(run.server_errors for run in activity.runs)):
        signals["server_errors"] = {"count": count}
    if any(EMPTY_SELECTOR.search(line.text) for line in lines) or (signals and last.listed == 0):
        signals["empty_selector"] = {}
    elif signals and last.listed is not None and usual >= SMALL_SITE and last.listed < usual / 2:
        signals["short_listing"] = {"listed": last.listed, "usual": usual}
    if signals and not any(run.counters.get("new") for run in activity.runs):
        signals["nothing_new"] = {}
    return signals
